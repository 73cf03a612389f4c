"""The `plait` command. Each verb imports what it needs, so that the others start quickly."""

from pathlib import Path

import click

from plait import config
from plait.accounts.verbs import user
from plait.invocation import data_option, run
from plait.operating import verbs as operating
from plait.terminal import verbs as terminal


@click.group(commands=[user, *operating.VERBS, *terminal.VERBS])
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
