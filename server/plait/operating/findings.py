from typing import Literal, NamedTuple

Grade = Literal["ok", "warning", "fault"]


class Finding(NamedTuple):
    grade: Grade
    topic: str
    text: str
