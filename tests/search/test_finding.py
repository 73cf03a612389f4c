from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from tests.support.account import Refused
from tests.support.samples import pdf, public, zipped
from tests.support.scripted_model import Hold
from tests.support.searching import filled_chat, filler, found, holding, ids, search
from tests.support.typists import Typist
from tests.support.waiting import until


def marked(hit):
    units = hit["snippet"].encode("utf-16-le")
    return [units[2 * start : 2 * end].decode("utf-16-le") for start, end in hit["marks"]]


async def test_typos_prefixes_case_and_endings_find_the_place_deep_inside_each_kind_of_thing(owner):
    texts = [f"Message {number}" for number in range(210)]
    texts[103] = f"{filler(600)}😀 The Lighthouse keeper купил зелёную ёлку."
    chat, messages = await filled_chat(owner, texts, title="Harbour matters")
    canvas = await owner.new_file("notes.md", f"{filler(1000)}Пришёл бухгалтер with the Reconciliation.\n")
    document = await owner.upload_file("a.pdf", pdf(*["Nothing"] * 40, "The Thermostat warranty", "Nothing"))
    await found(owner, "thermostat", document)
    await found(owner, "reconciliation", canvas)
    await found(owner, "lighthouse", messages[103])

    for query, word, thing in [
        *((q, "Lighthouse", messages[103]) for q in ("LIGHTHOUSE", "lighth", "lihgthouse", "ligthouze")),
        *((q, "ёлку", messages[103]) for q in ("елку", "ЁЛКА", "ёлками", "зеленая елка")),
        *((q, "Reconciliation", canvas) for q in ("reconcil", "reconsiliation", "reconsil")),
        *((q, "Пришёл", canvas) for q in ("пришел", "ПРИШ")),
        ("бугалтер", "бухгалтер", canvas),
        *((q, "Thermostat", document) for q in ("THERMO", "termostat", "warranty thermostat")),
    ]:
        (hit,) = (await search(owner, query))["hits"]
        assert (hit["id"], marked(hit).count(word)) == (thing, 1), query

    (hit,) = await found(owner, "keeper", messages[103])
    assert (hit["kind"], hit["chat"], hit["page"], hit["title"]) == ("message", chat, 1, "Harbour matters")
    (hit,) = await found(owner, "бухгалтер", canvas)
    assert (hit["kind"], hit["title"], hit["line"]) == ("file", "notes.md", 1001)
    (hit,) = await found(owner, "warranty", document)
    reading = (await owner.call("GET", f"/api/files/{document}/text"))["markdown"]
    assert hit["page"] == 41 and "warranty" in reading.split("\n")[hit["line"] - 1]
    assert await ids(owner, "page") == []
    # A long text is one hit, however often it matches.
    assert set(await ids(owner, "record")) == {messages[103], canvas}


async def test_public_documents_are_found_by_what_they_say(owner):
    docx = await owner.upload_file("a.docx", public("test.docx"))
    await found(owner, "314b0a30-5b04-470b-b9f7-eed2c2bec74a", docx)


async def test_a_table_is_found_by_its_cells(owner):
    source, table = await owner.new_file("a.csv", "item,count\nbolt,1\ngrommet,2\n"), str(uuid4())
    await owner.command("table.import", file_id=source, table_id=table, path="Stock")
    assert (await found(owner, "gromet", table, source))[0]["line"] == 3


async def test_hits_are_ranked_filtered_and_limited(owner, editor, project):
    texts = ["The winter garden", "A garden in winter", "Winter gardem", *["Garden"] * 30]
    _, (phrase, apart, typo, *_) = await filled_chat(owner, texts, project)
    chat, (theirs,) = await filled_chat(editor, ["Our winter garden"], project, title="Winter garden plans")
    file = await owner.new_file("winter garden.md")
    await found(owner, "winter garden", phrase, apart, typo, chat, theirs, file)
    assert await ids(owner, "winter garden") == [file, chat, theirs, phrase, apart, typo]

    assert await ids(owner, "winter", kind="chat") == [chat]
    assert await ids(owner, "winter", project=owner.project) == [file]
    assert set(await ids(owner, "winter", author="me")) == {phrase, typo}
    assert await ids(owner, "winter", author="agent") == [apart]
    now = datetime.now(UTC)
    assert len(await ids(owner, "winter", since=(now - timedelta(days=1)).isoformat())) == 6
    assert await ids(owner, "winter", since=now.isoformat()) == []
    first, whole = await search(owner, "garden"), await search(owner, "garden", limit=36)
    assert (len(first["hits"]), first["more"], len(whole["hits"]), whole["more"]) == (20, True, 36, False)
    for wrong in ({"q": "x" * 501}, {"q": "x", "kind": "draft"}, {"q": "x", "limit": 0}):
        with pytest.raises(Refused, match="400"):
            await search(owner, **wrong)


