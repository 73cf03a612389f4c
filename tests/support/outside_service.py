"""A service outside Plait, on loopback, that counts what is done to it."""

from aiohttp import web

from tests.support.scripted_model import Hold


class OutsideService:
    @classmethod
    async def start(cls):
        service = cls()
        service.reset()
        app = web.Application()
        app.router.add_post("/", service._handle)
        service._runner = web.AppRunner(app, handler_cancellation=True, access_log=None, shutdown_timeout=0.1)
        await service._runner.setup()
        await web.TCPSite(service._runner, "127.0.0.1", 0).start()
        service.url = f"http://127.0.0.1:{service._runner.addresses[0][1]}/"
        return service

    async def close(self):
        await self._runner.cleanup()

    def reset(self):
        self.effects = []
        self._replies = []

    def reply(self, *steps):
        """Queues text and holds for one request."""
        self._replies.append(steps)

    async def _handle(self, request):
        body = await request.json()
        if body["item"] == "unknown item":
            return web.Response(status=404, text="No such item.")
        self.effects.append(body)
        response = web.StreamResponse()
        await response.prepare(request)
        for step in self._replies.pop(0) if self._replies else [f"Handled {body['item']}."]:
            await (step.pause() if isinstance(step, Hold) else response.write(step.encode()))
        return response
