"""What the verbs that open a site share: the data folder, the settings, the log and how errors are shown."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

import click
from platformdirs import user_data_path

from plait import config
from plait.embedded.errors import SetupError
from plait_sync.problems import Refusal

T = TypeVar("T")

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=user_data_path("plait"),
    envvar="PLAIT_DATA",
    show_default=True,
    help="The folder for the database and the secret key.",
)


def run(main: Callable[[config.Config], Coroutine[Any, Any, T]]) -> T:
    import uvloop

    from plait.operating import logs

    try:
        settings = config.from_environment()
        logs.configure(settings)
        return uvloop.run(main(settings))
    except (SetupError, Refusal) as error:
        raise click.ClickException(str(error)) from None
