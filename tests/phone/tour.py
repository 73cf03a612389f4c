"""A project with something on every screen, and the way to each of them."""

from uuid import uuid4

from tests.browser.screen import chat_path
from tests.crew.cast import new_agent
from tests.phone.handset import CANVAS
from tests.support import samples
from tests.support.scripted_model import SAMPLE, ToolCall
from tests.tables.sheets import imported

LONG = "Согласование поставки оборудования для северного склада"
SETTINGS = [
    "models",
    "tools",
    "outside",
    "vault",
    "appearance",
    "notifications",
    "tokens",
    "password",
    "import",
    "deleted",
    "usage",
    "limits",
    "audit",
    "administration",
]
# The screens that have a dialog, with the button that opens it.
DIALOGS = {
    "answer": "main header button:has(.lucide-folder-open)",
    "canvas": "main header button:has(.lucide-globe)",
    "table": "[role=gridcell] button",
    "agents": "main header button:has(.lucide-plus)",
    "schedules": "main header button:has(.lucide-plus)",
    "models": "main button:has(.lucide-plus)",
    "outside": "main button:has(.lucide-plus)",
    "vault": "main button:has(.lucide-plus)",
    "tokens": "main button:has(.lucide-qr-code)",
}
PAGES = ["agents", "skills", "memory", "tasks", "schedules", "members", "boards", "archive", "trash"]


async def furnish(workspace, owner, editor):
    """Returns each screen's name, its path, and the selector and text of something that shows once it is ready."""
    await workspace.sql("UPDATE people SET admin = true WHERE id = $1", owner.id)
    project, model = await owner.new_project(editor=editor), workspace.model
    chat, asking, old = [await owner.new_chat(project) for _ in range(3)]
    await new_agent(owner, "Reviewer of contracts", project, about=LONG)
    notes = await owner.new_file(f"{LONG}.md", SAMPLE, project)
    code = await owner.new_file("page.html", "<h1>Price list</h1>", project)
    picture = await owner.upload_file("plan.png", samples.picture((900, 600)), project)
    paper = await owner.upload_file("terms.pdf", samples.pdf("Terms of delivery"), project)
    table = await imported(owner, project=project)
    await owner.new_file("Memory/Suppliers.md", LONG, project)
    skill = f"---\nname: invoices\ndescription: {LONG}\n---\nAdd them up."
    await owner.new_file("Skills/invoices/SKILL.md", skill, project)
    await owner.command("file.delete", file_id=await owner.new_file(f"Old {LONG}.md", project=project))
    await owner.command("chat.archive", chat_id=old, archived=True)
    await owner.command(
        "schedule.create",
        schedule_id=str(uuid4()),
        chat_id=chat,
        prompt=LONG,
        cron="0 9 29 2 *",
        zone="Europe/Moscow",
    )
    model.reply(ToolCall("create_file", {"path": "summary.md", "content": "Short."}))
    model.reply(SAMPLE)
    await owner.ask(chat, f"{LONG} https://example.org/{'x' * 80}")
    await owner.command("chat.rename", chat_id=chat, title=LONG)
    model.reply(
        ToolCall(
            "ask_user", {"questions": [{"question": LONG, "options": [{"label": LONG}, {"label": "No"}]}]}
        )
    )
    await owner.say(asking, "Ask me")
    await owner.last(asking, lambda answer: answer["status"] == "waiting")

    home = f"/p/{project}"
    return [
        ("new chat", home, "textarea", ""),
        ("answer", chat_path(owner, chat, project), "article :is(img, [role=img])", ""),
        ("question", chat_path(owner, asking, project), "article", LONG),
        ("canvas", f"{chat_path(owner, chat, project)}?file={notes}", CANVAS, "Compound"),
        ("page", f"{home}/f/{code}", "iframe", ""),
        ("picture", f"{home}/f/{picture}", "main img", ""),
        ("pdf", f"{home}/f/{paper}", "main", "Terms of delivery"),
        ("table", f"{home}/f/{table}", "[role=gridcell]", "Northern depot"),
        ("inbox", "/inbox", "main li", ""),
        *((name, f"{home}/{name}", "main h1", "") for name in PAGES),
        ("settings", "/settings", "main nav", ""),
        *((name, f"/settings/{name}", "main h2", "") for name in SETTINGS),
    ]


async def arrive(phone, path, *ready):
    await phone.go(path)
    await phone.run("async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame) }")
    await phone.sees(*ready)
    await phone.sees_no("[role=status].animate-late")
