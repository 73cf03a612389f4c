"""Calls Meilisearch through its official client, which blocks and is slow to import, and so stays in threads."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar
from urllib.request import getproxies

if TYPE_CHECKING:
    from meilisearch import Client
    from meilisearch.models.task import TaskInfo

T = TypeVar("T")

SEARCH_SECONDS = 3
_OTHER_SECONDS = 10
# Threads of its own, so that a Meilisearch that hangs holds up nothing else.
_THREADS = ThreadPoolExecutor(4, "meilisearch")


class MeiliError(Exception):
    """Meilisearch is out of reach, or has refused. The message gives the cause."""


class Missing(MeiliError):
    """There is no such index or document."""


class Meili(NamedTuple):
    url: str
    key: str

    async def call(self, request: Callable[["Client"], T], seconds: int = _OTHER_SECONDS) -> T:
        _keep_loopback_from_proxies()
        try:
            async with asyncio.timeout(2 * seconds):
                return await asyncio.get_running_loop().run_in_executor(
                    _THREADS, self._call, request, seconds
                )
        except TimeoutError:
            raise MeiliError("Meilisearch does not answer in time.") from None

    def _call(self, request: Callable[["Client"], T], seconds: int) -> T:
        from meilisearch import Client, errors

        try:
            # A client changes its own headers with each request, so threads cannot share one.
            return request(Client(self.url.rstrip("/"), self.key, timeout=seconds))
        except errors.MeilisearchApiError as error:
            if error.status_code in (401, 403):
                raise MeiliError("Meilisearch does not accept the key.") from None
            kind = Missing if error.code in ("index_not_found", "document_not_found") else MeiliError
            raise kind(f"Meilisearch refused ({error.status_code}): {error.message[:300]}") from None
        except ValueError:
            raise MeiliError("What answers at Meilisearch's address is not Meilisearch.") from None
        except (errors.MeilisearchError, OSError):
            raise MeiliError("Meilisearch does not answer.") from None

    async def change(self, request: Callable[["Client"], "TaskInfo"]) -> None:
        """Returns once the change can be searched."""
        task, pause = (await self.call(request)).task_uid, 0.01
        while True:
            await asyncio.sleep(pause := min(0.1, 1.5 * pause))
            state = await self.call(lambda client: client.get_task(task))
            if state.status == "succeeded":
                return
            if state.status not in ("enqueued", "processing"):
                raise MeiliError(f"Meilisearch could not index: {state.error and state.error['message']}")


@cache
def _keep_loopback_from_proxies() -> None:
    """A proxy cannot reach this machine, and must not see the key. The client takes this from the environment alone."""
    proxies = getproxies()
    if (exempt := proxies.pop("no", "")) != "*" and proxies:
        os.environ["no_proxy"] = ",".join(filter(None, [exempt, "127.0.0.1", "localhost"]))
