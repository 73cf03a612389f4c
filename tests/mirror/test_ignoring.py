"""`.gitignore` and `.env` files."""


async def test_ignored_files_are_neither_sent_nor_overwritten(pair):
    rules = "\ufeff*.key\r\n!\r\nbuild/\r\n!.env\r\n"
    theirs = {".gitignore": rules, ".env": "theirs", "a.key": "theirs", "build/b.md": "theirs"}
    await pair.add(theirs)
    secret = dict.fromkeys([".env", "in/.ENV.local", "a.key", "in/b.key", "build/a.md", "in/own.md"], "mine")
    shared = {"in/.gitignore": "/own.md\n!public.key", "in/public.key": "public", "own.md": "shared"}
    await pair.begin(secret | shared)
    assert await pair.remote() == {path: text.encode() for path, text in (theirs | shared).items()}
    local = secret | shared | {".gitignore": rules}
    assert pair.local() == {path: text.encode() for path, text in local.items()}


async def test_no_change_in_the_project_lets_an_ignored_file_out(pair):
    secrets = dict.fromkeys(["a.key", "in/b.pem", "old/private/c.md"], "secret")
    await pair.begin({".gitignore": "*.key\n*.pem\n/old/private\n", "in/k": "k", "old/k": "k"} | secrets)
    for change in (
        lambda: pair.move("old", "new"),
        lambda: pair.add({"in/.gitignore": "!b.pem"}),
        lambda: pair.do("file.delete", ".gitignore"),
    ):
        await change()
        await pair.sync()
        assert b"secret" not in (await pair.remote()).values()
    assert pair.has_said("a.key: not sent", ".plait/withheld")
    pair.write({".plait/withheld": (pair.folder / ".plait/withheld").read_text().replace("a.key\n", "")})
    await pair.sync()
    assert [path for path, data in (await pair.remote()).items() if data == b"secret"] == ["a.key"]


async def test_file_that_becomes_ignored_stays_on_both_sides(pair):
    await pair.begin({"a.md": "a", "out/b.md": "b", "old/c.md": "c", "old/d.md": "d"})
    pair.write({".gitignore": "a.md\nout\nnew/c.md", "a.md": "mine"})
    pair.rename("old", "new")
    await pair.put("out/b.md", "theirs")
    await pair.sync()
    remote, local = await pair.remote(), pair.local()
    assert [remote[path] for path in ("a.md", "out/b.md", "new/c.md")] == [b"a", b"theirs", b"c"]
    assert [local[path] for path in ("a.md", "out/b.md", "new/c.md")] == [b"mine", b"b", b"c"]
