"""Writes the TypeScript twins of the Python types that devices send and receive."""

import json
from pathlib import Path
from typing import Any

from msgspec import inspect

from plait.accounts import administration, invitation_routes, invitations, oidc_routes, tokens
from plait.accounts import routes as accounts
from plait.audit.routes import AuditPage
from plait.blobs import uploads
from plait.boards import routes as boards
from plait.chats import shape as chats
from plait.crew.shape import Agent
from plait.devices import routes as devices
from plait.files import routes as files
from plait.files import versions
from plait.host import AnyCommand
from plait.inbox import shape as inbox
from plait.outside import routes as outside
from plait.projects import shape as projects
from plait.projects.deleting import DeletedProject
from plait.providers import routes as settings
from plait.providers import shape as providers
from plait.schedules.hooks import HookSecret
from plait.schedules.shape import Schedule
from plait.search.routes import Hits
from plait.secrets.store import Secret
from plait.skills.routes import SkillEntry
from plait.speech.dictation import Dictated, Speech
from plait.spending.reports import UsageReport
from plait.transfer.shape import ImportReport, MovePreview
from plait_sync import frames

ROOT = Path(__file__).parent.parent
HEADER = "// Generated from the Python types by `make types`. Do not edit.\n"
SCALARS: dict[type, str] = {
    inspect.StrType: "string",
    inspect.UUIDType: "string",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.NoneType: "null",
    inspect.BytesType: "Uint8Array",
}


class Module:
    def __init__(self) -> None:
        self.declarations: dict[str, str] = {}

    def add(self, *types: Any, sent: bool = False, **aliases: Any) -> "Module":
        """A device may leave out a field with a default in what it sends; what it receives is whole."""
        for type_ in types:
            self.spell(inspect.type_info(type_), sent)
        for name, type_ in aliases.items():
            self.declarations[name] = f"export type {name} = {self.spell(inspect.type_info(type_), sent)}\n"
        return self

    def spell(self, info: inspect.Type, sent: bool) -> str:
        match info:
            case inspect.Metadata():
                return self.spell(info.type, sent)
            case inspect.LiteralType():
                return " | ".join(json.dumps(value) for value in info.values)
            case inspect.UnionType():
                return " | ".join(self.spell(member, sent) for member in info.types)
            case inspect.ListType():
                return f"Array<{self.spell(info.item_type, sent)}>"
            case inspect.TupleType():
                return f"[{', '.join(self.spell(item, sent) for item in info.item_types)}]"
            case inspect.StructType():
                return self.declare(info, sent)
        return SCALARS[type(info)]

    def declare(self, info: inspect.StructType, sent: bool) -> str:
        name = info.cls.__name__
        if name not in self.declarations:
            lines = [f"  {info.tag_field}: {json.dumps(info.tag)}\n"] if info.tag else []
            for field in info.fields:
                mark = "?" if sent and not field.required else ""
                lines.append(f"  {field.encode_name}{mark}: {self.spell(field.type, sent)}\n")
            self.declarations[name] = f"export interface {name} {{\n{''.join(lines)}}}\n"
        return name

    def __str__(self) -> str:
        return "\n".join([HEADER, *self.declarations.values()])


def generated() -> dict[Path, str]:
    wire = Module().add(FromServer=frames.FromServer).add(FromDevice=frames.FromDevice, sent=True)
    api = Module().add(
        *(chats.Head, chats.Fork, chats.Message),
        *(projects.Project, projects.ChatEntry, projects.FileEntry, projects.Membership, projects.Marks),
        *(providers.Model, providers.Choices, providers.LocalStatus, providers.Retention),
        Part=chats.Part,
        Span=chats.Span,
        Effort=chats.Effort,
        Role=projects.Role,
    )
    api.add(versions.Version, files.TurnDifference, uploads.Upload)
    api.add(projects.Member, invitations.NewInvitation, invitation_routes.Offer, oidc_routes.SingleSignOn)
    api.add(tokens.SignedInDevice, accounts.WaysIn, administration.Standing, administration.SignInSettings)
    api.add(inbox.InboxEntry)
    api.add(ImportReport, MovePreview, DeletedProject, accounts.Visitor, administration.Waiting)
    api.add(Agent, CrewMode=chats.CrewMode)
    api.add(Schedule, HookSecret, SkillEntry)
    api.add(Hits, Dictated, Speech)
    api.add(outside.Services)
    api.add(devices.Pairing, devices.PairingState, devices.PairedApp, devices.PushState, devices.PushSettings)
    api.add(UsageReport, AuditPage, Secret)
    api.add(projects.BoardEntry, boards.BoardLink)
    api.add(tokens.Session, tokens.NewToken, tokens.Token, settings.ShownProvider, settings.ListedModels)
    api.add(settings.ProviderTest, settings.ProviderSettings, sent=True, Command=AnyCommand)
    return {
        ROOT / "sync/client/src/frames.generated.ts": f"{wire}\nexport const PROTOCOL = {frames.PROTOCOL}\n",
        ROOT / "web/src/api.generated.ts": str(api),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
