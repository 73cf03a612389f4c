"""The engine for machines without namespaces: an interpreter that has no access to the system to begin with.

This is a process of its own, so that it is watched and ended just as bubblewrap is.
"""

import math
import sys
from pathlib import Path

import msgspec
from pydantic_monty import Monty, MontyError, MontyRuntimeError, MontySyntaxError, MountDir, ResourceLimits

from plait.sandbox.job import Job


def main(job: Job) -> int:
    mounts = [
        MountDir(
            host_path=mount.source,
            virtual_path=mount.target,
            mode="read-write" if mount.writable else "read-only",
            write_bytes_limit=job.limits.disk,
        )
        for mount in job.mounts
    ]
    # Every file operation is a suspension, and the time limit is bound enough.
    limits = ResourceLimits(max_memory=job.limits.memory, max_suspensions=2**31)
    with (
        Monty() as pool,
        pool.checkout(
            script_name="script.py", limits=limits, os_policy={"sleep_system_max": math.inf}
        ) as session,
    ):
        try:
            session.feed_run(
                Path(job.script).read_text(),
                inputs={"__name__": "__main__"},
                mount=mounts,
                cwd=job.directory,
                print_callback=lambda _, text: print(text, end=""),
            )
        except (MontyRuntimeError, MontySyntaxError) as error:
            print(error.display())
        except MontyError as error:
            print(error)
        else:
            return 0
    return 1


if __name__ == "__main__":
    sys.exit(main(msgspec.json.decode(sys.argv[1], type=Job)))
