"""Gives a program a port on the loopback address, and waits until it answers there."""

import asyncio
import socket
from asyncio.subprocess import Process
from contextlib import closing
from http.client import HTTPConnection, HTTPException

HOST = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


async def until_healthy(server: Process, port: int) -> bool:
    """False if it ends first."""
    while server.returncode is None and not await asyncio.to_thread(_is_healthy, port):
        await asyncio.sleep(0.1)
    return server.returncode is None


def _is_healthy(port: int) -> bool:
    try:
        with closing(HTTPConnection(HOST, port, timeout=2)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
