import os
import socket
import sys

import psutil
import pytest

from plait.documents import confinement, formats
from tests.support.waiting import until


async def run(body, max_bytes=1000, **paths):
    """`timeit` is a standard module that runs the code in its arguments."""
    code = ["import os, socket", "from plait.documents.confinement import serve", "def work(data):"]
    code += [*(f"    {line}" for line in body.splitlines()), "serve(work)"]
    return await confinement.run("timeit", b"in", "-n1", *code, max_bytes=max_bytes, **paths)


async def test_a_child_gets_its_input_and_none_of_the_servers_environment(monkeypatch):
    monkeypatch.setenv("PLAIT_SECRET_KEY", "secret")
    assert await run("print('noise')\nreturn data + os.getenvb(b'PLAIT_SECRET_KEY', b' only')") == b"in only"


async def test_a_child_sees_no_data_but_what_it_is_given(namespaces, tmp_path):
    key, given, scratch = tmp_path / "secret.key", tmp_path / "given", tmp_path / "scratch"
    key.write_text("secret")
    given.write_text("given")
    scratch.mkdir()
    body = f"""
open('{scratch}/made', 'w').write(open('{given}').read())
try: open('{given}', 'w')
except OSError: return repr([os.path.exists(path) for path in ('{key}', '{__file__}', '/proc/{os.getpid()}')]).encode()
"""
    assert await run(body, reads=[given], writes=[scratch]) == b"[False, False, False]"
    assert (scratch / "made").read_text() == "given"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process's memory")
async def test_memory_is_limited():
    assert await run("try: bytes(2**31)\nexcept MemoryError: return b'refused'") == b"refused"


async def test_output_is_limited():
    assert await run("return bytes(1000)") == bytes(1000)
    assert await run("return bytes(10**7)") == b""


async def test_a_child_that_runs_out_of_time_is_ended(monkeypatch):
    monkeypatch.setattr(formats, "SECONDS", 0.5)
    before = set(psutil.Process().children())
    with pytest.raises(TimeoutError):
        await run("while True: pass")
    await until(lambda: set(psutil.Process().children()) <= before)


async def test_a_child_cannot_connect():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        reach = f"try: socket.socket().connect({listener.getsockname()})\nexcept PermissionError: return b'refused'"
        assert await run(reach) == b"refused"
