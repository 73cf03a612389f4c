"""The server's HTTP interface, with every failure as a Refusal."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from plait_sync.problems import Problem, Refusal

if TYPE_CHECKING:
    import httpx2


class Api:
    def __init__(self, url: str, token: str = "") -> None:
        self._url, self.token = url, token

    @cached_property
    def _http(self) -> "httpx2.AsyncClient":
        import httpx2

        return httpx2.AsyncClient(base_url=f"{self._url}/api/", timeout=60)

    async def aclose(self) -> None:
        if "_http" in vars(self):
            await self._http.aclose()

    @asynccontextmanager
    async def stream(self, method: str, path: str, **options: Any) -> AsyncIterator["httpx2.Response"]:
        import httpx2

        headers = options.pop("headers", {}) | (
            {"authorization": f"Bearer {self.token}"} if self.token else {}
        )
        try:
            async with self._http.stream(method, path, headers=headers, **options) as response:
                if not response.is_success:
                    raise self._refusal(response.status_code, await response.aread())
                yield response
        except httpx2.RequestError as error:
            why = str(error).rstrip(".") or "no answer"
            raise Refusal("unavailable", f"{self._url} cannot be reached: {why}.", retry=True) from None

    async def request(self, method: str, path: str, **options: Any) -> "httpx2.Response":
        async with self.stream(method, path, **options) as response:
            await response.aread()
            return response

    def _refusal(self, status: int, body: bytes) -> Refusal:
        try:
            problem = msgspec.json.decode(body, type=Problem)
        except msgspec.DecodeError:
            message = f"{self._url} answered with status {status}, and not as Plait does. Check the address."
            return Refusal("unavailable", message, retry=status >= 500)
        return Refusal(problem.code, problem.message, problem.retry)
