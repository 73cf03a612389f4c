"""The verbs of `plait` that look after a site. Each imports what it needs, so that the others start quickly."""

from pathlib import Path

import click

from plait.invocation import data_option, run

_keep_access = click.option(
    "--keep-access",
    is_flag=True,
    help="Trust its sessions, tokens, roles and links: none was taken away since.",
)


@click.command()
@click.argument("target", type=click.Path(resolve_path=True, path_type=Path), default=".")
@data_option
@click.option("--with-key", is_flag=True, help="Include the secret key that encrypts stored keys.")
def backup(target: Path, data: Path, with_key: bool) -> None:
    """Copy the database and its files into TARGET, a new file or a folder, with the server running or not."""
    from plait.operating.backup import back_up

    report, is_whole = run(lambda config: back_up(config, data, target, with_key=with_key))
    click.echo(report)
    if not is_whole:
        raise SystemExit(1)


@click.command()
@click.argument("source", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_option
@click.option(
    "--replace", is_flag=True, help="Erase all that the database holds, and take its blob store over."
)
@click.option("--without-key", is_flag=True, help="Go on although the backup's secret key is lost.")
@_keep_access
def restore(source: Path, data: Path, replace: bool, without_key: bool, keep_access: bool) -> None:
    """Bring back the backup in SOURCE. Stop every server and worker first."""
    from plait.operating.restore import restore

    click.echo(
        run(
            lambda config: restore(
                config, data, source, replace=replace, without_key=without_key, keep_access=keep_access
            )
        )
    )


@click.command()
@click.argument("what", type=click.Choice(["key", "blobs", "database"]))
@data_option
@_keep_access
def adopt(what: str, data: Path, keep_access: bool) -> None:
    """Go on with another secret key or blob store, or with a database that other tools put back in time."""
    from plait.operating.adopting import adopt

    click.echo(run(lambda config: adopt(config, data, what, keep_access=keep_access)))


@click.command()
@data_option
@click.option("--blobs", is_flag=True, help="Also check that the store holds every file.")
def doctor(data: Path, blobs: bool) -> None:
    """Check the settings and what they point to. Exits with 1 if something is at fault."""
    from plait.operating.doctor import examine

    findings = run(lambda config: examine(config, data, every_blob=blobs))
    for grade, topic, text in findings:
        click.echo(f"{grade:<8} {topic:<9} {text}")
    if any(finding.grade == "fault" for finding in findings):
        raise SystemExit(1)


VERBS = [adopt, backup, doctor, restore]
