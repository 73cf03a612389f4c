"""Who may send each command, call each route and open each kind of document. Anything new needs a row.

A row names the least standing that is let through: ANYONE, PERSON (anyone signed in), a role in the project, or
ADMINISTRATOR of the site. Words in braces are the things of `scene.py`. `then` is the status of a request that is let
through and stops for another reason, such as a tool card that is not there.
"""

from typing import NamedTuple

ANYONE, PERSON, ADMINISTRATOR, NOBODY = "anyone", "person", "administrator", "nobody"
VIEWER, EDITOR, ADMIN, OWNER = "viewer", "editor", "admin", "owner"
OVERSEER = "overseer"
"""The project's admins and owners, and the site's administrators."""


class Row(NamedTuple):
    request: str
    need: str
    body: dict | None = None
    then: int | None = None


class Document(NamedTuple):
    id: str
    read: str
    write: str = NOBODY


PROJECT, CHAT, FILE = {"project_id": "{project}"}, {"chat_id": "{chat}"}, {"file_id": "{file}"}
MESSAGE = CHAT | {"message_id": "{message}"}
CARD = {"message_id": "{message}", "part": 0}
BOARD = {"name": "Report", "audience": "project", "expires": None}
SECRET = {"name": "{secret}", "value": "a value for the table"}
SERVICE = {"kind": "mcp", "name": "Shop", "url": "not an address"}
NOWHERE = {"kind": "openai", "url": "not an address"}

AGENT = PROJECT | {"agent_id": "{agent}"}
SCHEDULE = {"schedule_id": "{schedule}"}
LATER = CHAT | {"prompt": "Later", "at": "2150-01-01T00:00Z"}

