"""Someone at a browser, as far as HTTP shows it: cookies, an origin and perhaps a proxy's note of their address."""

import aiohttp

from tests.support.account import Account, Refused

PASSWORD = "a long enough password"


class Visitor:
    def __init__(self, workspace, *, address=None, url=None, user_agent="A browser"):
        self.workspace, self.url = workspace, url or workspace.url
        headers = {"origin": self.url, "user-agent": user_agent} | (
            {"x-forwarded-for": address} if address else {}
        )
        self.http = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True), headers=headers)
        workspace.cleanup.push_async_callback(self.http.close)

    async def call(self, method, path, body=None):
        async with self.http.request(method, self.url + path, json=body) as response:
            if not response.ok:
                raise Refused(response.status, await response.json())
            return await response.json() if response.status != 204 else None

    async def account(self):
        session = await self.call("GET", "/api/session")
        token = next(cookie.value for cookie in self.http.cookie_jar if cookie.key == "plait_session")
        return Account(
            self.workspace, **session["person"], password=PASSWORD, token=token, project=session["project"]
        )

    async def sign_in(self, name, password):
        await self.call("POST", "/api/session", {"name": name, "password": password})
        return await self.account()

    async def register(self, token, name):
        await self.call(
            "POST", "/api/invitations/register", {"token": token, "name": name, "password": PASSWORD}
        )
        return await self.account()


async def invite(maker, project=None, role=None, **fields):
    return (await maker.call("POST", "/api/invitations", {"project_id": project, "role": role, **fields}))[
        "token"
    ]


async def status_of(request):
    try:
        await request
    except Refused as refused:
        return refused.status
    return 200
