"""Finds the project and the chat that a person means."""

from typing import NamedTuple

from plait.projects.shape import ChatEntry, Membership, Project
from plait_sync.client import Client
from plait_sync.problems import Refusal
from plait_sync.records import Records


class Listed(NamedTuple):
    id: str
    name: str
    membership: Membership


async def reach(client: Client, url: str) -> str:
    """Returns the person's id. Only a connection that has worked once is waited for."""
    await client.until(lambda: client.person or client.trouble)
    if client.person is None:
        raise client.ended or Refusal("unavailable", f"{url} cannot be reached: {client.trouble}.")
    return client.person.id


async def _memberships(client: Client, person: str) -> dict[str, Membership]:
    return Records[Membership]((await client.open(f"person:{person}")).doc, "projects", Membership).all()


async def projects(client: Client, person: str) -> list[Listed]:
    memberships, listed = await _memberships(client, person), []
    client.follow(dict.fromkeys(f"project:{id}" for id in memberships))
    for id, membership in memberships.items():
        about = Records[Project]((await client.open(f"project:{id}")).doc, "project", Project)["project"]
        listed.append(Listed(id, about.name, membership))
    return sorted(listed, key=lambda project: (not project.membership.private, project.name.casefold()))


async def project(client: Client, person: str, wanted: str | None) -> str:
    """By its id or name. With neither, the person's private project."""
    for id, membership in (await _memberships(client, person)).items():
        if id == wanted.lower() if wanted else membership.private:
            return id
    named = [p.id for p in await projects(client, person) if p.name.casefold() == (wanted or "").casefold()]
    if len(named) != 1:
        how_many = "Several projects are" if named else "No project of yours is"
        raise Refusal(
            "not_found", f"{how_many} called {wanted!r}. `plait projects` lists them with their ids."
        )
    return named[0]


async def latest_chat(client: Client, project: str) -> str:
    chats = Records[ChatEntry]((await client.open(f"project:{project}")).doc, "chats", ChatEntry).all()
    if not (open_chats := [id for id in chats if not (chats[id].archived or chats[id].parent)]):
        raise Refusal("not_found", "This project has no chat to continue.")
    return max(open_chats, key=lambda id: chats[id].updated)
