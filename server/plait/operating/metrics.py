"""Prometheus metrics and health checks on a port of their own, which a worker has too."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from itertools import accumulate

from aiohttp import web
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from plait.embedded.errors import SetupError
from plait.node import Node
from plait.operating import health
from plait_sync import tallies
from plait_sync.database import UNAVAILABLE
from plait_sync.door import Door
from plait_sync.problems import Refusal

_LAG_SECONDS = 0.25
_TIMINGS = {
    "commit": ("One group commit of edits and tokens.", []),
    "command": ("A command, until it committed or failed.", ["type", "outcome"]),
    "http_request": ("A request, until its response began.", ["method", "route", "status"]),
    "loop_lag": ("How late the event loop ran a timer.", []),
}
_COUNTS = {
    "committed_updates": ("Updates that group commits stored.", []),
    "delivered_updates": ("Those updates, once for each reader on this node.", []),
    "failed_commits": ("Group commits that failed and were held for another try.", []),
    "log_lines": ("Lines written to the log.", ["level"]),
}
# Each is the same on every node.
_SITE = {
    "jobs_running": (
        "Jobs that workers hold.",
        """SELECT (SELECT count(*) FROM pgqueuer WHERE status = 'picked')
        + (SELECT count(*) FROM chats WHERE job < 0 AND held_until > now())""",
    ),
    "jobs_waiting": (
        "Jobs that are due and that no worker has taken.",
        "SELECT count(*) FROM pgqueuer WHERE status = 'queued' AND execute_after <= now()",
    ),
    "job_wait_seconds": ("How long the oldest of them has waited.", health.JOB_WAIT),
    "database_bytes": ("The size of the database.", "SELECT pg_database_size(current_database())"),
    "last_backup_timestamp_seconds": (
        "When `plait backup` last finished, or 0.",
        "SELECT coalesce(extract(epoch FROM backed_up), 0) FROM installation",
    ),
}
_SITE_QUERY = "SELECT " + ", ".join(f"({query})::float" for _, query in _SITE.values())


def timed(app: ASGIApp) -> ASGIApp:
    """Labels are the route's pattern, never the address, which may hold a secret and has no bound."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        began = time.monotonic()

        async def note(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A request that no route takes has any method that its sender made up.
                route = scope.get("path_template", "") if "route_handler" in scope else ""
                labels = (str(scope.get("method")) if route else "", route, str(message["status"]))
                tallies.timings["http_request", *labels].add(time.monotonic() - began)
            await send(message)

        await app(scope, receive, note)

    return serve


class _Scrape(Collector):
    def __init__(self, node: Node, door: Door | None, site: list[float]) -> None:
        self._node, self._door, self._site = node, door, site

    def collect(self) -> Iterator[Metric]:
        engine = self._node.engine
        about = GaugeMetricFamily("plait_info", "The version.", labels=["version"])
        about.add_metric([version("plait")], 1)
        yield about
        for name, meaning, value in [
            ("sockets", "Open WebSockets.", len(self._door.sockets) if self._door else 0),
            ("open_documents", "Documents with a reader or writer on this node.", len(engine.hub.rooms)),
            ("unsaved_bytes", "Edits that wait for a commit.", engine.committer.held_bytes),
            ("bus_up", "Whether the node hears other nodes.", engine.bus.is_listening),
            ("database_up", "Whether PostgreSQL answered this scrape.", bool(self._site)),
            ("database_connections", "The pool's connections.", engine.pool.get_size()),
            ("database_idle_connections", "Those not in use.", engine.pool.get_idle_size()),
            *((name, _SITE[name][0], value) for name, value in zip(_SITE, self._site, strict=False)),
        ]:
            yield GaugeMetricFamily(f"plait_{name}", meaning, value)
        for name, (meaning, labels) in _COUNTS.items():
            counter = CounterMetricFamily(f"plait_{name}", meaning, labels=labels)
            if not labels:
                tallies.counts.setdefault((name,), 0)
            for (named, *values), number in list(tallies.counts.items()):
                if named == name:
                    counter.add_metric(values, number)
            yield counter
        bounds = [*map(str, tallies.BOUNDS), "+Inf"]
        for name, (meaning, labels) in _TIMINGS.items():
            histogram = HistogramMetricFamily(f"plait_{name}_seconds", meaning, labels=labels)
            for (named, *values), timings in tallies.timings.items():
                if named == name:
                    buckets = list(zip(bounds, accumulate(timings.counts), strict=True))
                    histogram.add_metric(values, buckets, timings.seconds)
            yield histogram


async def run(node: Node, door: Door | None) -> None:
    async def scrape(_: web.Request) -> web.Response:
        site: list[float] = []
        with suppress(*UNAVAILABLE):
            async with asyncio.timeout(health.PATIENCE_SECONDS):
                site = list(await node.engine.pool.fetchrow(_SITE_QUERY) or ())
        registry = CollectorRegistry()
        registry.register(_Scrape(node, door, site))
        ProcessCollector(registry=registry)
        return web.Response(
            body=generate_latest(registry), headers={"content-type": CONTENT_TYPE_PLAIN_0_0_4}
        )

    async def ready(_: web.Request) -> web.Response:
        try:
            await health.require_ready(node)
        except Refusal as refusal:
            return web.Response(status=503, text=refusal.message)
        return web.Response(text="ok")

    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    app = web.Application()
    app.add_routes([web.get("/metrics", scrape), web.get("/healthz", ready), web.get("/livez", alive)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    host, port = node.config.metrics_host, node.config.metrics_port
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise SetupError(
                f"Cannot serve metrics on {host}:{port}: {error.strerror}. Give each process its own "
                "PLAIT_METRICS_PORT."
            ) from None
        while True:
            due = time.monotonic() + _LAG_SECONDS
            await asyncio.sleep(_LAG_SECONDS)
            tallies.timings["loop_lag",].add(max(0, time.monotonic() - due))
    finally:
        await runner.cleanup()
