import re

import pytest

from tests.support.samples import pdf
from tests.support.scripted_model import ToolCall
from tests.support.searching import filled_chat, filler, found
from tests.support.transcript import cards
from tests.support.waiting import until

SUBJECTS = {
    "leave.md": "Staff accrue twenty-five days of paid vacation each year.",
    "cars.md": "Company vehicles must be refuelled and parked in the garage overnight.",
    "kitchen.md": "Bake the loaf for forty minutes, until its crust turns golden.",
    "servers.md": "Database snapshots are copied to another site every night.",
    "money.md": "Invoices are settled within thirty days by bank transfer.",
    "garden.md": "Prune roses in early spring and water them weekly.",
}
QUESTIONS = {
    "How much holiday do employees get?": "leave.md",
    "making bread": "kitchen.md",
    "backup policy": "servers.md",
    "Where should I leave the automobile?": "cars.md",
}


@pytest.fixture
async def ask(owner, project, model):
    """Has the agent search, and gives each call's result."""
    chat = await owner.new_chat(project)
    await owner.command("chat.rename", chat_id=chat, title="Asking")

    async def ask(*queries, **arguments):
        model.reply(*(ToolCall("search_project", {"query": query, **arguments}) for query in queries))
        # Whether the indexer has reached this very question is a matter of timing.
        behind = "\n\n(Some things are still being indexed.)"
        return [card["result"].removesuffix(behind) for card in cards(await owner.ask(chat, "Look it up"))]

    return ask


async def embedded(workspace, *files):
    async def all_done():
        query = """SELECT FROM passages WHERE thing = ANY($1) AND kind = 'meaning'
            GROUP BY thing HAVING bool_and(embedded)"""
        return len(await workspace.sql(query, files)) == len(files)

    await until(all_done)


async def test_passages_come_with_links_to_their_line_page_or_message(owner, project, ask, model):
    notes = await owner.new_file("a/notes.md", f"{filler(400)}The boiler warranty ends in March.", project)
    manual = await owner.upload_file("manual.pdf", pdf("Cover", "Bleed the radiator yearly"), project)
    chat, (_, answer) = await filled_chat(
        owner, ["Who?", "The plumber is due on Friday."], project, "Repairs"
    )
    for word, thing in [("boiler", notes), ("radiator", manual), ("plumber", answer)]:
        await found(owner, word, thing)

    in_text, in_document = await ask("the boyler's warranty in March", "radiator")
    assert re.search(rf"\[a/notes.md, line 401\]\(file:{notes}#line=401\)\n….*ends in March\.", in_text)
    assert in_document.startswith(f"[manual.pdf, page 2](file:{manual}#line=7&page=2)")
    assert "manual.pdf" not in (await ask("radiator", path="a"))[0]
    assert await ask("plumber", among="chats") == [
        f"[Repairs](/p/{project}/c/{chat}?message=0.{answer}), from you\nThe plumber is due on Friday."
    ]
    assert "search_project first" in str(model.requests[-1].body)


async def test_questions_find_files_by_meaning_and_the_requests_are_charged(
    workspace, embeddings, owner, project, ask
):
    files = [await owner.new_file(name, text, project) for name, text in SUBJECTS.items()]
    refused = await owner.new_file("odd.md", embeddings.refused_word, project)
    await embedded(workspace, *files, refused)
    await found(owner, embeddings.refused_word, refused)
    for result, name in zip(await ask(*QUESTIONS), QUESTIONS.values(), strict=True):
        assert result.startswith(f"[{name}"), result
    (result,) = await ask("making bread")
    assert result.split("\n\n")[0].endswith(f"(close in meaning)\n{SUBJECTS['kitchen.md']}")

    charges = await workspace.sql(
        "SELECT * FROM charges WHERE project = $1 AND purpose = 'embedding'", project
    )
    assert len(charges) > len(QUESTIONS) and {str(charge["person"]) for charge in charges} == {owner.id}
    assert all(
        charge["cost"] * 10**6 == 2 * charge["input"] and not charge["estimated"] for charge in charges
    )

    embeddings.is_down = True
    try:
        (result,) = await ask("invoices")
        late = await owner.new_file("late.md", "Written during an outage.", project)
        await until(lambda: workspace.sql("SELECT FROM search_state WHERE meaning_problem <> ''"))
    finally:
        embeddings.is_down = False
    assert result.startswith("[money.md") and "by words only" in result
    await embedded(workspace, late)


async def test_the_embedding_model_gets_no_secret_and_nothing_from_a_project_that_may_not_ask(
    workspace, embeddings, owner, editor, project, ask
):
    admin, value = await workspace.account("admin", admin=True), "sk-" + "Qz7" * 500
    off, spent = await owner.new_project(), await owner.new_project()
    await admin.call("PUT", f"/api/projects/{off}/agent", {"on": False})
    await admin.call("PUT", "/api/limits", {"scope": "project", "subject": spent, "tokens": 0})
    await editor.call("PUT", "/api/secrets", {"name": "SHOP", "value": value})
    await owner.call("PUT", "/api/secrets", {"name": "MINE", "value": "swordfish-opens-doors"})
    held_back = [await owner.new_file("a.md", "Held back", where) for where in (off, spent)]
    await found(owner, "held back", *held_back)
    file = await owner.new_file("keys.env", f"MINE=swordfish-opens-doors\nSHOP={value}", project)
    await embedded(workspace, file)
    await found(owner, "swordfish", file)

    (result,) = await ask("swordfish")
    assert "swordfish" not in result and "(close in meaning)" in result
    sent = "\n".join(embeddings.texts)
    assert "SHOP=[secret SHOP]" in sent
    assert not any(text in sent for text in ("Qz7Qz7", "swordfish-opens", "Held back"))
