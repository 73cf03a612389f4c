"""What a newly connected device finds in the indexes."""

from plait_sync.client import Client
from tests.support.account import records


async def fetched(account, doc, name):
    async with Client(account.workspace.sync_url, account.token) as client:
        return records(await client.open(doc), name)


async def listing(account, project, chat):
    return (await fetched(account, f"project:{project}", "chats"))[chat]


async def inbox(account):
    """Oldest first."""
    entries = await fetched(account, f"person:{account.id}", "inbox")
    return sorted(entries.values(), key=lambda entry: entry["at"])


async def kinds(account):
    return [entry["kind"] for entry in await inbox(account)]


async def is_open(account, entry):
    chat = await listing(account, entry["project"], entry["chat"])
    return (chat["state"], chat["card"]) == ("waiting", entry["card"])
