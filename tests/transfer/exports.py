"""Small exports, and the requests that bring chats in, take them out and move them."""

import io
import json

from tests.support.account import Refused, records

START = 1_700_000_000


def node(id, parent, role, text="", *, at=None, content=None, name=None, recipient="all", **metadata):
    message = {
        "id": id,
        "author": {"role": role, "name": name},
        "create_time": at and START + at,
        "content": content or {"content_type": "text", "parts": [text]},
        "metadata": metadata,
        "recipient": recipient,
    }
    return id, {"id": id, "parent": parent, "message": message}


def chatgpt(id, title, *nodes, current=None, updated=100):
    return {
        "title": title,
        "create_time": START,
        "update_time": START + updated,
        "mapping": {"root": {"id": "root", "message": None, "parent": None}, **dict(nodes)},
        "current_node": current or nodes[-1][0],
        "conversation_id": id,
    }


def exchange(id, *texts, title=None):
    """A ChatGPT conversation with no branches."""
    nodes = [
        node(f"m{n}", f"m{n - 1}" if n else "root", "assistant" if n % 2 else "user", text, at=n + 1)
        for n, text in enumerate(texts)
    ]
    return chatgpt(id, title or id, *nodes, updated=len(texts))


def encoded(*conversations):
    return json.dumps(conversations).encode()


async def imported(account, data):
    response = await account.request("POST", "/api/import", data=io.BytesIO(data))
    if not response.ok:
        raise Refused(response.status, await response.json())
    return await response.json()


async def preview(account, chat, project):
    return await account.call("GET", f"/api/chats/{chat}/move?to={project}")


async def move(account, chat, project, **options):
    """A generated title could otherwise arrive after the preview."""
    await account.command("chat.rename", chat_id=chat, title="Moving")
    seen = (await preview(account, chat, project))["seen"]
    await account.command("chat.move", chat_id=chat, project_id=project, seen=seen, **options)


async def exported(account, project):
    response = await account.request("GET", f"/api/projects/{project}/export")
    assert response.ok
    return response._body


async def index(account, name, project=None):
    return records(await (await account.connect()).open(f"project:{project or account.project}"), name)


async def chats_by_title(account, project=None):
    return {entry["title"]: id for id, entry in (await index(account, "chats", project)).items()}


async def branches(account, chat):
    """The texts along the way to each leaf, read from the pages as a device reads them."""
    client, messages = await account.connect(), {}
    for number in range(records(await client.open(f"chat:{chat}"), "head")["head"]["pages"]):
        page = await client.open(f"page:{chat}:{number}")
        parts = records(page, "parts")
        for id, message in records(page, "messages").items():
            own = [parts[f"{id}:{n}"] for n in range(message["parts"])]
            messages[id] = message | {"text": "".join(p["text"] for p in own if p["type"] == "text")}

    def way(id):
        parent = messages[id]["parent"]
        return [*(way(parent["id"]) if parent else []), messages[id]["text"]]

    parents = {message["parent"]["id"] for message in messages.values() if message["parent"]}
    return sorted(way(id) for id in messages.keys() - parents)
