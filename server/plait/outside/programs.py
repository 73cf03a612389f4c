"""The operator's file of MCP servers that run as programs. Nothing in the web app or the database can name a command."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from plait.embedded.errors import SetupError
from plait.outside import services
from plait.secrets.masking import Mask

_SECRET = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL", re.IGNORECASE)


class Program(Struct):
    command: Annotated[str, Meta(pattern=r"\S")]
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None

    @property
    def digest(self) -> str:
        return services.digest(self.command, self.args, self.cwd)

    @property
    def mask(self) -> Mask:
        return Mask((name, value) for name, value in self.env.items() if _SECRET.search(name))


class _File(Struct, rename="camel"):
    mcp_servers: dict[str, Program]


@cache
def configured(path: str | None) -> dict[str, Program]:
    if path is None:
        return {}
    try:
        programs = msgspec.json.decode(Path(path).read_text("utf-8-sig"), type=_File).mcp_servers
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise SetupError(
            f"Cannot use PLAIT_MCP_CONFIG: {error}. Each entry of its mcpServers needs a command; "
            "add a server that has an address in Settings."
        ) from None
    for name in programs:
        if not re.fullmatch(services.NAME, name) or len(name) > services.MAX_NAME_CHARACTERS:
            raise SetupError(
                f"Rename {name!r} in PLAIT_MCP_CONFIG: a name has up to {services.MAX_NAME_CHARACTERS} "
                "Latin letters and digits, with single hyphens or spaces between them."
            )
    return programs
