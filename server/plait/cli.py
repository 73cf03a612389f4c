"""The `plait` command. Each verb imports what it needs, so that the others start quickly."""

from pathlib import Path

import click

from plait import config
from plait.invocation import data_option, run
from plait.operating import verbs as operating
from plait.terminal import verbs as terminal


@click.group(commands=[*operating.VERBS, *terminal.VERBS])
@click.version_option(package_name="plait")
def main() -> None:
    """A workspace where people and agents work in the same documents."""


@main.command()
@data_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8420, type=click.IntRange(0, 65535), show_default=True)
@click.option("--worker/--no-worker", default=True, help="Whether to run the agent worker in this process.")
def serve(data: Path, host: str, port: int, worker: bool) -> None:
    """Run the server."""
    from plait.serve import serve

    run(lambda settings: serve(settings, data, host, port, with_worker=worker))


@main.command()
@data_option
def worker(data: Path) -> None:
    """Run the agent worker apart from the server."""
    from plait.serve import work

    run(lambda settings: work(settings, data))


@main.command()
@data_option
def reindex(data: Path) -> None:
    """Build the search index again. A running server answers from the old one meanwhile."""
    from plait.node import open_node
    from plait.search import operating

    async def rebuild(settings: config.Config) -> None:
        async with open_node(settings, data, "either") as node:
            await operating.reindex(node, click.echo)

    run(rebuild)


@main.group()
def user() -> None:
    """Manage accounts, with the server running or not."""


@user.command()
@click.argument("name")
@data_option
def add(name: str, data: Path) -> None:
    """Add an account, and print an API token for it."""
    from plait.accounts import people, tokens
    from plait.node import open_node

    async def add_person(settings: config.Config) -> None:
        async with open_node(settings, data, "either") as node, node.engine.transaction() as tx:
            person = await people.add(tx, name, None)
            token = await tokens.issue(tx.sql, person.id, "api", "Command line")
        click.echo(
            f"Added {person.name}. `plait user password` lets them sign in from a browser. Their API token:"
        )
        click.echo(token.token)

    run(add_person)


@user.command()
@click.argument("name")
@data_option
def password(name: str, data: Path) -> None:
    """Set an account's password, and sign its browsers out."""
    from plait.accounts import attempts, people, tokens
    from plait.audit import log as audit
    from plait.node import open_node

    typed = click.prompt("New password", hide_input=True, confirmation_prompt=True)

    async def set_password(settings: config.Config) -> None:
        password_hash = await people.hash_password(typed)
        async with open_node(settings, data, "either") as node, node.engine.transaction() as tx:
            person = await people.find(tx.sql, name)
            await people.set_password(tx.sql, person.id, password_hash)
            await attempts.forgive(node, tx.sql, name)
            await tokens.end_sessions(tx, person.id)
            await audit.record(tx.sql, None, "account.password_reset", person.name)
        click.echo(f"{person.name} can now sign in with that password.")

    run(set_password)
