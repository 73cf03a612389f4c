"""Draws a document as HTML that needs no script."""

from html import escape

from plait.exports import colouring
from plait.exports.elements import Element
from plait.exports.formulas import Term

_TAGS = {
    "paragraph": "p",
    "quote": "blockquote",
    "strong": "strong",
    "emphasis": "em",
    "strike": "s",
    "raised": "sup",
}
_MATH_TOKENS = {"variable": "mi", "number": "mn", "text": "mtext", "space": "mtext"}
_SPACING_ACCENTS = {"\u0302": "^", "\u0303": "~", "\u0304": "¯", "\u0305": "_", "\u20d7": "→", "\u0307": "˙"}


def draw(elements: list[Element]) -> str:
    return "".join(map(_element, elements))


def _element(element: Element) -> str:
    if element.kind == "table":
        return _table(element.children)
    inner, text, target = draw(element.children), escape(element.text), escape(element.target)
    match element.kind:
        case "text":
            return text
        case "break":
            return "<br>"
        case "rule":
            return "<hr>"
        case "code":
            return f"<code>{text}</code>"
        case "heading":
            return f'<h{element.number} id="{target}">{inner}</h{element.number}>'
        case "list":
            return (
                f"<ul>{inner}</ul>"
                if element.number is None
                else f'<ol start="{element.number}">{inner}</ol>'
            )
        case "item" if element.checked is None:
            return f"<li>{inner}</li>"
        case "item":
            return f'<li class="task"><input type="checkbox" disabled{" checked" * bool(element.checked)}>{inner}</li>'
        case "listing":
            pieces = colouring.pieces(element.text, element.target)
            code = "".join(
                f'<span class="{role}">{escape(piece)}</span>' if role else escape(piece)
                for role, piece in pieces
            )
            return f"<pre><code>{code}</code></pre>"
        case "link":
            return f'<a href="{target}" rel="noreferrer">{inner}</a>' if target else inner
        case "image":
            return f'<img src="{target}" alt="{text}">'
        case "formula" if element.term:
            display = "block" if element.align == "center" else "inline"
            return f'<math display="{display}" alttext="{text}">{_math(element.term)}</math>'
    return f"<{_TAGS[element.kind]}>{inner}</{_TAGS[element.kind]}>"


def _table(rows: list[Element]) -> str:
    def row(cells: list[Element], tag: str) -> str:
        return (
            "<tr>" + "".join(f'<{tag} class="{c.align}">{draw(c.children)}</{tag}>' for c in cells) + "</tr>"
        )

    body = "".join(row(other.children, "td") for other in rows[1:])
    return f'<div class="table"><table><thead>{row(rows[0].children, "th")}</thead><tbody>{body}</tbody></table></div>'


def _math(term: Term) -> str:
    text = escape(term.text)
    if term.kind == "table":
        lines = (
            "".join(
                f'<mtd class="{side}">{_math(cell)}</mtd>'
                for side, cell in zip(text, row.children, strict=True)
            )
            for row in term.children
        )
        return "<mtable>" + "".join(f"<mtr>{line}</mtr>" for line in lines) + "</mtable>"
    parts = [_math(child) for child in term.children]
    match term.kind:
        case kind if kind in _MATH_TOKENS:
            return f"<{_MATH_TOKENS[kind]}>{text}</{_MATH_TOKENS[kind]}>"
        case "word":
            return f'<mo lspace="0.1em" rspace="0.1em">{text}</mo>'
        case "operator":
            return f'<mo stretchy="false">{text}</mo>' if term.text in "()[]{}|‖⟨⟩" else f"<mo>{text}</mo>"
        case "fenced":
            opening, closing = (f"<mo>{escape(term.children[end].text)}</mo>" for end in (0, 2))
            return f"<mrow>{opening}{parts[1]}{closing}</mrow>"
        case "accent":
            return f'<mover accent="true">{parts[0]}<mo>{_SPACING_ACCENTS.get(text, text)}</mo></mover>'
        case "stack":
            return f'<mfrac linethickness="0">{"".join(parts)}</mfrac>'
    tag = {"fraction": "mfrac", "root": "mroot", "scripts": "msubsup", "limits": "munderover"}.get(
        term.kind, "mrow"
    )
    return f"<{tag}>{''.join(parts)}</{tag}>"
