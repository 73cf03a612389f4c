"""Lets the native shell's pages, which have an origin of their own, call the API with a token.

Credentials are never allowed, so a browser shows those pages nothing that a cookie fetched.
"""

from litestar.types import ASGIApp, Message, Receive, Scope, Send


def allowing(origin: str, app: ASGIApp) -> ASGIApp:
    asking = (b"origin", origin.encode())
    allowed = [
        (b"access-control-allow-origin", origin.encode()),
        (b"access-control-expose-headers", b"*"),
        (b"vary", b"origin"),
    ]
    preflight = [
        *allowed,
        (b"access-control-allow-methods", b"GET, POST, PUT, PATCH, DELETE"),
        (b"access-control-allow-headers", b"authorization, content-type, if-match, range"),
        (b"access-control-max-age", b"7200"),
    ]

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_allowed(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *allowed]
            await send(message)

        if asking not in scope["headers"]:
            await app(scope, receive, send)
        elif scope.get("method") == "OPTIONS":
            await send({"type": "http.response.start", "status": 204, "headers": preflight})
            await send({"type": "http.response.body", "body": b"", "more_body": False})
        else:
            await app(scope, receive, send_allowed)

    return answer
