"""Tools that act outside Plait, on the scripted service, and one that fails halfway. The launcher registers them."""

import os
from uuid import uuid4

import aiohttp

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Outcome, Outside, ToolError, tool
from plait.files import tree


class Order(Arguments):
    item: str


class SignedOrder(Order):
    token: str


async def call_service(arguments, outside):
    body = {"item": arguments.item, "key": outside.key, **outside.secrets}
    async with (
        aiohttp.ClientSession() as http,
        http.post(os.environ["PLAIT_TEST_OUTSIDE"], json=body) as response,
    ):
        if response.status != 200:
            raise ToolError(await response.text())
        lines = []
        async for chunk in response.content.iter_any():
            lines.append(chunk.decode())
            outside.output(lines[-1])
        return Outcome("".join(lines))


@tool("outside")
async def place_order(arguments: Order, outside: Outside) -> Outcome:
    """Place an order."""
    return await call_service(arguments, outside)


@tool("outside", secrets=lambda arguments: [arguments.token])
async def place_signed_order(arguments: SignedOrder, outside: Outside) -> Outcome:
    """Place an order with a token from the vault."""
    if arguments.item in ("error", "fault"):
        raise (ToolError if arguments.item == "error" else KeyError)(outside.secrets[arguments.token])
    return await call_service(arguments, outside)


@tool("repeatable", sends_data=True)
async def look_up(arguments: Order, outside: Outside) -> Outcome:
    """Look an item up."""
    return await call_service(arguments, outside)


@tool("repeatable", seconds=0.3)
async def look_up_quickly(arguments: Order, outside: Outside) -> Outcome:
    """Look an item up, with little patience."""
    return await call_service(arguments, outside)


@tool("changes")
async def create_then_fail(arguments: Order, work: Work) -> Outcome:
    """Create a file, then fail."""
    await tree.create(work.chat.tx, work.chat.head.project, uuid4(), arguments.item)
    raise FileNotFoundError if arguments.item == "fault" else ToolError("It went wrong.")
