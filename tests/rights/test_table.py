"""Crosses every row of the table with every role, an outsider, the site's administrator and a signed-out visitor."""

import re
from types import SimpleNamespace
from uuid import uuid4

import pytest

from plait import commands, rights
from plait.accounts import tokens
from plait.app import create_app
from plait_sync.client_ids import fresh_client_id
from plait_sync.frames import SIGNED_OUT, Closed, Saved
from plait_sync.problems import not_found
from tests.gate.peers import PycrdtPeer
from tests.rights import table
from tests.rights.scene import Scene
from tests.sync.line import Line, dial

ROLES = ["viewer", "editor", "admin", "owner"]
SIGNED_IN = ["outsider", "administrator", *ROLES]
LET_THROUGH = {
    table.ANYONE: ["visitor", *SIGNED_IN],
    table.PERSON: SIGNED_IN,
    table.ADMINISTRATOR: ["administrator"],
    table.OVERSEER: ["administrator", "admin", "owner"],
    table.NOBODY: [],
    **{role: ROLES[rank:] for rank, role in enumerate(ROLES)},
}


@pytest.fixture(scope="module")
async def team(shared_workspace):
    people = {who: await shared_workspace.account(who, admin=who == "administrator") for who in SIGNED_IN}
    project = await people["owner"].new_project(**{role: people[role] for role in ROLES[:-1]})
    return SimpleNamespace(people=people, project=project, guest=await shared_workspace.account("guest"))


def test_every_command_has_a_row():
    assert {row.request for row in table.COMMANDS} == {
        kind.__struct_config__.tag for kind in commands.HANDLERS
    }


@pytest.mark.filterwarnings("ignore::litestar.exceptions.LitestarDeprecationWarning")
def test_every_route_has_a_row():
    def shape(request):
        return re.sub(r"\{.*?\}", "{}", request.partition("?")[0])

    served = {
        shape(f"{method} {route.path}")
        for route in create_app(None).routes
        for method in route.methods - {"OPTIONS"}
        if not route.path.startswith("/api/schema")  # Litestar's own pages about the API
    }
    assert {shape(row.request) for row in table.ROUTES} == served


def test_every_kind_of_document_has_a_row():
    assert {row.id.partition(":")[0] for row in table.DOCUMENTS} == rights.DOCUMENT_KINDS


async def ask(workspace, team, who, row, **options):
    actor, headers = team.people.get(who), {}
    request, body = await Scene(team, actor, **options).fill([row.request, row.body])
    if row in table.COMMANDS:
        request, body = "POST /api/commands", {"id": str(uuid4()), "type": request, **body}
    if actor:
        # A token for this request alone, since some requests end theirs.
        issued = await tokens.issue((await workspace.engine()).pool, actor.id, "session")
        headers["authorization"] = f"Bearer {issued.token}"
    method, path = request.split()
    async with workspace.http.request(method, workspace.url + path, json=body, headers=headers) as response:
        return response.status, await response.text(errors="replace")


def refusal_for(who, row):
    if who == "visitor" and not row.request.startswith("GET /boards"):
        return 401
    if row.need == table.ADMINISTRATOR or who in ROLES:
        return 403
    return 404


@pytest.mark.parametrize("row", table.COMMANDS + table.ROUTES, ids=lambda row: f"{row.request} {row.need}")
async def test_a_request_is_let_through_for_those_in_its_row_alone(workspace, team, row):
    for who in LET_THROUGH[table.ANYONE]:
        status, text = await ask(workspace, team, who, row)
        if who not in LET_THROUGH[row.need]:
            assert status == refusal_for(who, row), (who, text)
            if who == "outsider":
                assert (status, text) == await ask(workspace, team, who, row, missing=True)
        elif "The web app is not built" not in text:
            assert status == row.then if row.then else status < 300, (who, text)
            assert not_found().message not in text, who


@pytest.mark.parametrize("row", table.DOCUMENTS, ids=lambda row: row.id)
async def test_a_document_is_read_and_written_by_those_in_its_row_alone(team, workspace, row):
    for who, actor in team.people.items():
        doc, line = await Scene(team, actor).fill(row.id), await Line.open(actor)
        answer = await line.subscribe(doc)
        if who in LET_THROUGH[row.read]:
            assert answer.writable == (who in LET_THROUGH[row.write]), who
        else:
            assert answer == Closed(doc, not_found().problem), who
        outcome = await line.edit(doc, PycrdtPeer(fresh_client_id()).splice(0, 0, "x"))
        assert isinstance(outcome, Saved) == (who in LET_THROUGH[row.write]), who


async def test_a_visitor_gets_no_document(workspace):
    line = Line(await dial(workspace, workspace.sync_url))
    assert (await line.close_code(), line.received) == (SIGNED_OUT, [])


@pytest.mark.parametrize(
    ("type", "fields"),
    [
        ("project.create", {"project_id": "{project}", "name": "Mine"}),
        ("chat.create", {"chat_id": "{chat}"}),
        ("file.create", {"file_id": "{file}", "path": "mine.md"}),
        ("file.upload", {"file_id": "{file}", "path": "mine.md", "upload_id": "{upload}"}),
        ("board.publish", {"board_id": "{board}", "name": "Mine"}),
    ],
)
async def test_creating_under_a_hidden_id_gets_the_refusal_for_what_is_missing(workspace, team, type, fields):
    outsider = team.people["outsider"]
    fields = {"project_id": outsider.project} | await Scene(team, outsider).fill(fields)
    if type == "board.publish":
        fields["file_ids"] = [await outsider.new_file()]
    response = await outsider.request(
        "POST", "/api/commands", json={"id": str(uuid4()), "type": type, **fields}
    )
    assert (response.status, (await response.json())["message"]) == (404, not_found().message)
