"""Draws a formula as Office Math, which Word can edit."""

from html import escape

from plait.exports.formulas import Term

_LARGE = set("∑∏∐⋃⋂∫∬∭∮")


def draw(term: Term) -> str:
    match term.kind, term.children:
        case "row", children:
            return _row(children)
        case "table", rows:
            return _table(term.text, rows)
        case "fraction" | "stack", [above, below]:
            return _shape("f", {"type": "bar" if term.kind == "fraction" else "noBar"}, num=above, den=below)
        case "root", [radicand, degree]:
            return _shape("rad", {"degHide": str(int(degree.is_empty))}, deg=degree, e=radicand)
        case "accent", [base]:
            return _shape("acc", {"chr": term.text}, e=base)
        case "fenced", [opening, content, closing]:
            return _shape("d", {"begChr": opening.text, "endChr": closing.text}, e=content)
        case "scripts", [base, lower, upper]:
            if lower.is_empty:
                return _shape("sSup", {}, e=base, sup=upper)
            return (
                _shape("sSub", {}, e=base, sub=lower)
                if upper.is_empty
                else _shape("sSubSup", {}, e=base, sub=lower, sup=upper)
            )
        case "limits", [base, lower, upper] if lower.text + upper.text in ("⏟", "⏞"):
            side, base_side = ("bot", "top") if lower.text else ("top", "bot")
            return _shape(
                "groupChr", {"chr": lower.text + upper.text, "pos": side, "vertJc": base_side}, e=base
            )
        case "limits", [base, lower, upper]:
            if upper.is_empty:
                return _shape("limLow", {}, e=base, lim=lower)
            return _shape(
                "limUpp",
                {},
                e=base if lower.is_empty else Term("limits", [base, lower, Term("row")]),
                lim=upper,
            )
    # LibreOffice reads a bar that is not plain text as a logical "or".
    style = "<m:rPr><m:nor/></m:rPr>" if term.kind in ("text", "word") or term.text == "|" else ""
    text = escape(f"{term.text}\u2009" if term.kind == "word" else term.text)
    return f'<m:r>{style}<m:t xml:space="preserve">{text}</m:t></m:r>'


def _row(terms: list[Term]) -> str:
    """In Word a sum or an integral holds what follows it."""
    drawn = []
    for index, term in enumerate(terms):
        if term.kind in ("scripts", "limits") and term.children[0].text in _LARGE and terms[index + 1 :]:
            sign, lower, upper = term.children
            properties = {
                "chr": sign.text,
                "limLoc": "undOvr" if term.kind == "limits" else "subSup",
                "subHide": str(int(lower.is_empty)),
                "supHide": str(int(upper.is_empty)),
            }
            drawn.append(_shape("nary", properties, sub=lower, sup=upper, e=Term("row", terms[index + 1 :])))
            break
        drawn.append(draw(term))
    return "".join(drawn)


def _table(sides: str, rows: list[Term]) -> str:
    names = {"l": "left", "r": "right"}
    columns = "".join(
        f'<m:mc><m:mcPr><m:count m:val="1"/><m:mcJc m:val="{names.get(side, "center")}"/></m:mcPr></m:mc>'
        for side in sides
    )
    # LibreOffice marks a cell that starts with an operator as an error.
    start = draw(Term("text", text="\u200b"))
    lines = ("".join(f"<m:e>{start}{draw(cell)}</m:e>" for cell in row.children) for row in rows)
    body = "".join(f"<m:mr>{line}</m:mr>" for line in lines)
    return f'<m:m><m:mPr><m:plcHide m:val="1"/><m:mcs>{columns}</m:mcs></m:mPr>{body}</m:m>'


def _shape(name: str, properties: dict[str, str], **parts: Term) -> str:
    settings = "".join(f'<m:{key} m:val="{escape(value)}"/>' for key, value in properties.items())
    inside = "".join(f"<m:{key}>{draw(part)}</m:{key}>" for key, part in parts.items())
    return f"<m:{name}><m:{name}Pr>{settings}</m:{name}Pr>{inside}</m:{name}>"
