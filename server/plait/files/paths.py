"""What a path may be. Paths that differ only in letter case are the same path."""

import mimetypes
import unicodedata

from plait_sync.problems import Refusal

MAX_CHARACTERS = 1000
# An entry of PostgreSQL's index holds about 2,700 bytes.
MAX_BYTES = 2400
MAX_NAME_BYTES = 240
MAX_DEPTH = 32

# The system's own table differs between machines.
_types = mimetypes.MimeTypes()
for _suffix, _type in {
    ".md": "text/markdown",
    ".webp": "image/webp",
    ".m4a": "audio/mp4",
    ".ogg": "audio/ogg",
    ".flac": "audio/flac",
    ".epub": "application/epub+zip",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}.items():
    _types.add_type(_type, _suffix)

IMAGE_SUFFIXES = [suffix for suffix, name in _types.types_map[True].items() if name.startswith("image/")]


def media_type(path: str) -> str:
    return _types.types_map[True].get("." + path.rpartition(".")[2].lower(), "application/octet-stream")


def clean(path: str) -> str:
    names = [name.strip() for name in unicodedata.normalize("NFC", path).split("/")]
    names = [name for name in names if name not in ("", ".")]
    cleaned = "/".join(names)
    if not names or len(cleaned) > MAX_CHARACTERS or len(names) > MAX_DEPTH:
        raise Refusal(
            "invalid", f"A path needs 1 to {MAX_CHARACTERS:,} characters, in up to {MAX_DEPTH} levels."
        )
    if ".." in names or any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned):
        raise Refusal("invalid", "A path cannot hold `..` as a name, a line break or a control character.")
    if any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise Refusal("invalid", f"A name is too long: it can have up to {MAX_NAME_BYTES} bytes.")
    if len(cleaned.casefold().encode()) > MAX_BYTES:
        raise Refusal("invalid", f"The path is too long: it can have up to {MAX_BYTES:,} bytes.")
    return cleaned


def as_name(text: str) -> str:
    """Any text as one name, such as an attachment's or a chat's title. Slashes and dots lead nowhere."""
    printable = "".join(c if unicodedata.category(c) not in ("Cc", "Cs") else " " for c in text)
    name = " ".join(unicodedata.normalize("NFC", printable).replace("/", "∕").split())
    stem, dot, suffix = name.rpartition(".") if len(name.rpartition(".")[2]) <= 10 else (name, "", "")
    name = stem.encode()[: MAX_NAME_BYTES - 50].decode(errors="ignore") + dot + suffix
    return name.replace(".", "․") if name in (".", "..") else name or "Untitled"


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".casefold().startswith(f"{folder}/".casefold())
