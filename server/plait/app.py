"""The HTTP application: its routes, and the one place where errors become responses."""

from functools import cache
from importlib.metadata import version
from typing import Any
from uuid import UUID

import msgspec
import structlog
from litestar import Litestar, Request, Response, Router, get, post
from litestar.di import Provide
from litestar.exceptions import HTTPException
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme

from plait.accounts import administration, browsers, invitation_routes, oidc_routes, origins
from plait.accounts import routes as accounts
from plait.accounts.tokens import Session
from plait.audit.routes import show_audit
from plait.blobs import uploads
from plait.boards import routes as boards
from plait.chats import routes as chats
from plait.crew.routes import list_tools
from plait.devices import routes as devices
from plait.documents import routes as documents
from plait.exports import routes as exports
from plait.files import routes as files
from plait.host import AnyCommand, Host
from plait.node import Node
from plait.operating import health
from plait.outside import routes as outside
from plait.projects.deleting import list_deleted
from plait.providers import routes as providers
from plait.schedules import routes as schedules
from plait.search.routes import search
from plait.secrets import routes as secrets
from plait.skills.routes import list_skills
from plait.speech import dictation
from plait.spending import routes as spending
from plait.static_files import web_app
from plait.tables import routes as tables
from plait.transfer import routes as transfer
from plait_sync.database import UNAVAILABLE
from plait_sync.problems import Code, Problem, Refusal, unavailable

MAX_BODY_BYTES = 4 * 2**20

_STATUS: dict[Code, int] = {
    "invalid": 400,
    "signed_out": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "too_large": 413,
    "too_fast": 429,
    "unavailable": 503,
}

logger = structlog.get_logger()


class Committed(msgspec.Struct):
    id: UUID


@post("/commands", status_code=200, summary="Run a command once, however often it is sent")
async def run_command(request: Request[Any, Any, Any], node: Node, session: Session) -> Committed:
    return Committed(await Host(node).execute(session.person, await request.body()))


@get("/openapi.json", include_in_schema=False)
async def openapi(request: Request[Any, Any, Any]) -> dict[str, Any]:
    return _described(request.app)


@cache
def _described(app: Litestar) -> dict[str, Any]:
    """Adds the bodies that routes read for themselves, and the shape of every error."""
    schema: dict[str, Any] = app.openapi_schema.to_schema()
    (command, problem), named = msgspec.json.schema_components(
        [AnyCommand, Problem], ref_template="#/components/schemas/{name}"
    )
    schema["components"]["schemas"] |= named
    paths = schema["paths"]
    paths["/api/commands"]["post"]["requestBody"] = {"content": {"application/json": {"schema": command}}}
    paths["/api/files/{id}/content"]["put"]["requestBody"] = {"content": {"application/octet-stream": {}}}
    paths["/api/hooks/{id}"]["post"]["requestBody"] = {"content": {"application/json": {}}}
    paths["/api/import"]["post"]["requestBody"] = {"content": {"application/octet-stream": {}}}
    for path in paths.values():
        for operation in path.values():
            operation["responses"].pop("400", None)
            operation["responses"]["default"] = {
                "description": "A refusal",
                "content": {"application/json": {"schema": problem}},
            }
    return schema


def _respond(request: Request[Any, Any, Any], error: Exception) -> Response[Problem]:
    if isinstance(error, UNAVAILABLE):
        error = unavailable()
    if isinstance(error, Refusal):
        return Response(error.problem, status_code=_STATUS[error.code], media_type="application/json")
    if isinstance(error, HTTPException) and error.status_code < 500:
        code: Code = next(
            (code for code, status in _STATUS.items() if status == error.status_code), "invalid"
        )
        details = [
            f"{item.get('key')}: {item['message']}" for item in error.extra or () if isinstance(item, dict)
        ]
        if code == "too_large":
            details = [
                f"The body is over the limit of {request.route_handler.resolve_request_max_body_size():,} bytes."
            ]
        problem, status = Problem(code, "; ".join(details) or error.detail, retry=False), error.status_code
    else:
        logger.error("A request failed", route=request.scope.get("path_template"), exc_info=error)
        problem, status = (
            Problem("unavailable", "The server hit a fault; its log has the details.", retry=False),
            500,
        )
    return Response(problem, status_code=status, media_type="application/json")


def create_app(node: Node) -> Litestar:
    async def check_host(request: Request[Any, Any, Any]) -> None:
        if not request.route_handler.opt.get("any_host"):
            origins.check_host(request.headers, node.config.url)

    async def this_node() -> Node:
        return node

    api = Router(
        "/api",
        route_handlers=[
            run_command,
            openapi,
            *accounts.ROUTES,
            *administration.ROUTES,
            *invitation_routes.ROUTES,
            *oidc_routes.ROUTES,
            boards.board_link,
            *chats.ROUTES,
            *devices.ROUTES,
            *exports.ROUTES,
            *files.ROUTES,
            *documents.ROUTES,
            *uploads.ROUTES,
            *outside.ROUTES,
            *providers.ROUTES,
            *secrets.ROUTES,
            *spending.ROUTES,
            *dictation.ROUTES,
            *transfer.ROUTES,
            *tables.ROUTES,
            search,
            show_audit,
            list_deleted,
            list_tools,
            list_skills,
            *schedules.ROUTES,
        ],
        response_headers={"cache-control": "no-store"},
    )
    return Litestar(
        [api, *health.ROUTES, boards.show_board, web_app],
        dependencies={"node": Provide(this_node), "session": Provide(browsers.signed_in)},
        before_request=check_host,
        exception_handlers={Exception: _respond},
        request_max_body_size=MAX_BODY_BYTES,
        response_headers={"x-content-type-options": "nosniff", "referrer-policy": "same-origin"},
        logging_config=None,
        openapi_config=OpenAPIConfig(
            title="Plait",
            version=version("plait"),
            path="/api/schema",
            render_plugins=[],
            security=[{"token": []}],
            components=Components(security_schemes={"token": SecurityScheme(type="http", scheme="bearer")}),
        ),
    )
