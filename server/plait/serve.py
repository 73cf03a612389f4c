"""Runs a server or a worker until it is told to stop."""

import asyncio
import errno
import gc
import resource
import signal
import socket
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import structlog
import uvicorn
from litestar.types import ASGIApp

from plait.accounts import people, vouching
from plait.accounts.routes import setup_token
from plait.agent import worker
from plait.app import create_app
from plait.config import Config
from plait.devices import cross_origin, pushing
from plait.embedded.errors import SetupError
from plait.files import upkeep
from plait.host import Host
from plait.node import Node, open_node, running
from plait.providers import local
from plait.search import indexer
from plait_sync.door import Door

_REQUEST_SECONDS = 2

logger = structlog.get_logger()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn would raise the signal again on its way out, before the database has stopped."""
        yield


def _stop_signal() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=4096
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {port} is in use. If Plait is already running, open it; otherwise choose another with --port."
            ) from None
        raise SetupError(f"Cannot listen on {host}:{port}: {error}. Check --host and --port.") from None


def _settle() -> None:
    # Each device holds a socket, and the usual soft limit allows a thousand.
    with suppress(ValueError):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    # What is loaded by now lives for ever, so the collector need not keep walking it.
    gc.freeze()
    # A commit's worth of edits is freed without the collector, which by default would walk it many times first.
    gc.set_threshold(20_000)


def _timed(config: Config, app: ASGIApp) -> ASGIApp:
    if config.metrics_port is None:
        return app
    from plait.operating import metrics

    return metrics.timed(app)


async def _serve_metrics(node: Node, door: Door | None) -> None:
    if node.config.metrics_port is not None:
        from plait.operating import metrics

        await metrics.run(node, door)


async def _until_stopped(node: Node, stop: asyncio.Event, *loops: Coroutine[Any, Any, None]) -> None:
    logger.info("Started", version=version("plait"))
    async with running(*loops):
        await stop.wait()
        node.is_stopping = True
        logger.info("Stopping")


async def serve(config: Config, data: Path, host: str, port: int, *, with_worker: bool) -> None:
    stop = _stop_signal()
    with _listen(host, port) as listener:
        async with open_node(config, data, "own") as node:
            await local.prepare(node)
            door = Door(node.engine, Host(node), lambda name: f"file:{name.lower()}")
            server = _Server(
                uvicorn.Config(
                    _timed(config, cross_origin.allowing(config.app_origin, create_app(node))),
                    ws=door.protocol,  # type: ignore[arg-type]
                    lifespan="off",
                    # An access log would hold the tokens in stock editors' addresses.
                    access_log=False,
                    log_config=None,
                    server_header=False,
                    backlog=4096,
                    timeout_graceful_shutdown=_REQUEST_SECONDS,
                )
            )
            shown_host = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
            url = (config.url or f"http://{shown_host}:{listener.getsockname()[1]}").rstrip("/")
            if await people.anyone(node.engine.pool):
                print(f"Plait is running at {url}", flush=True)
            else:
                print(
                    f"Plait is running. Make the first account at {url}/setup#{setup_token(node)}", flush=True
                )
            _settle()

            async def stop_on_signal() -> None:
                """Turns go to other workers first, then sockets to other nodes, and requests finish last."""
                await _until_stopped(node, stop, *([worker.run(node)] if with_worker else []))
                await door.drain(config.drain_seconds)
                server.should_exit = True

            loops = [
                stop_on_signal(),
                door.run(),
                pushing.run(node),
                local.run(node),
                indexer.run(node),
                upkeep.run(node),
                vouching.run(node),
            ]
            async with running(*loops, _serve_metrics(node, door)):
                await server.serve([listener])


async def work(config: Config, data: Path) -> None:
    stop = _stop_signal()
    async with open_node(config, data, "share") as node, running(_serve_metrics(node, None)):
        _settle()
        print("The worker is running.", flush=True)
        await _until_stopped(node, stop, worker.run(node))
