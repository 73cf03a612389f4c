import base64
import json
import random
from urllib.parse import quote

from plait.secrets.masking import Mask

VALUE = 'pa"ss/wörd pa"ss'
MASK = Mask([("ONE", VALUE), ("LONGER", VALUE + "-more"), ("SHORT", "the")])


def test_secret_is_masked_in_its_usual_encodings():
    spellings = [
        VALUE,
        json.dumps(VALUE)[1:-1],
        quote(VALUE, safe=""),
        base64.b64encode(VALUE.encode()).decode(),
    ]
    assert {MASK(f"the {it}").rstrip("=") for it in spellings} == {"the [secret ONE]"}


def test_stream_is_masked_alike_wherever_it_is_cut():
    rng = random.Random(1)
    for _ in range(300):
        text = "".join(rng.choices([VALUE, VALUE[:5], "-more", "-mo", "pa", " "], k=8))
        shown, held, at = "", "", 0
        while at < len(text):
            size = rng.randint(1, 12)
            more, held = MASK.split(held + text[at : at + size])
            shown, at = shown + more, at + size
        assert shown + MASK(held) == MASK(text)
        assert VALUE not in MASK(text)
