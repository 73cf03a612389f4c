"""Saves from an editor that may not have the mirror's last updates."""

import random

import pytest

from plait.mirror import trail
from plait.mirror.origins import origin
from plait.mirror.state import Base, Record
from plait_sync.client_ids import new_doc
from plait_sync.text import SharedText, merge

LIST = "# Shopping\n\n- [ ] tea\n"
ESSAY = "We met on the pier and walked to the old mill, where the dog ran off after a heron in the reeds.\n"
THEIRS = "The ferry leaves at nine, so we should be packed and at the gate by half past eight.\n"
MINE = "Let us take the early train instead, which is cheaper and has a dining car.\n"


@pytest.mark.parametrize(
    ("older", "newer", "saved", "version"),
    [
        (LIST, LIST + "- [ ] milk\n", LIST + "- [ ] eggs\n", 0),
        (LIST, LIST + "Call mum\n", LIST + "Call dad\n", 0),
        (LIST, LIST + "and the dog\n", LIST + ESSAY, 0),
        (LIST, LIST.replace("[ ]", "[x]"), LIST + "- [ ] eggs\n", 0),
        (LIST + ESSAY, LIST, "Hi\n" + LIST + ESSAY, 0),
        ("one two\n", "one, two\n", "zero one two\n", 0),
        ("", THEIRS, MINE, 0),
        ("会議は月曜です。", "会議は月曜です。場所は東京。", "次の会議は月曜です。", 0),
        (LIST, LIST + "- [ ] milk\n", LIST + "- [x] milk\n", 1),
        (LIST, LIST + "milk\n", LIST + ESSAY + "milk\n" + THEIRS, 1),
        (LIST, LIST + ESSAY + THEIRS, LIST + ESSAY + THEIRS.replace("nine", "ten"), 1),
        (LIST, LIST + ESSAY * 6 + THEIRS, LIST + ESSAY * 6, 1),
        (LIST + ESSAY, LIST, LIST + MINE, 1),
        ("one two\n", "one, two\n", "zero one, two\n", 1),
    ],
)
def test_the_words_of_a_save_tell_which_version_it_is_from(older, newer, saved, version):
    assert origin([older, newer], saved) == (version, False)


@pytest.mark.parametrize(
    ("older", "newer", "saved"),
    [
        (LIST, LIST + "- [ ] bread\n- [ ] milk\n", LIST + "- [ ] milk\n"),
        (LIST, LIST + ESSAY + THEIRS + MINE, LIST + ESSAY + THEIRS),
        (LIST, LIST + THEIRS, LIST + THEIRS.replace("nine", "ten")),
        (MINE + LIST, LIST + ESSAY * 6, MINE + LIST + ESSAY * 6),
        ("Status: new\n", "Status: in review\n", "Status: done\n"),
    ],
)
def test_a_save_that_an_old_buffer_could_also_have_made_is_doubted(older, newer, saved):
    assert origin([older, newer], saved).is_doubtful


def test_no_old_buffer_loses_an_updates_words_however_alike_its_own_are():
    rng, words = random.Random(0), ESSAY.split()[:8]

    def line(mark=""):
        return f"- {' '.join(rng.choices(words, k=rng.randint(1, 8)))} {mark}\n"

    def edited(lines, at, new):
        return "".join(lines[:at] + new + lines[at + rng.randint(0, 1) :])

    for _ in range(300):
        lines, shared, at = [line() for _ in range(6)], [line() for _ in range(2)], rng.randint(0, 6)
        versions = ["".join(lines), edited(lines, at, [*shared, line("theirs")])]
        saved = edited(lines, at, [*rng.sample(shared, rng.randint(0, 2)), line("mine")])
        version, is_doubtful = origin(versions, saved)
        assert version == 0 or is_doubtful, (versions, saved)


def test_a_save_from_any_moment_of_a_long_stretch_of_typing_loses_and_doubles_nothing(monkeypatch):
    rng, doc, held = random.Random(1), new_doc(), []
    text, record = SharedText(doc), Record("id", "a.md")
    text.append(ESSAY)
    for number in range(150):
        incoming = Base("text", str(text).encode(), len(str(text)), "", doc.get_update())
        trail.extend(record, incoming)
        record.base = incoming
        held.append(str(text))
        # Every fifth step deletes, as a typist does.
        text.become(str(text).rpartition(" ")[0] if number % 5 == 4 else f"{text} word{number}")

    def merged(old):
        saved = f"Title 😀\n{old}"
        update = merge(trail.source(record, saved, b"save").state, saved).update
        return str(SharedText(new_doc(record.base.state, update)))

    for old in [held[0], held[-1], *rng.sample(held, 20)]:
        assert merged(old) == f"Title 😀\n{held[-1]}"
    monkeypatch.setattr(trail, "_SPARE_BYTES", -3 * len(record.base.state))
    trail.extend(record, record.base)
    assert len(record.trail) < 75
    assert merged(held[0]) == f"Title 😀\n{held[-1]}"


async def test_an_editor_that_never_reloads_undoes_nothing_even_across_restarts(pair):
    await pair.begin({"a.md": "one\n"})
    for theirs, saved, expected in [
        ("one\ntwo\n", "zero\none\n", "zero\none\ntwo\n"),
        ("zero\none\ntwo\nthree\n", "zero\none\n", "zero\none\ntwo\nthree\n"),
        ("zero\none\ntwo\nthree\nfour\n", "zero\nuno\n", "zero\nuno\ntwo\nthree\nfour\n"),
    ]:
        await pair.sync()
        await pair.put("a.md", theirs)
        await pair.sync()
        await pair.holds({"a.md": theirs})
        pair.write({"a.md": saved})
        await pair.sync()
        await pair.holds({"a.md": expected})


async def test_what_may_be_meant_is_done_and_the_words_are_kept(pair):
    await pair.begin({"twice.md": LIST, "both.md": LIST + ESSAY})
    for path in pair.local():
        await pair.put(path, LIST + THEIRS)
    await pair.sync()
    pair.write({"twice.md": LIST, "both.md": LIST + MINE})
    await pair.sync()
    assert pair.local()["twice.md"].decode() == LIST + THEIRS and pair.has_said("twice.md", "once more")
    pair.write({"twice.md": LIST})
    await pair.sync()
    copies = dict.fromkeys(["twice (conflict).md", "both (conflict).md"], LIST + THEIRS)
    await pair.holds({"twice.md": LIST, "both.md": LIST + MINE} | copies)
