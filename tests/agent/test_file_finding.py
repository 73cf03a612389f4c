from tests.support.samples import pdf, zipped
from tests.support.scripted_model import Hold, ToolCall
from tests.support.transcript import cards
from tests.support.typists import Typist


async def test_files_are_listed_with_kinds_and_sizes(owner, project, call):
    await owner.new_file("notes/a.md", "x" * 2048, project)
    await owner.upload_file("notes/b.pdf", b"%PDF", project)
    await owner.new_file("Chats/Other/.scratch/c.md", "", project)
    listing = "/notes/a.md (text, 2.0 KB)\n/notes/b.pdf (pdf, 4 bytes)"
    assert (await call("list_files", path="notes"))["result"] == listing
    assert (await call("list_files"))["result"] == f"/Chats/\n/Chats/Other/\n/notes/\n{listing}"


async def test_a_long_list_comes_in_parts(owner, project, call):
    for top in range(5):
        await owner.new_file(f"{top}/" * 31 + "a.md", "", project)
    *first, note = (await call("list_files"))["result"].splitlines()
    assert note == "(160 entries in all; go on with offset 151.)"
    assert len({*first, *(await call("list_files", offset=151))["result"].splitlines()}) == 160


async def test_only_the_projects_live_files_are_within_reach(owner, project, call):
    await owner.new_file("private.md", "Secret.")
    await owner.command("file.delete", file_id=await owner.new_file("trashed.md", "Secret.", project))
    assert ".md" not in (await call("list_files"))["result"]
    assert (await call("list_files", trash=True))["result"].startswith("/trashed.md")
    assert (await call("search_files", query="secret"))["result"] == "Nothing matches."
    for path in ("private.md", "trashed.md", "../private.md"):
        assert (await call("read_file", path=path))["status"] == "failed"


async def test_a_long_file_is_read_in_parts_that_add_up(owner, project, call):
    text = "".join(f"Line {number} {'word ' * 10}\n" for number in range(600))
    await owner.new_file("long.md", text, project)
    parts, offset = [], "1"
    while offset:
        result = (await call("read_file", path="long.md", offset=int(offset)))["result"]
        heading, _, body = result.partition(":\n")
        parts.append(body)
        offset = heading.partition("go on with offset ")[2]
    assert len(parts) > 1 and "".join(parts) == text


async def test_a_document_is_read_by_page(owner, project, call):
    await owner.upload_file("a.pdf", pdf("Apples", "Pears"), project)
    heading, _, body = (await call("read_file", path="a.pdf", page=2))["result"].partition(":\n")
    assert "page 2 of 2" in heading and body == "## Page 2\n\nPears"
    assert "its last is 2" in (await call("read_file", path="a.pdf", page=3))["result"]


async def test_a_web_page_is_read_as_its_source_or_as_what_it_says(owner, project, call):
    await owner.new_file("a.html", "<h1>Tea</h1>", project)
    assert (await call("read_file", path="a.html"))["result"].endswith(":\n<h1>Tea</h1>")
    assert (await call("read_file", path="a.html", rendered=True))["result"].endswith(":\n# Tea")


async def test_a_text_too_large_to_edit_is_still_read(owner, project, call):
    await owner.upload_file("big.csv", b"a,b\r\n" * 1_000_000 + b"last,row", project)
    assert (await call("read_file", path="big.csv", offset=1_000_001))["result"].endswith(":\nlast,row")


async def test_an_unreadable_file_fails_with_the_cause(owner, project, call):
    await owner.upload_file("a.pdf", pdf("Secret", locked=True), project)
    card = await call("read_file", path="a.pdf")
    assert card["status"] == "failed" and "encrypted" in card["result"]


async def test_search_finds_typing_documents_and_names_and_says_what_it_could_not_read(owner, project, call):
    text = await owner.new_file("a.md", "One.\r\nTwo.", project)
    await (await Typist.open(owner, text)).type("Two.", " Чай (green).")
    archive = await owner.upload_file("b.zip", zipped({"b.txt": "ЧАЙ (black)"}), project)
    named = await owner.new_file("чай (old).md", "", project)
    await owner.upload_file("c.pdf", b"junk", project)
    assert (await call("search_files", query="чай ("))["result"].splitlines() == [
        f"[a.md](file:{text})",
        "  2: Two. Чай (green).",
        f"[чай (old).md](file:{named})",
        f"[b.zip](file:{archive})",
        "  3: ЧАЙ (black)",
        "(Unreadable, so not searched: /c.pdf.)",
    ]


async def test_search_stops_at_its_limit_and_says_so(owner, project, call):
    for number in range(7):
        await owner.new_file(f"{number}.md", "tea\n" * 100, project)
    result = (await call("search_files", query="tea"))["result"]
    assert result.count("tea") == 50 and "Stopped with 2 files to go" in result


async def test_a_read_that_is_killed_starts_over(workspace, owner, project, chat, model):
    await owner.upload_file("a.zip", zipped({"a.txt": "Inside"}), project)
    model.reply(hold := Hold(), ToolCall("read_file", {"path": "a.zip"}))
    workspace.arm("tool.after_intent")
    await owner.say(chat, "Go")
    hold.release()
    await workspace.sprung("tool.after_intent")
    await workspace.exited()
    await workspace.start()
    (card,) = cards((await owner.settled(chat))[-1])
    assert card["status"] == "done" and card["result"].endswith("Inside")
