"""Runs the named groups of benchmarks, or all, and writes them into docs/performance.md. Run nothing else meanwhile."""

import argparse
import asyncio
import resource
import time
from functools import partial

from ops.bench import (
    answers,
    browser,
    crew,
    cursors,
    devices,
    edits,
    importing,
    nodes,
    report,
    resume,
    scale,
    schedules,
    screens,
    search,
    server,
    soak,
    sockets,
    tables,
    terminal,
)

GROUPS = {
    **{workload: partial(edits.run, workload) for workload in edits.TARGETS},
    "sockets": sockets.run,
    "cursors": cursors.run,
    "answers": answers.run,
    "turns": server.turns,
    "crew": crew.run,
    "schedules": schedules.run,
    "files": server.files,
    "search": search.run,
    "import": importing.run,
    "browser": browser.run,
    "screens": screens.run,
    "devices": devices.run,
    "memory": server.memory,
    "resume": resume.run,
    "nodes": nodes.run,
    "terminal": terminal.run,
    "tables": tables.run,
    "scale": scale.run,
}


LONG_GROUPS = {"soak": soak.run}
"""These run only when named."""


async def main(names):
    for name in names:
        rows, start = [], time.monotonic()
        async for row in (GROUPS | LONG_GROUPS)[name]():
            rows.append(report.Row(*row))
            print(rows[-1], flush=True)
        report.write(name, rows)
        print(f"Wrote {name} after {time.monotonic() - start:.0f} s.\n", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS | LONG_GROUPS))
chosen = parser.parse_args().groups
if unknown := set(chosen) - set(GROUPS | LONG_GROUPS):
    parser.error(f"no such group: {', '.join(unknown)}")
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
asyncio.run(main(chosen or GROUPS))
