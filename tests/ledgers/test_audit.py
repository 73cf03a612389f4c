from uuid import uuid4

import pytest

from tests.support.account import Refused
from tests.support.tool_cards import Card, approve, order


async def logged(account, query=""):
    entries = (await account.call("GET", f"/api/audit{query}"))["entries"]
    return [(entry["actor"], entry["action"], entry["subject"]) for entry in reversed(entries)]


async def test_acts_in_a_project_are_logged_in_order(admin, owner, editor, project, chat, model, limit):
    for who, decision in [(editor, "allow"), (editor, "deny"), (owner, "always")]:
        model.reply(order(decision))
        await owner.say(chat, "Order")
        await approve(who, chat, decision)
        await owner.settled(chat)
    await owner.command("project.ask_again", project_id=project, tool="place_order")
    board, file = str(uuid4()), await owner.new_file(project=project)
    await editor.command("board.publish", board_id=board, project_id=project, name="Report", file_ids=[file])
    await owner.command("board.revoke", board_id=board)
    made = await owner.call("POST", "/api/invitations", {"project_id": project, "role": "viewer"})
    await owner.call("DELETE", f"/api/invitations/{made['invitation']['id']}")
    await owner.call("PUT", "/api/secrets", {"name": "shop", "value": "long enough", "project": project})
    await owner.call("DELETE", f"/api/secrets/SHOP?project={project}")
    await limit("project", cost=5)
    await admin.call("PUT", f"/api/projects/{project}/agent", {"on": False})
    await owner.command("member.set", project_id=project, user=editor.name, role=None)
    assert await logged(owner, f"?project={project}") == [
        (owner.name, "member.set", editor.name),
        (editor.name, "tool.allowed", "place_order"),
        (editor.name, "tool.denied", "place_order"),
        (owner.name, "tool.always_allowed", "place_order"),
        (owner.name, "tool.ask_again", "place_order"),
        (editor.name, "board.published", "Report"),
        (owner.name, "board.revoked", "Report"),
        (owner.name, "invitation.created", ""),
        (owner.name, "invitation.revoked", ""),
        (owner.name, "secret.stored", "SHOP"),
        (owner.name, "secret.deleted", "SHOP"),
        (admin.name, "limit.set", "Shared"),
        (admin.name, "agent.off", ""),
        (owner.name, "member.removed", editor.name),
    ]


async def test_changes_to_the_site_are_logged(admin, editor, model):
    path = f"/api/providers/{uuid4()}"
    await admin.call("PUT", path, {"name": "Spare", "kind": "openai", "url": model.openai_url, "models": []})
    await admin.call("DELETE", path)
    await admin.call("PATCH", f"/api/admin/people/{editor.id}", {"admin": True})
    assert (await logged(admin))[-3:] == [
        (admin.name, "provider.saved", "Spare"),
        (admin.name, "provider.removed", "Spare"),
        (admin.name, "administrator.granted", editor.name),
    ]


async def test_act_that_is_rolled_back_leaves_no_entry(owner, project, chat, model):
    model.reply(order())
    await owner.say(chat, "Order")
    card = await Card.shown(owner, chat, "approval")
    with pytest.raises(Refused, match="404"):
        await owner.command(**card.decision() | {"parts": [*card.parts, 99]})
    assert [action for _, action, _ in await logged(owner, f"?project={project}")] == ["member.set"]


async def test_pages_hold_each_entry_once(workspace, owner, project):
    await workspace.sql(
        """INSERT INTO audit (actor_name, action, subject, detail, project)
        SELECT '', 'secret.stored', n::text, '', $1 FROM generate_series(1, 99) n""",
        project,
    )
    first = await owner.call("GET", f"/api/audit?project={project}")
    second = await owner.call("GET", f"/api/audit?project={project}&before={first['before']}")
    subjects = [entry["subject"] for entry in first["entries"] + second["entries"]]
    assert (subjects[:-1], second["before"]) == ([str(n) for n in range(99, 0, -1)], None)
