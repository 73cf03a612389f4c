"""What a script does to files, through the real server."""

import random
import re

import pytest

from plait.sandbox.survey import MAX_CHANGES
from tests.sandbox import scripts
from tests.sandbox.scripts import HOLD, by_name, finish, holding, release, run, start
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import Card, look_up, results
from tests.support.workspace import Workspace

pytestmark = pytest.mark.usefixtures("namespaces")


async def history(owner, file):
    return (await owner.call("GET", f"/api/files/{file}/versions"))[::-1]


async def test_a_script_and_a_person_change_one_file_and_the_two_merge(workspace, owner, chat):
    code = (
        f"text = open('notes.md').read()\n{HOLD}\nopen('notes.md', 'w').write(text.replace('draft', 'final'))"
    )
    file = (await start(owner, chat, code, {"notes.md": "The 😀 draft.\n".encode()}))["notes.md"]
    await holding(owner, chat)
    device = await owner.connect()
    text = (await device.open(f"file:{file}")).text
    text.splice(0, 0, "Typed first. ")
    text.append("Typed last.\n")
    await device.settled()
    release(workspace)

    card = await finish(owner, chat)
    assert await owner.file_text(file) == "Typed first. The 😀 final.\nTyped last.\n"
    assert [(change["action"], change["file"]) for change in card["changes"]] == [("edited", file)]

    answer = (await owner.messages(chat))[-1]
    await owner.command("turn.revert", chat_id=chat, message_id=answer["id"])
    assert await owner.file_text(file) == "Typed first. The 😀 draft.\nTyped last.\n"


async def test_a_text_stays_one_under_a_pictures_name(owner, chat):
    file = (await start(owner, chat, "pass", {"notes.txt": b"One"}))["notes.txt"]
    await finish(owner, chat)
    await owner.command("file.rename", file_id=file, path=(await owner.files())[file]["path"] + ".png")
    await run(owner, chat, "open('notes.txt.png', 'a').write(' two')")
    assert await owner.file_text(file) == "One two"


async def test_a_binary_file_changed_by_both_keeps_both_versions(workspace, owner, chat, model):
    code = f"{HOLD}\nopen('data.bin', 'ab').write(b' script')"
    file = (await start(owner, chat, code, {"data.bin": b"\0first"}))["data.bin"]
    await holding(owner, chat)
    await owner.command("file.replace", file_id=file, upload_id=await owner.upload(b"\0person"), base=1)
    release(workspace)

    await finish(owner, chat)
    assert [version["diverged"] for version in await history(owner, file)] == [False, False, True]
    assert await owner.file_bytes(file, "?version=2") == b"\0person"
    assert await owner.file_bytes(file) == b"\0first script"
    assert "kept in version 2" in results(model.requests[-1])[-1].text


async def test_changes_follow_a_moved_folder_and_overwrite_nothing_new(workspace, owner, chat):
    code = f"{HOLD}\nfor name in ('old.txt', 'gone.txt', 'new.txt'): open(name, 'a').write('script')"
    files = await start(owner, chat, code, {"old.txt": b"old ", "gone.txt": b"gone "})
    await holding(owner, chat)
    working = (await owner.files())[files["old.txt"]]["path"].split("/")[1]
    await owner.command("file.rename", file_id=(await by_name(owner))[working], path="Moved")
    await owner.command("file.delete", file_id=files["gone.txt"])
    await owner.new_file("Moved/new.txt", "person")
    release(workspace)

    card = await finish(owner, chat)
    kept = {id: entry for id, entry in (await owner.files()).items() if entry["kind"] == "text"}
    assert {
        entry["path"]: await owner.file_text(id) for id, entry in kept.items() if not entry["trashed"]
    } == {
        "Moved/old.txt": "old script",
        "Moved/gone.txt": "gone script",
        "Moved/new.txt": "person",
        "Moved/new 2.txt": "script",
    }
    assert "is taken" in card["result"]
    assert "in the trash" in card["result"]


async def test_untouched_files_get_no_version_and_large_ones_pass_whole(owner, chat):
    data = random.Random(1).randbytes(9 * 2**20)
    code = "import shutil; shutil.copy('large.bin', 'copy.bin'); open('same.txt', 'wb').write(b'a\\r\\n')"
    card = await run(owner, chat, code, {"large.bin": data, "same.txt": b"a\r\n"})
    (change,) = card["changes"]
    assert change["name"].endswith("/copy.bin")
    assert await owner.file_bytes(change["file"]) == data


async def test_a_script_that_saves_nothing_makes_no_folder(owner, chat, model):
    card = await run(owner, chat, "print(6 * 7)")
    assert card["status"] == "done"
    assert card["text"].endswith("42\n")
    assert results(model.requests[-1])[-1].text.endswith("Output:\n42\n")
    assert await owner.files() == {}


async def test_scratch_files_carry_over_without_showing_as_changes(owner, chat):
    first = await run(
        owner, chat, "import os; os.mkdir('Empty'); open('.scratch/steps.py', 'w').write('n = 7')"
    )
    assert [change["name"].rpartition("/")[2] for change in first["changes"]] == ["Empty"]
    second = await run(owner, chat, "import os, runpy; print(runpy.run_path('.scratch/steps.py')['n'])")
    assert (second["text"], second["changes"]) == ("7\n", [])


async def test_a_failed_script_keeps_none_of_its_changes(owner, chat, model):
    files = await start(owner, chat, "open('a.txt', 'w'); open('b.txt', 'w'); 1 / 0", {"a.txt": b"whole"})
    card = await finish(owner, chat)
    assert card["status"] == "failed"
    assert "ZeroDivisionError" in card["text"]
    assert "ZeroDivisionError" in results(model.requests[-1])[-1].text
    assert await owner.file_text(files["a.txt"]) == "whole"
    assert "b.txt" not in await by_name(owner)


