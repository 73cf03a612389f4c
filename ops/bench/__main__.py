"""Runs the named groups of benchmarks, or all, and prints a Markdown table. Run nothing else meanwhile."""

import argparse
import asyncio

from ops.bench import browser, cursors, server, sync

GROUPS = {
    "start": server.start,
    "turns": server.turns,
    "answers": server.answers,
    "files": server.files,
    "browser": browser.run,
    "sockets": sync.sockets,
    "cursors": cursors.run,
    "peers": sync.against_peers,
}


async def main(names):
    print("| measure | result |\n|---|---|")
    for name in names:
        async for measure, result in GROUPS[name]():
            print(f"| {measure} | {result} |", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
chosen = parser.parse_args().groups
if unknown := set(chosen) - set(GROUPS):
    parser.error(f"no such group: {', '.join(unknown)}")
asyncio.run(main(chosen or GROUPS))
