"""Numbers as people write them."""

import re
from decimal import Decimal
from typing import NamedTuple

from plait.tables.values import is_number

_SPACE = " '’"
_SIGNS = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "INR": "₹", "KZT": "₸", "тг": "₸"}
_SIGNS |= {"RUB": "₽", "RUR": "₽", "руб": "₽", "р": "₽", "UAH": "₴", "грн": "₴"}
_OTHERS = (
    "$ € £ ₽ ¥ ₹ ₴ ₸ ₺ ₩ ₪ R$ A$ C$ zł Kč kr Ft AED AMD ARS AUD AZN BRL BYN CAD CHF CNY CZK DKK EGP GEL HKD HUF IDR "
    "ILS JPY KGS KRW MXN MYR NGN NOK NZD PLN RON RSD SAR SEK SGD THB TRY TWD UZS VND ZAR"
)
_UNITS = {name.lower(): _SIGNS.get(name, name) for name in [*_SIGNS, *_OTHERS.split(), "%"]}
_WORD = r"[^\W\d_]{0,3}[$€£₽¥₹₴₸₺₩₪]?"
_FRAMED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–]?)\s?(?P<before>{_WORD})\s?(?P<inner>[-−]?)"
    rf"(?P<body>[0-9.,][0-9.,{_SPACE}]{{0,40}}?)(?P<exponent>[eE][-+]?[0-9]{{1,2}})?"
    rf"\s?(?P<after>%|{_WORD})(?:(?<=[^\W\d])\.)?(?P<behind>-?)(?(open)\))"
)
# Accounting formats put the unit outside the brackets, and a dash for zero.
_OUTSIDE = re.compile(rf"({_WORD}) ?\(([^()]+)\) ?(%|{_WORD})")
_DASH = re.compile(r"^([$€£₽]) ?[-–]$|^[-–] ?([$€£₽])$")
_WITH_POINT = re.compile(
    rf"(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[,{_SPACE}][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}|)(?:\.([0-9]+))?"
)
_WITH_COMMA = re.compile(rf"(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[.{_SPACE}][0-9]{{3}})+)(?:,([0-9]+))?")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_GROUPING = str.maketrans("", "", f".,{_SPACE}")
# Leading zeros, a phone number, more digits than a spreadsheet keeps, or a network address.
is_code = re.compile(
    r"0[0-9]+|\+[0-9][0-9 ]{7,}|[0-9]{16,}|(?:[12]?[0-9]{1,2}\.){3}[12]?[0-9]{1,2}"
).fullmatch


class Number(NamedTuple):
    """As stored, if a point or if a comma marks the decimals."""

    point: str | None
    comma: str | None
    unit: str = ""


def parse(text: str) -> Number | None:
    if is_number(text):
        whole, _, decimals = text.partition(".")
        may_group = len(decimals) == 3 and len(digits := whole.lstrip("-")) <= 3 and digits != "0"
        return Number(text, whole + decimals if may_group or not decimals else None)
    text = " ".join((text if text.isascii() else text.translate(_FULL_WIDTH)).split())
    text = _DASH.sub(r"0\1\2", text)
    if "(" in text and (outside := _OUTSIDE.fullmatch(text)):
        text = f"({' '.join(filter(None, outside.groups()))})"
    framed = _FRAMED.fullmatch(text)
    if not framed or (framed["before"] and framed["after"]):
        return None
    named = framed["before"] or framed["after"]
    if named and named.lower() not in _UNITS:
        return None
    if text.isalnum() and (framed["before"] or framed["exponent"]):
        return None  # a code, such as CAD1042 or 12E3
    signs = [sign for sign in framed.group("open", "sign", "inner", "behind") if sign]
    if len(signs) > 1:
        return None
    sign = "-" if signs and signs != ["+"] else ""
    point, comma = (
        _stored(pattern.fullmatch(framed["body"]), sign, framed["exponent"])
        for pattern in (_WITH_POINT, _WITH_COMMA)
    )
    # Where these signs are written first, $1,200 is never one dollar and a fifth.
    if point and comma and framed["before"] in ("$", "£", "¥", "₹") and "," in framed["body"]:
        comma = None
    return Number(point, comma, _UNITS.get(named.lower(), "")) if point or comma else None


def _stored(match: re.Match[str] | None, sign: str, exponent: str | None) -> str | None:
    if match is None:
        return None
    text = sign + (match[1].translate(_GROUPING) or "0") + (f".{match[2]}" if match[2] else "")
    if exponent:
        text = f"{Decimal(text + exponent):f}"
    return text if is_number(text) else None
