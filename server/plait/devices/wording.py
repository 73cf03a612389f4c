"""What a notification says. The server writes it, since a locked phone runs none of the app."""

from plait.devices.queue import News
from plait.devices.subscriptions import Language, PushWishes
from plait_bridge.notifications import Notification

_WORDS: dict[Language, dict[str, str]] = {
    "en": {
        "mention": "You were mentioned",
        "question": "The agent has a question",
        "proposal": "The agent has a proposal",
        "approval": "The agent asks for approval",
        "finished": "The agent has finished",
        "failed": "The agent could not finish",
        "reminder": "Reminder",
        "trial": "Notifications work on this device.",
    },
    "ru": {
        "mention": "Вас упомянули",
        "question": "У агента есть вопрос",
        "proposal": "У агента есть предложение",
        "approval": "Агент просит разрешения",
        "finished": "Агент закончил работу",
        "failed": "Агент не смог закончить",
        "reminder": "Напоминание",
        "trial": "Уведомления на этом устройстве работают.",
    },
}


def of(news: News, chat_title: str, wishes: PushWishes) -> Notification:
    entry = news.entry
    title, body = "Plait", _WORDS[wishes.language]["proposal" if entry.proposal else entry.kind]
    if wishes.previews:
        title = chat_title or title
        if entry.text:
            lead = entry.by.name if entry.kind == "mention" else body
            body = entry.text if entry.kind == "finished" else f"{lead}: {entry.text}"
    path = f"/p/{entry.project}/c/{entry.chat}?message={entry.message.page}.{entry.message.id}"
    return Notification(title, body, path, news.key)


def trial(wishes: PushWishes) -> Notification:
    return Notification("Plait", _WORDS[wishes.language]["trial"], "/settings/notifications", "trial")