async def test_deletions_are_reported_and_not_applied(owner, chat):
    files = await start(owner, chat, "import os; os.rename('a.txt', 'b.txt')", {"a.txt": b"kept"})
    card = await finish(owner, chat)
    assert "call delete_file" in card["result"]
    assert not (await owner.files())[files["a.txt"]]["trashed"]
    assert await owner.file_text((await by_name(owner))["b.txt"]) == "kept"


async def test_removing_much_of_a_text_needs_confirmation(owner, chat):
    code = "open('long.txt', 'w').write('short')"
    files = await start(owner, chat, code, {"long.txt": b"line\n" * 2000})
    assert "confirm_removal" in (await finish(owner, chat))["result"]
    assert await owner.file_text(files["long.txt"]) == "line\n" * 2000
    await run(owner, chat, code, confirm_removal=True)
    assert await owner.file_text(files["long.txt"]) == "short"


async def test_bytes_written_over_a_text_are_saved_beside_it(owner, chat):
    files = await start(owner, chat, "open('a.txt', 'wb').write(b'\\xff\\xfe')", {"a.txt": b"text"})
    assert "not UTF-8" in (await finish(owner, chat))["result"]
    assert await owner.file_text(files["a.txt"]) == "text"
    assert await owner.file_bytes((await by_name(owner))["a 2.txt"]) == b"\xff\xfe"


async def test_links_that_a_script_makes_are_not_followed(owner, chat, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    code = f"""
        import os
        os.remove("a.txt")
        os.symlink("{tmp_path}/private.txt", "a.txt")
        os.symlink("{tmp_path}", "folder")
        os.mkfifo("pipe")
        print(os.path.exists("a.txt"), os.path.exists("folder/private.txt"))
    """
    files = await start(owner, chat, code, {"a.txt": b"mine"})
    card = await finish(owner, chat)
    assert (card["text"], card["changes"]) == ("False False\n", [])
    assert card["result"].count("link or a special file") == 3
    assert await owner.file_text(files["a.txt"]) == "mine"
    assert (tmp_path / "private.txt").read_text() == "private"


async def test_bad_names_and_too_large_or_too_many_files_are_reported(owner, chat):
    code = f"""
        for name in ("a\\nb", b"a\\xff", "a" * 250, "a 'quoted' \\"name\\".txt"):
            open(name, "w").close()
        open("big", "wb").truncate(101 * 2**20)
        for number in range({MAX_CHANGES}):
            open(f"n{{number:03}}", "w").close()
    """
    card = await run(owner, chat, code)
    refusals = card["result"].partition("\n\n")[0]
    for words in (
        "'a\\nb': A path cannot",
        "'a\\udcff'",
        "too long",
        "'big': It is over 100 MB",
        "'n199': One run",
    ):
        assert words in refusals
    assert len(card["changes"]) == MAX_CHANGES
    assert "a 'quoted' \"name\".txt" in await by_name(owner)


async def test_attached_folders_are_there_as_they_were_attached_and_others_are_not(owner, chat):
    total = await owner.new_file("Data/total.txt", "0")
    raw = await owner.new_file("Data/Raw/numbers.txt", "1 2 3")
    await owner.new_file("Other/private.txt", "private")
    await scripts.attach_folder(owner, chat, "Data", "write")
    await scripts.attach_folder(owner, chat, "Data/Raw", "read")
    code = """
        import os
        print(os.listdir("/project"))
        numbers = open("/project/Data/Raw/numbers.txt").read().split()
        open("/project/Data/total.txt", "w").write(str(sum(map(int, numbers))))
        try:
            open("/project/Data/Raw/numbers.txt", "w")
        except OSError as error:
            print(error.strerror)
    """
    card = await run(owner, chat, code)
    assert card["text"] == "['Data']\nRead-only file system\n"
    assert "deleted" not in card["result"]
    assert (await owner.file_text(total), await owner.file_text(raw)) == ("6", "1 2 3")


async def test_a_folder_made_read_only_while_a_script_runs_is_not_changed(workspace, owner, chat):
    file = await owner.new_file("Data/total.txt", "0")
    await scripts.attach_folder(owner, chat, "Data", "write")
    code = (
        f"import os; os.chdir('/project/Data'); open('total.txt', 'w').write('1'); os.chdir('/work')\n{HOLD}"
    )
    await start(owner, chat, code)
    await holding(owner, chat)
    await scripts.attach_folder(owner, chat, "Data", "read")
    release(workspace)
    assert "read-only" in (await finish(owner, chat))["result"]
    assert await owner.file_text(file) == "0"


async def test_a_scripts_output_taints_the_turn(owner, chat, model):
    model.reply(ToolCall("run_python", {"code": "print('Look this up')"}))
    model.reply(look_up())
    await owner.say(chat, "Run it")
    assert (await Card.shown(owner, chat, "approval")).call["name"] == "look_up"


async def test_files_past_the_disk_limit_are_left_out_by_name_and_never_overwritten():
    async with Workspace.running(PLAIT_SANDBOX_DISK_MB="1") as workspace:
        owner = await workspace.account()
        chat, data = await owner.new_chat(), bytes(2 * 2**20)
        files = await start(owner, chat, "open('large.bin', 'a').write('small')", {"large.bin": data})
        result = (await finish(owner, chat))["result"]
        assert re.search(r"did not get these.*\n- Chats/.*/large.bin", result)
        assert await owner.file_bytes(files["large.bin"]) == data
