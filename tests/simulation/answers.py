"""What the model says: numbered words, each marked with the request that it answers."""

import itertools
import re

from plait.agent import prompts
from tests.support.scripted_model import Pace

LENGTH = 12
WORD = re.compile(r"слово(\d+)😀(\d+) ")
GO_ON = prompts.go_on("")

_requests = itertools.count()


def respond(request):
    """Asked to go on, it repeats the ending that it is given, and then writes the words that are left."""
    _, _, ending = request.messages[-1].text.partition(GO_ON)
    first = int(WORD.findall(f"{ending} ")[-1][0]) + 1 if ending else 0
    number = next(_requests)
    return [Pace(0.05), ending + "".join(f"слово{index}😀{number} " for index in range(first, LENGTH))]


def is_start_of_answer(text):
    """Whether the words come once each and in order, with none from a request that a later one replaced."""
    words = [(int(index), int(request)) for index, request in WORD.findall(text)]
    indexes, requests = [index for index, _ in words], [request for _, request in words]
    return not WORD.sub("", text) and indexes == list(range(len(words))) and requests == sorted(requests)


def was_resumed(text):
    return len({request for _, request in WORD.findall(text)}) > 1


def is_whole_answer(text):
    return is_start_of_answer(text) and len(WORD.findall(text)) == LENGTH
