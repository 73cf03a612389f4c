import random

import pytest

from plait_search.cutting import cut
from plait_search.matching import Query, excerpt
from plait_search.unmarking import blocks_around


def marked(query, text):
    return [text[start:end] for start, end in Query(query).marks(text)] if Query(query).match(text) else None


@pytest.mark.parametrize(
    ("query", "text", "marks"),
    [
        ("cafe istanbul", "İstanbul’s CAFÉ", ["İstanbul", "CAFÉ"]),
        ("е\u0308лка", "ЕЛКА", ["ЕЛКА"]),
        ("красными книгами", "Красная книга", ["Красная", "книга"]),
        ("коты", "котлета", None),
        ("recieve", "We receive it", ["receive"]),
        ("plan", "play", None),
        ("12345", "12346", None),
        ("note book", "A notebook", ["notebook"]),
        ("max_upload", "PLAIT_MAX_UPLOAD_MB", ["MAX", "UPLOAD"]),
        ("東京", "明日は東京へ", ["東京"]),
        ("river city", "The river", None),
    ],
)
def test_words_match_as_people_type_them(query, text, marks):
    assert marked(query, text) == marks


def test_a_phrase_fits_better_than_its_words_apart_and_those_better_than_a_typo():
    texts = ["the river city", "city by the river", f"river {'and ' * 50}city", "rivet city"]
    costs = [Query("river city").match(text).cost for text in texts]
    assert costs == sorted(set(costs))


def test_an_excerpt_is_cut_between_words():
    text = "alpha beta gamma\ndelta ** epsilon zeta eta"
    assert excerpt(text, text.index("delta"), 10, 20) == "…gamma delta ** epsilon…"


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("## A **bold** _plan_ ~~not~~ `a ** b`", "A bold plan not a ** b"),
        ("> See [the map](https://a.example/b) ![of it](c.png)", "See the map of it"),
        ("- one\n- two\n\n3. three", "one two 3. three"),
        ("| a | b |\n|---:| --- |\n| 1 | - |", "a b 1 -"),
        ("```py\nrate ** 2\n\n# snake_case_name\n```", "rate ** 2 # snake_case_name"),
        (r"So $A = P\left(1 + \frac{r}{n}\right)^{n t}$.", "So A = P (1 + r/n )^(n t)."),
        ("$$\n" r"\frac{a + 1}{\sqrt{b}} \leq \alpha \cdot \text{cost}" "\n$$", "(a + 1)/(√b) ≤ α · cost"),
        (r"\(a_1 * b_2 * c\) and \[\sin x\]", "a_1 * b_2 * c and sin x"),
        ("From $5 to $10, in $HOME/$USER <b>", "From $5 to $10, in $HOME/$USER <b>"),
    ],
)
def test_markdown_and_tex_are_shown_as_they_read(markdown, shown):
    assert " ".join(blocks_around(markdown, 0, len(markdown)).split()) == shown


def test_code_keeps_its_marks_where_its_fence_is_out_of_sight():
    text = "Intro\n\n```\nfirst\n\n# a *b* c\n\nlast\n```"
    assert blocks_around(text, text.index("a *"), text.index(" c")) == "# a *b* c"


@pytest.mark.parametrize("gap", ["\n", ". ", " "])
def test_an_edit_changes_few_pieces_and_no_text_is_lost(gap):
    rng = random.Random(1)
    text = gap.join(f"{rng.random():.12f} {rng.random():.12f}" for _ in range(5000))
    before = list(cut(text, 1000))
    assert "".join(piece.text for piece in before) == text
    assert max(len(piece.text) for piece in before) <= 1000
    assert before[-1].line == 1 + text.removesuffix(before[-1].text).count("\n")
    after = {piece.text for piece in cut(f"A new opening of some length{gap}" * 9 + text, 1000)}
    assert len(after - {piece.text for piece in before}) < 10


def test_a_phrase_across_a_cut_is_whole_in_one_piece():
    words = [f"w{number}x" for number in range(3000)]
    pieces = [piece.text for piece in cut(" ".join(words), 1000, 100)]
    for start in range(2995):
        assert any(" ".join(words[start : start + 5]) in piece for piece in pieces)
