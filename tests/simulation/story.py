"""What was done in one seed's run, and the promises that its outcome has to keep."""

import re
from collections import Counter
from dataclasses import dataclass, field

from tests.simulation.answers import is_start_of_answer, is_whole_answer, was_resumed

TOKEN = re.compile(r"\[[^\[\]]+\]")
ENDED = ("done", "interrupted", "stopped")


class Broken(AssertionError):
    def __init__(self, promise, detail):
        super().__init__(f"{promise}: {detail}")
        self.promise = promise


def require(condition, promise, detail):
    if not condition:
        raise Broken(promise, detail)


@dataclass
class Send:
    id: str
    seat: int | None
    text: str
    identity: object
    """Sends of the very same characters of the draft share this, and make one message between them."""


@dataclass
class Story:
    """Everything typed is a token that occurs nowhere else, so each can be counted."""

    sends: list[Send] = field(default_factory=list)
    in_file: dict[str, int] = field(default_factory=dict)
    """The seat that typed each token."""
    erased: set[str] = field(default_factory=set)
    in_draft: list[str] = field(default_factory=list)
    stops: int = 0
    seen: Counter = field(default_factory=Counter)
    """How often each hard case came up."""

    def check_saved(self, seat, commands, file):
        """`seat` has said "saved", and PostgreSQL holds these command ids and this text."""
        lost = [send.text for send in self.sends if send.seat == seat and send.id not in commands]
        typed = {token for token, author in self.in_file.items() if author == seat}
        lost += typed - self.erased - set(TOKEN.findall(file))
        require(not lost, "saved means committed", f"seat {seat} was told that {lost} were saved")
        self.seen["saved checked"] += bool(typed)

    def check_file(self, file):
        tokens, expected = Counter(TOKEN.findall(file)), Counter(self.in_file.keys() - self.erased)
        require(not expected - tokens, "nothing dropped", f"the file lacks {expected - tokens}")
        require(tokens == expected and not TOKEN.sub("", file), "edits once", f"the file is {file!r}")

    def check_messages(self, messages, draft):
        said = [message for message in messages if message["role"] == "user"]
        sends = {send.id: send for send in self.sends}
        strays = [m for m in said if m["id"] not in sends or sends[m["id"]].text != m["text"]]
        require(not strays, "messages once", f"nobody sent {strays}")
        arrived = [sends[message["id"]] for message in said]
        identities = {send.identity for send in arrived}
        require(len(identities) == len(arrived), "messages once", f"one was repeated in {said}")
        for seat in {send.seat for send in arrived}:
            order = [self.sends.index(send) for send in arrived if send.seat == seat]
            require(order == sorted(order), "order", f"seat {seat}'s messages arrived as {order}")

        # A stop moves unread messages to the draft. Nothing else may be there but what was never sent.
        absent = {send.identity: send.text for send in self.sends if send.identity not in identities}
        require(self.stops or not absent, "nothing dropped", f"{list(absent.values())} never arrived")
        sent = set(TOKEN.findall("".join(send.text for send in self.sends)))
        left = Counter(TOKEN.findall(draft))
        allowed = Counter([*set(self.in_draft) - sent, *TOKEN.findall("".join(absent.values()))])
        require(not left - allowed, "messages once", f"{left - allowed} was sent and is still in the draft")
        lost = {*sent, *self.in_draft} - {*left, *TOKEN.findall("".join(send.text for send in arrived))}
        require(not lost, "nothing dropped", f"{lost} is in no message and not in the draft")
        self.seen["message taken back"] += len(absent)
        self.seen["draft sent twice"] += len(self.sends) - len(identities) - len(absent)

    def check_answers(self, messages):
        for message, following in zip(messages, [*messages[1:], None], strict=True):
            text, status = message["text"], message["status"]
            if message["role"] == "user":
                require(following or self.stops, "answers once", f"{text} has no answer")
                continue
            # A stop can take back the message that interrupted an answer.
            allowed = {
                "done": is_whole_answer(text),
                "interrupted": following or self.stops,
                "stopped": self.stops,
            }
            require(allowed.get(status) and is_start_of_answer(text), "answers once", f"{status}: {text!r}")
            require(not following or following["role"] == "user", "answers once", f"{text!r} has a twin")
            self.seen[f"answer {status}"] += 1
            self.seen["answer resumed"] += was_resumed(text)


def check_history(history, messages):
    """What a tab showed of an answer was the start of its final text, and all of it once it had ended."""
    final = {message["id"]: message for message in messages}
    for id, states in history.items():
        for shown in states:
            last = final.get(id, {"text": "", "status": None})
            kept = last["text"].startswith(shown["text"])
            require(kept, "saved means committed", f"{shown} was shown, and became {last}")
            settled = shown["status"] not in ENDED or shown.items() <= last.items()
            require(settled, "answers once", f"{shown} had ended, and became {last}")
