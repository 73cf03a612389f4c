"""Finds addresses in text, and says when two spellings are one address."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx2

_WORD = re.compile(r"[^\s<>\"`|\\]+")
_SCHEME = re.compile(r"[a-z]://", re.IGNORECASE)
_HOST_AND_PATH = re.compile(r"\w\.\w{2,63}(:\d{1,5})?[/?]|^www\.|^//\w", re.IGNORECASE)
_START = re.compile(r"https?://", re.IGNORECASE)
_NAMES_AN_ADDRESS = re.compile(r"(url|uri|href|link|host|hostname|domain|endpoint)s?$", re.IGNORECASE)
_OPENING, _CLOSING = "([{'«“*_", ".,;:!?)]}'»”*_"


def with_scheme(address: str) -> str:
    return address if _SCHEME.search(address[:20]) else f"https://{address}"


def identity(address: str) -> str:
    """What a request for it would tell its host. The scheme, a last slash and the fragment make no difference."""
    try:
        url = httpx2.URL(with_scheme(address.strip()))
        return (url.userinfo + b"@" + url.netloc + url.raw_path).decode().removesuffix("/")
    except (httpx2.InvalidURL, UnicodeError):
        return address


def written_in(text: str) -> Iterator[str]:
    """Every reading of the addresses in prose, where a last bracket or full stop may or may not belong."""
    for word in _WORD.findall(text.replace("](", " ")):
        if start := _START.search(word):
            word = word[start.start() :]
        elif "." not in word.rstrip(_CLOSING):
            continue
        word = word.lstrip(_OPENING)
        for _ in range(4):
            yield word
            if not word.endswith(tuple(_CLOSING)):
                break
            word = word[:-1]


def in_arguments(value: Any, key: str = "") -> Iterator[str]:
    """Whatever another program could take for an address."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from in_arguments(name)
            yield from in_arguments(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from in_arguments(inner, key)
    elif isinstance(value, str) and value.strip() and _NAMES_AN_ADDRESS.search(key):
        yield value
    elif isinstance(value, str):
        yield from (word for word in value.split() if _SCHEME.search(word) or _HOST_AND_PATH.search(word))


def is_web(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and len(address) <= 2000
