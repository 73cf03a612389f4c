"""Finds rows that are likely to be the same thing."""

import re
import unicodedata
from collections import defaultdict
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import pairwise

from plait.tables import values
from plait.tables.shape import Column, Row, Table

_LIKENESS = 0.88
_COMPARED_CHARACTERS = 120
# Without its country code, which is written in several ways.
_PHONE_DIGITS = 10
_is_phone = re.compile(r"\+?[0-9 ().-]{10,20}").fullmatch
_LEGAL_FORMS = {"inc", "llc", "ltd", "gmbh", "co", "corp", "ооо", "ао", "зао", "оао", "пао", "ип"}

Words = tuple[str, ...]


def groups(table: Table, columns: list[Column]) -> list[list[Row]]:
    """Letter case, accents, punctuation, word order and small typos may differ. Digits may not."""
    blocks: dict[tuple[object, ...], dict[Words, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in table.rows:
        cells = [row.cells.get(column.id, "") for column in columns]
        if any(cell.strip() for cell in cells):
            exact, words = zip(*map(_essence, columns, cells), strict=True)
            blocks[exact][words].append(row)
    found = []
    for block in blocks.values():
        leaders = {key: key for key in block}
        # A typo leaves the start or the end alone, so sorting from each brings its twin next to it.
        for order in (sorted(block), sorted(block, key=lambda key: " ".join(key)[::-1])):
            for one, other in pairwise(order):
                if all(map(_are_alike, one, other)):
                    leaders[_leader(leaders, one)] = _leader(leaders, other)
        joined: dict[Words, list[Row]] = defaultdict(list)
        for key, rows in block.items():
            joined[_leader(leaders, key)] += rows
        found += [sorted(rows, key=lambda row: row.place) for rows in joined.values() if len(rows) > 1]
    return sorted(found, key=lambda rows: rows[0].place)


def _leader(leaders: dict[Words, Words], key: Words) -> Words:
    while leaders[key] != key:
        leaders[key] = leaders[leaders[key]]
        key = leaders[key]
    return key


def _essence(column: Column, value: str) -> tuple[object, str]:
    """What has to be equal, and what has to be alike."""
    if column.type == "number" and values.is_number(value):
        return Decimal(value), ""
    if column.type != "text":
        return value.casefold(), ""
    if _is_phone(value):
        return re.sub("[^0-9]", "", value)[-_PHONE_DIGITS:], ""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", value.casefold()) if not unicodedata.combining(c)
    )
    words = sorted(word for word in re.findall(r"[^\W\d_]+", plain) if word not in _LEGAL_FORMS)
    digits = tuple(re.findall(r"\d+", plain))
    return digits if words or digits else value, " ".join(words)


def _are_alike(one: str, other: str) -> bool:
    if one == other or max(len(one), len(other)) > _COMPARED_CHARACTERS:
        return one == other
    matcher = SequenceMatcher(None, one, other)
    return matcher.quick_ratio() >= _LIKENESS and matcher.ratio() >= _LIKENESS