COMMANDS = [
    Row("agent.create", EDITOR, PROJECT | {"agent_id": "{new}", "settings": {"name": "{new}"}}),
    Row("agent.configure", EDITOR, AGENT | {"settings": {"name": "{new}"}}),
    Row("draft.add", EDITOR, PROJECT | {"text": "Spoken"}),
    Row("draft.add", EDITOR, PROJECT | {"for_chat": "{chat}", "text": "Spoken"}),
    Row("agent.archive", EDITOR, AGENT | {"archived": True}),
    Row("agent.new_chat", EDITOR, AGENT | {"chat_id": "{new}"}),
    Row("agent.share", EDITOR, AGENT | {"to_project_id": "{project}", "copy_id": "{new}"}, then=400),
    Row("chat.pin_agents", EDITOR, CHAT | {"agent_ids": []}),
    Row("task.start", EDITOR, CHAT | {"task_id": "{new}", "text": " "}, then=400),
    Row("goal.set", EDITOR, CHAT | {"text": " "}, then=400),
    Row("goal.steer", EDITOR, CHAT | {"action": "clear"}),
    Row("proposal.decide", EDITOR, MESSAGE | {"part": 0}, then=404),
    Row("schedule.create", EDITOR, LATER | {"schedule_id": "{new}"}),
    Row("schedule.configure", EDITOR, LATER | SCHEDULE),
    Row("schedule.pause", EDITOR, SCHEDULE | {"paused": True}),
    Row("schedule.run", EDITOR, SCHEDULE),
    Row("schedule.delete", EDITOR, SCHEDULE),
    Row("skill.add", EDITOR, PROJECT | {"upload_id": "{upload}"}, then=400),
    Row("skill.copy", EDITOR, PROJECT | {"file_id": "{new}", "name": "unknown"}, then=400),
    Row("skill.favour", PERSON, {"name": "report", "favourite": True}),
    Row("project.create", PERSON, {"project_id": "{new}", "name": "New"}),
    Row("project.rename", ADMIN, PROJECT | {"name": "Renamed"}),
    Row("project.delete", OWNER, PROJECT | {"name": "Not its name"}, then=400),
    Row("project.restore", PERSON, PROJECT, then=404),
    Row("project.ask_again", ADMIN, PROJECT | {"tool": "delete_file"}),
    Row("member.set", ADMIN, PROJECT | {"user": "{guest_name}", "role": "admin"}),
    Row("member.set", ADMIN, PROJECT | {"user": "{guest_name}", "role": None}),
    Row("member.set", OWNER, PROJECT | {"user": "{guest_name}", "role": "owner"}),
    Row("chat.create", EDITOR, PROJECT | {"chat_id": "{new}"}),
    Row("chat.rename", EDITOR, CHAT | {"title": "Renamed"}),
    Row("chat.archive", EDITOR, CHAT | {"archived": True}),
    Row("chat.configure", EDITOR, CHAT | {"model": None, "effort": None}),
    Row("chat.pin", VIEWER, CHAT | {"pinned": True}),
    Row("chat.read", VIEWER, CHAT | {"number": 1}),
    Row("chat.delete", EDITOR, CHAT),
    Row("chat.delete", ADMIN, {"chat_id": "{owners_chat}"}),
    Row("chat.switch", EDITOR, MESSAGE),
    Row("chat.move", ADMIN, CHAT | PROJECT | {"seen": ""}, then=400),
    Row("chat.attach_folder", EDITOR, CHAT | {"folder_id": "{folder}", "access": "read"}),
    Row("message.send", EDITOR, CHAT | {"text": "Hello", "aside": True}),
    Row("message.edit", EDITOR, MESSAGE | {"text": "Changed"}, then=409),
    Row("message.withdraw", EDITOR, MESSAGE, then=409),
    Row("answer.regenerate", EDITOR, MESSAGE | {"leaf": "{message}"}, then=400),
    Row("turn.stop", EDITOR, CHAT),
    Row("turn.continue", EDITOR, MESSAGE, then=409),
    Row("turn.revert", EDITOR, MESSAGE, then=404),
    Row("tool.cancel", EDITOR, MESSAGE | {"part": 0}, then=404),
    Row("tool.answer", EDITOR, MESSAGE | {"part": 0, "replies": []}, then=404),
    Row("tool.decide", EDITOR, MESSAGE | {"parts": [0], "decision": "allow"}, then=404),
    Row("tool.decide", ADMIN, MESSAGE | {"parts": [0], "decision": "always"}, then=404),
    Row("file.create", EDITOR, PROJECT | {"file_id": "{new}", "path": "{new}.md"}),
    Row("file.upload", EDITOR, PROJECT | {"file_id": "{new}", "path": "{new}.md", "upload_id": "{upload}"}),
    Row("file.create_many", EDITOR, PROJECT | {"files": [{"file_id": "{new}", "path": "{new}.md"}]}),
    Row("file.replace", EDITOR, FILE | {"upload_id": "{upload}"}),
    Row("file.rename", EDITOR, FILE | {"path": "{new}.md"}),
    Row("file.move", EDITOR, FILE | {"folder_id": "{folder}"}),
    Row("file.delete", EDITOR, FILE),
    Row("file.restore", EDITOR, FILE),
    Row("table.import", EDITOR, {"file_id": "{sheet}", "table_id": "{new}", "path": "{new}"}),
    Row("version.restore", EDITOR, FILE | {"number": 0}),
    Row("board.publish", EDITOR, PROJECT | BOARD | {"board_id": "{new}", "file_ids": ["{file}"]}),
    Row("board.configure", EDITOR, BOARD | {"board_id": "{board}"}),
    Row("board.revoke", EDITOR, {"board_id": "{board}"}),
    Row("inbox.read", PERSON, {"entries": ["{new}"]}),
    Row("inbox.remove", PERSON, {"entries": ["{new}"]}),
]

