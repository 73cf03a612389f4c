"""The verbs that act on a server as a person. Each imports what it needs, so that the others start quickly."""

import os
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import UUID, uuid4

import click

from plait.terminal.plain import one_line, plain, tell

if TYPE_CHECKING:
    from plait.mirror.mirror import Mirror

_MAX_INPUT_BYTES = 256 * 2**10

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., None])


def _server_options(command: F) -> F:
    url = click.option(
        "--url", envvar="PLAIT_URL", help="The server's address, if not that of `plait login`."
    )
    token = click.option(
        "--token", envvar="PLAIT_TOKEN", show_envvar=True, help="An API token, in place of the stored one."
    )
    return url(token(command))


def _run(main: Coroutine[Any, Any, T]) -> T:
    import asyncio

    from plait_sync.problems import Refusal

    try:
        return asyncio.run(main)
    except Refusal as refusal:
        raise click.ClickException(plain(refusal.message)) from None
    except KeyboardInterrupt:
        sys.exit(130)


@click.command()
@click.argument("url", required=False, envvar="PLAIT_URL")
@click.option("--name", help="Your account's name.")
@click.option("--with-token", is_flag=True, help="Ask for an API token, or read it from standard input.")
def login(url: str | None, name: str | None, with_token: bool) -> None:
    """Sign in to a server, and keep a token for the other commands."""
    from plait.terminal import login as logins
    from plait_sync.problems import Refusal

    def secret(prompt: str) -> str:
        if sys.stdin.isatty():
            return str(click.prompt(prompt, hide_input=True, err=True))
        return sys.stdin.readline().rstrip("\r\n")

    old = logins.stored()
    try:
        address = logins.checked_url(url or (old.url if old else logins.DEFAULT_URL))
    except Refusal as refusal:
        raise click.BadParameter(refusal.message, param_hint="URL") from None
    account = "" if with_token else name or click.prompt(f"Name at {address}", err=True)
    typed = secret("API token" if with_token else "Password")

    async def sign_in() -> None:
        if with_token:
            new = logins.Login(address, logins.checked_token(typed))
        else:
            new = await logins.with_password(address, account, typed)
        person = await logins.whose(new)
        logins.store(new)
        if old and old.url == new.url and old.token != new.token:
            await logins.revoke(old)
        click.echo(f"Signed in to {address} as {one_line(person)}. The token is in {logins.file()}.")

    _run(sign_in())


@click.command()
def logout() -> None:
    """Forget the stored token, and revoke it if `plait login` made it."""
    from plait.terminal import login as logins

    if stored := logins.stored():
        logins.file().unlink()
        click.echo(f"The token for {stored.url} is no longer on this computer.")
        _run(logins.revoke(stored))


@click.command()
@_server_options
def projects(url: str | None, token: str | None) -> None:
    """List your projects with their ids."""
    from plait.client import connect
    from plait.terminal import finding
    from plait.terminal.login import resolve

    async def show() -> None:
        login = resolve(url, token)
        async with connect(login.url, login.token) as client:
            for project in await finding.projects(client, await finding.reach(client, login.url)):
                click.echo(f"{project.id}  {project.membership.role:6}  {one_line(project.name)}")

    _run(show())


def _message(words: tuple[str, ...]) -> str:
    pieces = [os.fsencode(" ".join(words))]
    if not sys.stdin.isatty():
        pieces.append(sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1))
    if sum(map(len, pieces)) > _MAX_INPUT_BYTES:
        raise click.ClickException("A message holds up to 256 KB of text. Put more in the project as a file.")
    try:
        texts = [piece.decode("utf-8-sig") for piece in pieces]
    except UnicodeDecodeError:
        raise click.ClickException(
            "The input is not UTF-8 text. Convert it, or put it in the project as a file."
        ) from None
    return "\n\n".join(text.rstrip() for text in texts if text.strip())


@click.command()
@click.argument("words", nargs=-1, metavar="[MESSAGE]")
@click.option("--project", help="A project's name or id. The default is your private project.")
@click.option("--chat", "chat_id", type=click.UUID, help="Go on in this chat.")
@click.option("--continue", "-c", "latest", is_flag=True, help="Go on in the project's latest chat.")
@click.option(
    "--answer", "answers", multiple=True, help="Answer the next card with this. Repeat it for more."
)
@click.option("--print", "-p", "only_print", is_flag=True, help="Print one answer and exit, as in a pipe.")
@_server_options
def chat(
    words: tuple[str, ...],
    project: str | None,
    chat_id: UUID | None,
    latest: bool,
    answers: tuple[str, ...],
    only_print: bool,
    url: str | None,
    token: str | None,
) -> None:
    """Chat with the agent.

    In a pipe, standard input is added to MESSAGE and the answer goes to standard output. The exit code is then 0 for a
    whole answer, 1 for a failure, 3 when a card waits for a person, and 130 after Ctrl+C.
    """
    from plait.client import connect
    from plait.terminal import finding, piped
    from plait.terminal.login import resolve
    from plait.terminal.session import Session

    if chat_id and (latest or project):
        raise click.UsageError("--chat names the chat already, so leave out --continue and --project.")
    message = _message(words)
    is_piped = only_print or answers or not (sys.stdin.isatty() and sys.stdout.isatty())
    if is_piped and not (message or chat_id or latest):
        raise click.UsageError("Give a message, as an argument or on standard input.")

    async def talk() -> int:
        login = resolve(url, token)
        async with connect(login.url, login.token) as client:
            person, id, new_in = await finding.reach(client, login.url), str(chat_id or uuid4()), None
            if latest:
                id = await finding.latest_chat(client, await finding.project(client, person, project))
            elif not chat_id:
                new_in = await finding.project(client, person, project)
            if is_piped:
                pipe = piped.Pipe()
                return await piped.run(Session(client, id, pipe, new_in), pipe, message, answers)
            from plait.terminal.interactive import Interactive, Screen

            screen = Screen()
            return await Interactive(Session(client, id, screen, new_in), screen).run(message)

    sys.exit(_run(talk()))


async def _until_signalled(mirror: "Mirror") -> None:
    import asyncio
    import signal
    from contextlib import suppress

    running = asyncio.create_task(mirror.run())
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, running.cancel)
    with suppress(asyncio.CancelledError):
        await running


@click.command()
@click.argument("project_id", type=click.UUID)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option(
    "--once", is_flag=True, help="Exit when both sides agree, with code 1 if anything was left out."
)
@_server_options
def mirror(project_id: UUID, folder: Path, once: bool, url: str | None, token: str | None) -> None:
    """Keep a project and a folder the same, both ways."""
    from plait.mirror.mirror import Mirror
    from plait.terminal.login import resolve

    async def keep() -> bool:
        async with Mirror.opened(
            resolve(url, token), str(project_id), folder, lambda text: tell(one_line(text))
        ) as opened:
            await (opened.once() if once else _until_signalled(opened))
            return once and bool(opened.reports.problems)

    sys.exit(int(_run(keep())))


VERBS = [login, logout, projects, chat, mirror]
