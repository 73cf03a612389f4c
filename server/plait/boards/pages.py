"""The pages that a board's readers see. They hold no script."""

from datetime import UTC, datetime
from html import escape
from typing import NamedTuple

from plait.boards.access import Visit
from plait.boards.drawings import Item
from plait.exports import references, web_page
from plait.files import paths


class Words(NamedTuple):
    language: str
    published: str
    download: str
    no_preview: str
    missing: str
    why_missing: str
    sign_in: str
    units: tuple[str, str, str]


ENGLISH = Words(
    "en",
    "Published {:%-d %B %Y}",
    "Download",
    "This kind of file is not shown here. Download it to open it.",
    "This page is not available",
    "The link may be wrong, expired or revoked. If it is for a project’s members, sign in and open it again.",
    "Sign in",
    ("B", "KB", "MB"),
)
RUSSIAN = Words(
    "ru",
    "Опубликовано {:%d.%m.%Y}",
    "Скачать",
    "Такие файлы здесь не показываются. Скачайте его, чтобы открыть.",
    "Страница недоступна",
    "Возможно, ссылка неверна, истекла или отозвана. Если она для участников проекта, войдите и откройте её снова.",
    "Войти",
    ("Б", "КБ", "МБ"),
)


def _framed(title: str, body: str) -> str:
    return web_page.framed(title, body, ("plait.boards", "board.css"), head='<link rel="icon" href="data:,">')


def missing(words: Words) -> str:
    return _framed(
        words.missing,
        f'<article class="notice" lang="{words.language}"><h1>{words.missing}</h1><p>{words.why_missing}</p>'
        f'<a class="button" href="/">{words.sign_in}</a></article>',
    )


def _size(words: Words, size: int) -> str:
    power = (size >= 2**10) + (size >= 2**20)
    return f"{round(size / 1024**power)}\u00a0{words.units[power]}"


def _published(words: Words, visit: Visit) -> str:
    return words.published.format(datetime.fromtimestamp(visit.published, UTC))


def index(words: Words, visit: Visit, items: list[Item]) -> str:
    rows = []
    for item in items:
        folder, slash, name = escape(item.path or "").rpartition("/")
        rows.append(
            f'<li><a href="{item.page(visit.key)}"><span><span class="faint">{folder}{slash}</span>{name}</span>'
            f"<small>{_size(words, item.size)}</small></a></li>"
        )
    return _framed(
        visit.name,
        f'<article><h1>{escape(visit.name)}</h1><p class="faint">{_published(words, visit)}</p>'
        f'<ul class="files">{"".join(rows)}</ul></article>',
    )


def is_drawn(item: Item) -> bool:
    return item.blob is None and "svg" not in paths.media_type(item.source)


def file(words: Words, visit: Visit, item: Item, drawn: str, *, is_alone: bool) -> str:
    name, path = escape(visit.name), escape(item.path or "")
    trail = (
        f'<b>{name}</b><span class="faint">{_published(words, visit)}</span>'
        if is_alone
        else f'<a href="/boards/{visit.key}">{name}</a><span class="faint">/</span><b>{path}</b>'
    )
    download = f'<a class="button" href="{item.raw(visit.key)}">{words.download}</a>'
    return _framed(
        visit.name if is_alone else f"{item.path} · {visit.name}",
        f"<header><nav>{trail}</nav>{download}</header>{_content(words, visit, item, drawn)}",
    )


def _content(words: Words, visit: Visit, item: Item, drawn: str) -> str:
    media_type, name, source = (
        paths.media_type(item.source),
        escape(item.path or ""),
        item.raw(visit.media_key),
    )
    kind = media_type.partition("/")[0]
    if is_drawn(item):
        if media_type == "text/html":
            return f'<iframe sandbox title="{name}" srcdoc="{escape(drawn)}"></iframe>'
        return f"<article{'' if references.is_markdown(item.source) else ' class=wide'}>{drawn}</article>"
    if kind == "image":
        return f'<article class="wide media"><img src="{source}" alt="{name}"></article>'
    if kind in ("audio", "video"):
        return f'<article class="wide media"><{kind} controls preload="metadata" src="{source}"></{kind}></article>'
    return (
        f'<article class="notice"><h1>{name}</h1><p>{words.no_preview}</p>'
        f'<a class="button" href="{item.raw(visit.key)}">{words.download} · {_size(words, item.size)}</a></article>'
    )
