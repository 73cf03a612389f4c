"""The verbs of `plait user`. Each imports what it needs, so that the others start quickly."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plait.config import Config
from plait.invocation import data_option, run

if TYPE_CHECKING:
    from plait.node import Node
    from plait_sync.frames import Person
    from plait_sync.transaction import Transaction


@click.group()
def user() -> None:
    """Manage accounts, with the server running or not."""


@asynccontextmanager
async def _admitted(
    config: Config, data: Path, name: str
) -> "AsyncIterator[tuple[Node, Transaction, Person]]":
    """The operator's word lets someone in who waits after a restore, or whom the provider no longer knows."""
    from plait.accounts import identities, people
    from plait.node import open_node
    from plait.operating import installation

    installation.require_existing(config, data)
    async with open_node(config, data, "either") as node, node.engine.transaction() as tx:
        person = await people.find(tx.sql, name)
        await people.admit(tx.sql, None, [person.id])
        await identities.unlink_if_lapsed(tx.sql, person)
        yield node, tx, person


@user.command()
@click.argument("name")
@data_option
def add(name: str, data: Path) -> None:
    """Add an account, and print an API token for it."""
    from plait.accounts import people, tokens
    from plait.node import open_node

    async def add_person(config: Config) -> str:
        async with open_node(config, data, "either") as node, node.engine.transaction() as tx:
            person = await people.add(tx, name, None)
            made = await tokens.issue(tx.sql, person.id, "api", "Command line")
        return (
            f"Added {person.name}. `plait user password` lets them sign in from a browser. Their API token:\n"
            + made.token
        )

    click.echo(run(add_person))


@user.command()
@click.argument("name")
@data_option
def password(name: str, data: Path) -> None:
    """Set an account's password, and sign its browsers out."""
    from plait.accounts import attempts, people, tokens
    from plait.audit import log as audit

    typed = click.prompt("New password", hide_input=True, confirmation_prompt=True)

    async def set_password(config: Config) -> str:
        password_hash = await people.hash_password(typed)
        async with _admitted(config, data, name) as (node, tx, person):
            await people.set_password(tx.sql, person.id, password_hash)
            await attempts.forgive(node, tx.sql, name)
            await tokens.end_sessions(tx, person.id)
            await audit.record(tx.sql, None, "account.password_reset", person.name)
        return f"{person.name} can now sign in with that password."

    click.echo(run(set_password))


@user.command()
@click.argument("name")
@data_option
def token(name: str, data: Path) -> None:
    """Print a new API token for an account."""
    from plait.accounts import tokens

    async def issue(config: Config) -> str:
        async with _admitted(config, data, name) as (_, tx, person):
            return (await tokens.issue(tx.sql, person.id, "api", "Command line")).token

    click.echo(run(issue))


@user.command()
@click.argument("name")
@data_option
def admin(name: str, data: Path) -> None:
    """Make an account an administrator, and enable it."""
    from plait.audit import log as audit

    async def promote(config: Config) -> str:
        async with _admitted(config, data, name) as (_, tx, person):
            await tx.sql.execute("UPDATE people SET admin = true, disabled = false WHERE id = $1", person.id)
            await audit.record(tx.sql, None, "administrator.granted", person.name)
        return f"{person.name} is now an administrator."

    click.echo(run(promote))
