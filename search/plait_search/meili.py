"""The few calls that Plait makes to Meilisearch."""

import asyncio
import importlib
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

if TYPE_CHECKING:
    from aiohttp import ClientSession

SEARCH_SECONDS = 3
_OTHER_SECONDS = 20


class MeiliError(Exception):
    """Meilisearch is out of reach, or has refused. The message gives the cause."""


class Missing(MeiliError):
    """There is no such index or document."""


class Connections:
    def __init__(self) -> None:
        self._session: ClientSession | None = None

    async def session(self) -> "ClientSession":
        if self._session is None:
            aiohttp = await asyncio.to_thread(importlib.import_module, "aiohttp")
            self._session = self._session or aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(keepalive_timeout=4)
            )
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()


class Meili(NamedTuple):
    connections: Connections
    url: str
    key: str

    async def call(self, method: str, path: str, body: object = None, seconds: float = _OTHER_SECONDS) -> Any:
        session = await self.connections.session()
        from aiohttp import ClientError

        headers = {"content-type": "application/json"}
        if self.key:
            headers["authorization"] = f"Bearer {self.key}"
        url, data = self.url.rstrip("/") + path, None if body is None else msgspec.json.encode(body)
        try:
            async with (
                asyncio.timeout(seconds),
                session.request(method, url, data=data, headers=headers, allow_redirects=False) as response,
            ):
                answer = msgspec.json.decode(await response.read(), type=dict)
        except (ClientError, OSError) as error:
            raise MeiliError(f"Meilisearch does not answer ({type(error).__name__}).") from None
        except ValueError:
            raise MeiliError("What answers at Meilisearch's address is not Meilisearch.") from None
        if response.status in (401, 403):
            raise MeiliError("Meilisearch does not accept the key.")
        if response.status >= 300:
            missing = answer.get("code") in ("index_not_found", "document_not_found")
            raise (Missing if missing else MeiliError)(f"Meilisearch refused: {answer.get('message')}")
        return answer

    async def change(self, method: str, path: str, body: object = None) -> None:
        """Returns once the change can be searched."""
        task, pause = (await self.call(method, path, body)).get("taskUid"), 0.005
        while (state := await self.call("GET", f"/tasks/{task}"))["status"] in ("enqueued", "processing"):
            await asyncio.sleep(pause := min(0.1, 1.5 * pause))
        if state["status"] != "succeeded":
            raise MeiliError(f"Meilisearch could not index: {state['error'] and state['error']['message']}")