ROUTES = [
    Row("GET /", ANYONE),
    Row("GET /{new}", ANYONE),
    Row("GET /healthz", ANYONE),
    Row("GET /livez", ANYONE),
    Row("GET /api/openapi.json", ANYONE),
    Row("POST /api/commands", PERSON, {}, then=400),
    Row("GET /api/setup", ANYONE),
    Row("POST /api/setup", ANYONE, {"token": "{setup}", "name": "x", "password": "short"}, then=400),
    Row("GET /api/visitor", ANYONE),
    Row("GET /api/deleted-projects", PERSON),
    Row("GET /api/admin/waiting", ADMINISTRATOR),
    Row("POST /api/admin/waiting", ADMINISTRATOR, {"people": ["{guest}"]}),
    Row("GET /api/session", PERSON),
    Row("POST /api/session", ANYONE, {"name": "{guest_name}", "password": "{password}"}),
    Row("DELETE /api/session", PERSON),
    Row("GET /api/ways-in", PERSON),
    Row("PUT /api/password", PERSON, {"current": "{password}", "password": "short"}, then=400),
    Row("GET /api/devices", PERSON),
    Row("DELETE /api/devices/{new}", PERSON),
    Row("POST /api/pairings", PERSON),
    Row("GET /api/pairings/{new}", PERSON),
    Row("DELETE /api/pairings/{new}", PERSON),
    Row("POST /api/pairings/read", ANYONE, {"code": "x"}, then=404),
    Row("POST /api/pairings/browser", ANYONE, {"code": "x"}, then=404),
    Row("POST /api/pairings/app", ANYONE, {"code": "x"}, then=404),
    Row("GET /api/push", PERSON),
    Row("PUT /api/push", PERSON, {"target": {"service": "apns", "token": "0" * 64}, "wishes": {}}, then=409),
    Row("DELETE /api/push", PERSON),
    Row("POST /api/push/trial", PERSON, then=409),
    Row("POST /api/sync", PERSON, {}, then=400),
    Row("GET /api/tokens", PERSON),
    Row("POST /api/tokens", PERSON, {"name": "script"}),
    Row("DELETE /api/tokens/{new}", PERSON),
    Row("GET /api/colleagues", PERSON),
    Row("GET /api/oidc", ANYONE),
    Row("POST /api/oidc/begin", ANYONE, {}, then=409),
    Row("POST /api/oidc/begin", PERSON, {"link": True}, then=409),
    Row("POST /api/oidc/finish", ANYONE, {"code": "x", "state": "x"}, then=409),
    Row("DELETE /api/oidc/link", PERSON),
    Row("GET /api/invitations", ADMINISTRATOR),
    Row("GET /api/invitations?project={project}", ADMIN),
    Row("POST /api/invitations", ADMINISTRATOR, {}),
    Row("POST /api/invitations", ADMIN, PROJECT | {"role": "admin"}),
    Row("POST /api/invitations", OWNER, PROJECT | {"role": "owner"}),
    Row("DELETE /api/invitations/{invitation}", ADMIN),
    Row("POST /api/invitations/read", ANYONE, {"token": "x"}, then=404),
    Row("POST /api/invitations/accept", PERSON, {"token": "x"}, then=404),
    Row("POST /api/invitations/register", ANYONE, {"token": "x", "name": "x", "password": "x"}, then=404),
    Row("GET /api/admin/people", ADMINISTRATOR),
    Row("PATCH /api/admin/people/{guest}", ADMINISTRATOR, {"disabled": False}),
    Row("GET /api/admin/sign-in", ADMINISTRATOR),
    Row("PUT /api/admin/inviting", ADMINISTRATOR, {"anyone_invites": False}),
    Row("PUT /api/admin/oidc", ADMINISTRATOR, {"label": "x", "issuer": "x", "client_id": "x"}, then=400),
    Row("DELETE /api/admin/oidc", ADMINISTRATOR),
    Row("GET /api/providers", ADMINISTRATOR),
    Row("POST /api/providers/test", ADMINISTRATOR, NOWHERE, then=400),
    Row("PUT /api/providers/{new}", ADMINISTRATOR, NOWHERE | {"name": "x", "models": []}, then=400),
    Row("DELETE /api/providers/{new}", ADMINISTRATOR),
    Row("PUT /api/choices", ADMINISTRATOR, {"default": None, "fallback": None, "light": None}),
    Row("GET /api/services", ADMINISTRATOR),
    Row("GET /api/services?project={project}", EDITOR),
    Row("PUT /api/services/{new}", ADMINISTRATOR, SERVICE, then=400),
    Row("PUT /api/services/{new}", ADMIN, SERVICE | {"project": "{project}"}, then=400),
    Row("DELETE /api/services/{new}", ADMINISTRATOR, then=404),
    Row("DELETE /api/services/{new}?project={project}", ADMIN, then=404),
    Row("POST /api/services/{new}/refresh", ADMINISTRATOR, then=404),
    Row("POST /api/services/{new}/refresh?project={project}", ADMIN, then=404),
    Row("PUT /api/services/{new}/tool", ADMINISTRATOR, {"version": "x", "mode": "safe"}, then=404),
    Row("PUT /api/services/{new}/tool?project={project}", ADMIN, {"version": "x", "mode": "safe"}, then=404),
    Row("PUT /api/page-reading", ADMINISTRATOR, {"on": True}),
    Row("GET /api/search", PERSON),
    Row("GET /api/search?project={project}", VIEWER),
    Row("GET /api/usage", PERSON),
    Row("GET /api/usage?project={project}", OVERSEER),
    Row("GET /api/usage?site=true", ADMINISTRATOR),
    Row("GET /api/limits", ADMINISTRATOR),
    Row("PUT /api/limits", ADMINISTRATOR, {"scope": "project", "subject": "{project}"}),
    Row("PUT /api/projects/{project}/agent", ADMINISTRATOR, {"on": True}),
    Row("GET /api/audit", ADMINISTRATOR),
    Row("GET /api/audit?project={project}", OVERSEER),
    Row("GET /api/secrets", PERSON),
    Row("GET /api/secrets?project={project}", EDITOR),
    Row("PUT /api/secrets", PERSON, SECRET),
    Row("PUT /api/secrets", ADMIN, SECRET | {"project": "{project}"}),
    Row("DELETE /api/secrets/{secret}", PERSON),
    Row("DELETE /api/secrets/{secret}?project={project}", ADMIN),
    Row("POST /api/chats/{chat}/secret", EDITOR, CARD | {"value": "x"}, then=409),
    Row("GET /api/chats/{chat}/messages", VIEWER),
    Row("GET /api/chats/{chat}/export", VIEWER),
    Row("GET /api/chats/{chat}/move?to={project}", ADMIN, then=400),
    Row("GET /api/projects/{project}/export", VIEWER),
    Row("GET /api/import", PERSON),
    Row("POST /api/import", PERSON, []),
    Row("GET /api/projects/{project}/tools", VIEWER),
    Row("GET /api/projects/{project}/skills", VIEWER),
    Row("PUT /api/time-zone", PERSON, {"zone": "UTC"}),
    Row("POST /api/schedule-times", PERSON, {"zone": "UTC", "cron": "@daily"}),
    Row("POST /api/schedules/{schedule}/secret", EDITOR, then=400),
    Row("POST /api/hooks/{new}", ANYONE, {}, then=401),
    Row("GET /api/chats/{chat}/messages/{message}/changes/{file}", VIEWER, then=404),
    Row("GET /api/files/{file}/content", VIEWER),
    Row("PUT /api/files/{file}/content", EDITOR, {}),
    Row("GET /api/files/{file}/versions", VIEWER),
    Row("POST /api/files/{sheet}/import-plan", VIEWER, {}),
    Row("GET /api/tables/{table}/export?format=csv", VIEWER),
    Row("GET /api/files/{file}/text?version=9", VIEWER, then=404),
    Row("GET /api/files/{folder}/export?format=html", VIEWER, then=400),
    Row("POST /api/uploads", PERSON, {"id": "{new}", "size": 1}),
    Row("PUT /api/uploads/{upload}?offset=0", PERSON, {}),
    Row("GET /api/speech", PERSON),
    Row("POST /api/dictations/{upload}?project={project}", EDITOR, then=409),
    Row("DELETE /api/dictations/{new}", PERSON),
    Row("GET /api/boards/{board}/link", EDITOR),
    Row("GET /boards", ANYONE, then=404),
    Row("GET /boards/{board}", VIEWER),
]

DOCUMENTS = [
    Document("site", PERSON),
    Document("person:{me}", PERSON),
    Document("person:{guest}", NOBODY),
    Document("draft:{me}:{chat}", PERSON, PERSON),
    Document("draft:{guest}:{chat}", NOBODY),
    Document("project:{project}", VIEWER),
    Document("chat:{chat}", VIEWER),
    Document("page:{chat_with_message}:0", VIEWER),
    Document("file:{file}", VIEWER, EDITOR),
    Document("file:{folder}", NOBODY),
]
