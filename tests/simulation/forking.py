"""Starts `plait` as a fork of a process that has imported it. Importing is most of what a start costs."""

import multiprocessing
import os
import runpy
import subprocess
import sys

_context = multiprocessing.get_context("forkserver")
# Each fork runs the imports of the test runner's script too.
_context.set_forkserver_preload(
    ["pytest", "plait.cli", "plait.serve", "plait.operating.metrics", "plait_sync.valkey_bus"]
)


def _run(arguments, env, log):
    with log.open("a") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["plait", *arguments]
    runpy.run_module("tests.support.launcher", run_name="__main__")


class Fork:
    """As much of `subprocess.Popen` as a workspace uses."""

    def __init__(self, arguments, env, log):
        self._process = process = _context.Process(target=_run, args=([*map(str, arguments)], env, log))
        process.start()
        self.pid, self.terminate, self.kill = process.pid, process.terminate, process.kill

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, seconds):
        self._process.join(seconds)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("plait", seconds)

    def send_signal(self, number):
        os.kill(self.pid, number)
