"""Reopens documents and images that a script made. They may be hostile, so it happens in a fresh sandbox."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from plait.embedded.errors import SetupError
from plait.sandbox.checkout import Checkout
from plait.sandbox.guest import reopen
from plait.sandbox.job import Output
from plait.sandbox.runner import Sandbox


async def check(sandbox: Sandbox, checkout: Checkout, made: list[str], progress: Output) -> dict[str, str]:
    """What was found and what was not checked, by the path inside the sandbox."""
    targets = [target for target in made if Path(target).suffix.lower() in reopen.OPENERS]
    if not targets or not sandbox.is_full:
        return dict.fromkeys(targets, "Not checked: this server's sandbox cannot reopen it.")
    code = f"{Path(reopen.__file__).read_text()}\nmain({targets!r})\n"
    # Writable mounts never nest. A mount inside one would be made along a path that the script may have
    # turned into a link.
    mounts = [replace(mount, writable=False) for mount in checkout.mounts if mount.writable]
    try:
        await sandbox.prepare(progress, libraries=True)
        # Away from the script's files, where one could stand in for a library.
        result = await sandbox.run(code, checkout.folder, mounts, "/tmp", lambda _: None)
    except SetupError as error:
        return dict.fromkeys(targets, f"Not checked. {error}")
    except OSError as error:
        return dict.fromkeys(targets, f"Not checked: reopening could not start ({error.strerror}).")
    reports = dict.fromkeys(targets, f"Not checked: reopening did not finish. {result.failure}")
    for line in result.output.splitlines():
        # The libraries print complaints of their own.
        with suppress(msgspec.DecodeError):
            target, report = msgspec.json.decode(line, type=tuple[str, str])
            reports[target] = report
    return reports