async def test_an_old_phrase_comes_first_among_any_number_of_newer_texts_with_its_words(owner):
    _, (old,) = await filled_chat(
        owner, [r"A **Brass** [lantern](https://a.example/wick) of $\frac{1}{2}$ kg"]
    )
    code = await owner.new_file("a.py", "# brass ** 2\nwick = lantern\n")
    await found(owner, "wick", old, code)
    _, newer = await filled_chat(owner, ["A lantern of brass"] * 110)
    await found(owner, "lantern brass", old, code, *newer, limit=200)
    hit = (await search(owner, "brass lantern"))["hits"][0]
    assert (hit["id"], hit["snippet"], marked(hit)) == (
        old,
        "A Brass lantern of 1/2 kg",
        ["Brass", "lantern"],
    )
    assert old not in await ids(owner, "brass lantern", author="agent")
    in_address, in_code = await found(owner, "wick", old, code)
    assert (marked(in_address), in_code["snippet"]) == (["wick"], "# brass ** 2 wick = lantern")


async def test_edits_renames_and_new_versions_replace_what_was_indexed(workspace, owner, chat):
    file = await owner.new_file("old name.md", f"{filler(1000)}Quince.")
    archive = await owner.upload_file("a.zip", zipped({"a.txt": "Medlar"}))
    unreadable = await owner.upload_file("damaged.pdf", b"junk")
    await found(owner, "medlar", archive)
    await found(owner, "damaged", unreadable)
    await found(owner, "quince", file)
    sections = "SELECT id FROM passages WHERE thing = $1 AND kind = 'file' AND line > 0"
    before = set(await workspace.sql(sections, file))

    await (await Typist.open(owner, file)).type("Entry 0 of", " damson\n\n\n")
    await found(owner, "damson", file)
    assert len(before - set(await workspace.sql(sections, file))) == 1 < len(before)
    assert (await found(owner, "quince", file))[0]["line"] == 1004

    await owner.command(
        "file.replace", file_id=archive, upload_id=await owner.upload(zipped({"a.txt": "Sloe"}))
    )
    await owner.command("file.rename", file_id=file, path="fresh title.md")
    await owner.command("chat.rename", chat_id=chat, title="Orchard")
    assert (await owner.request("PUT", f"/api/files/{file}/content", data=b"Bare")).ok
    for query, things in [("sloe", [archive]), ("fresh", [file]), ("orchard", [chat]), ("bare", [file])]:
        await found(owner, query, *things)
    for query in ("medlar", "old name", "quince"):
        assert await ids(owner, query) == []


async def test_an_answer_is_indexed_once_when_it_ends_and_messages_beside_it_at_once(
    workspace, owner, project, model
):
    chat = await owner.new_chat(project)
    model.reply("Marmalade " * 50, hold := Hold(), "needs oranges.")
    question = await owner.say(chat, "What about\0 preserves?")
    answer = (await owner.last(chat, lambda answer: answer["text"].count("Marmalade") == 50))["id"]
    aside = await owner.say(chat, "Chutney too", aside=True)
    await found(owner, "chutney", aside)
    await found(owner, "preserves", question, kind="message")
    assert not await workspace.sql("SELECT FROM passages WHERE thing = $1", answer)
    hold.release()
    await found(owner, "marmalade oranges", answer)


async def test_a_backlog_is_admitted_to(workspace, owner):
    async def says(indexing):
        return (await search(owner, "anything"))["indexing"] == indexing

    await found(owner, "anything")
    async with holding(workspace, "LOCK readings"):
        await owner.upload_file("a.zip", zipped({"a.txt": "Slow"}))
        await until(lambda: says(True))
    await until(lambda: says(False))
