import random

import pytest

from plait_sync.client_ids import new_doc
from plait_sync.text import SharedText
from plait_sync.undoing import Edit, undo

WORDS = ["a", "tea", "чай", "😀", "👍 ok", "\r\n", "longer"]
TYPED = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@pytest.mark.parametrize("seed", range(60))
def test_undoing_edits_leaves_the_original_and_everything_typed_between_them(seed):
    chance, doc = random.Random(seed), new_doc()
    text, edits, typed = SharedText(doc), [], ""
    text.append(original := " ".join(chance.choices(WORDS, k=12)))
    for letter in TYPED[:10]:
        start, end = sorted(chance.choices(range(len(str(text)) + 1), k=2))
        if chance.random() < 0.5:
            text.splice(start, start, letter)
            typed += letter
        else:
            before = doc.get_update()
            text.rewrite(start, end, " ".join(chance.choices(WORDS, k=chance.randrange(4))))
            edits.append(Edit(before, doc.get_update()))
    undone = undo(edits, doc.get_update())
    doc.apply_update(undone.update)
    assert str(text) == str(SharedText(new_doc(doc.get_update()))) == undone.text
    assert "".join(character for character in undone.text if character not in TYPED) == original
    assert sorted(character for character in undone.text if character in TYPED) == list(typed)
