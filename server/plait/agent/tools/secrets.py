"""How the agent asks for a secret, and how a call gets the ones that it names."""

from typing import Annotated

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools.tool import Arguments, Outcome, Tool, ToolError, tool
from plait.audit import log as audit
from plait.chats.shape import Question
from plait.node import Node
from plait.secrets import store
from plait.secrets.masking import Mask
from plait.secrets.store import Sealed, SecretName


class AskSecret(Arguments):
    name: SecretName
    reason: Annotated[str, Meta(max_length=500, description="What it is for, and where to find it.")]
    replace: Annotated[bool, Meta(description="Ask even if it is stored, because it did not work.")] = False


@tool("reads")
async def ask_secret(arguments: AskSecret, work: Work) -> Outcome:
    """Ask for a key or password through a protected form, which stores it in the vault. Never ask for one in the
    chat. You are not shown its value: give its name to a tool that takes a secret. In any text that you are
    shown, [secret NAME] stands where a value was hidden from you."""
    name = arguments.name.strip().upper()
    if not arguments.replace and name in await _within_reach(work):
        return Outcome(f"{name} is in the vault already.")
    return Outcome(questions=[Question(arguments.reason)], secret=name)


async def _within_reach(work: Work) -> dict[str, Sealed]:
    return await store.within_reach(work.chat.tx.sql, work.turn.person.id, work.chat.head.project)


async def named(work: Work, tool: Tool, arguments: Arguments) -> dict[str, Sealed]:
    """The secrets that a call names, under the names as it wrote them."""
    names = tool.secrets(arguments) if tool.secrets else ()
    stored = await _within_reach(work) if names else {}
    for name in names:
        if name.upper() not in stored:
            held = ", ".join(sorted(stored)) or "nothing"
            raise ToolError(f"{name} is not in the vault, which holds {held}. Ask for it with ask_secret.")
    return {name: stored[name.upper()] for name in names}


async def release(node: Node, work: Work, tool: Tool, arguments: Arguments) -> dict[str, str]:
    """The values, for a call that is about to run. Their use is audited, and so is that of its service's key."""
    chat, values = work.chat, {}
    for name, secret in (await named(work, tool, arguments)).items():
        value = node.vault.unseal(secret.value)
        if value is None:
            raise ToolError(f"{name} was stored under another server key. Ask for it again, with replace.")
        values[name] = value
    for name in [*map(str.upper, values), *filter(None, [tool.key_of])]:
        await audit.record(
            *(chat.tx.sql, work.turn.person, "secret.used", name, tool.name),
            project=chat.head.project,
            chat=chat.id,
        )
    return values


async def mask(node: Node, work: Work) -> Mask:
    return await store.mask(work.chat.tx.sql, node, work.turn.person.id, work.chat.head.project)
