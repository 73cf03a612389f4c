"""Turns a response's bytes into Markdown and its links. It runs in a confined child process."""

import sys
from contextlib import suppress
from typing import cast
from urllib.parse import urljoin

import msgspec

from plait.documents import confinement, markdown
from plait.documents.formats import Format, Unreadable
from plait.outside import links

MAX_CHARACTERS = 400_000
_UNSEEN = "script, style, template, noscript, svg, iframe, select, [hidden], [aria-hidden=true]"


class Page(msgspec.Struct):
    text: str = ""
    title: str = ""
    links: list[str] = []
    problem: str = ""


def _html(data: bytes, url: str, charset: str) -> Page:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    soup = BeautifulSoup(data, "lxml", from_encoding=charset or None)
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    if base := soup.select_one("base[href]"):
        url = _resolved(url, str(base["href"])) or url
    for unseen in soup.select(f"head, {_UNSEEN}"):
        unseen.extract()
    for image in soup.select("img"):
        image.replace_with(str(image.get("alt", "")))
    # Menus go last, so that the first piece of a long page is its content.
    for menu in soup.select("nav"):
        soup.append(menu.extract())
    found = []
    for anchor in soup.select("a[href]"):
        href = str(anchor["href"]).strip()
        target = "" if href.startswith("#") else _resolved(url, href)
        anchor.attrs.clear()
        if target:
            anchor["href"] = target
            found.append(target)
    converter = MarkdownConverter(heading_style="ATX", escape_underscores=False, escape_asterisks=False)
    try:
        text = converter.convert_soup(soup)
    except RecursionError:
        text = soup.get_text("\n", strip=True)
    return Page(text.strip(), title, found + _spelled_out(soup.get_text(" ")))


def _resolved(url: str, href: str) -> str:
    with suppress(ValueError):
        if links.is_web(target := urljoin(url, href).replace(" ", "%20")):
            return target
    return ""


def _spelled_out(text: str) -> list[str]:
    return list(filter(links.is_web, links.written_in(text[:MAX_CHARACTERS])))


def _read(data: bytes, format: Format, url: str, charset: str) -> Page:
    try:
        if format == "html":
            page = _html(data, url, charset)
        else:
            is_text = format == "text"
            text = (
                data.decode(charset or "utf-8-sig", "replace")
                if is_text
                else "\n\n".join(markdown.read(data, format))
            )
            page = Page(text, links=_spelled_out(text))
    except Unreadable as error:
        return Page(problem=str(error))
    if len(page.text) > MAX_CHARACTERS:
        page.text = (
            f"{page.text[:MAX_CHARACTERS]}\n\n(Only the first {MAX_CHARACTERS:,} characters are read.)"
        )
    return page


if __name__ == "__main__":
    confinement.serve(
        lambda data: msgspec.msgpack.encode(_read(data, cast(Format, sys.argv[1]), *sys.argv[2:4]))
    )
