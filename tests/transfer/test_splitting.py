import io
import json
import random

import pytest

from plait.transfer import splitting


@pytest.mark.parametrize("piece", [4, 5, 7, 64])
def test_objects_come_out_whole_wherever_a_read_ends(monkeypatch, piece):
    monkeypatch.setattr(splitting, "_READ_BYTES", piece)
    rng = random.Random(piece)

    def text():
        return "".join(rng.choices('\\"{}[],я😀\n ', k=rng.randrange(12)))

    objects = [{text(): [text(), {text(): text()}, None]} for _ in range(200)]
    for data in (
        json.dumps(objects, indent=1),
        "\n".join(json.dumps(it, ensure_ascii=False) for it in objects),
    ):
        assert [json.loads(found) for found in splitting.objects(io.BytesIO(data.encode()))] == objects


def test_an_object_past_the_size_limit_fails_alone(monkeypatch):
    monkeypatch.setattr(splitting, "_READ_BYTES", 16)
    monkeypatch.setattr(splitting, "MAX_BYTES", 100)
    first, large, last = splitting.objects(io.BytesIO(json.dumps([{}, {"a": "x" * 500}, {"b": 1}]).encode()))
    assert (first, type(large), last) == (b"{}", splitting.Broken, b'{"b": 1}')
