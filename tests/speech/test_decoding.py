import io
import random

import av
import numpy as np
import pytest

from plait.speech import decoding, sounds
from plait.speech.sounds import RATE, Unusable
from tests.support.scripted_speech import encoded, tones, words_in

SAID = ("alpha", "bravo", "delta", "echo")
AS_SAFARI = {"movflags": "empty_moov+default_base_moof", "frag_duration": "1000000"}


def decode(recording):
    pieces = decoding.cut(recording, output := io.BytesIO())
    samples = np.frombuffer(output.getvalue(), "<i2")
    return [(piece, words_in(samples[piece.start : piece.end])) for piece in pieces]


@pytest.mark.parametrize(
    ("format", "codec", "rate", "layout"),
    [
        ("wav", "pcm_s24le", 96_000, "5.1"),
        ("wav", "pcm_mulaw", 8000, "mono"),
        ("mp3", "mp3", 44_100, "stereo"),
        ("ipod", "aac", 44_100, "mono"),
        ("adts", "aac", 22_050, "mono"),
        ("ogg", "libopus", 48_000, "mono"),
        ("flac", "flac", 48_000, "stereo"),
        ("aiff", "pcm_s16be", 44_100, "stereo"),
        ("caf", "alac", 44_100, "mono"),
        ("asf", "wmav2", 44_100, "mono"),
    ],
)
def test_every_format_gives_the_same_words(format, codec, rate, layout):
    [(piece, words)] = decode(encoded(tones(*SAID, rate=rate), format, codec, rate=rate, layout=layout))
    assert words == " ".join(SAID)
    assert piece.end / RATE == pytest.approx(6, abs=0.2)


@pytest.mark.parametrize(
    ("format", "codec", "options"), [("webm", "libopus", {"live": "1"}), ("mp4", "aac", AS_SAFARI)]
)
def test_a_browsers_recording_that_was_cut_off_gives_what_it_has(format, codec, options):
    whole = encoded(tones(*SAID, rate=48_000), format, codec, rate=48_000, **options)
    assert decode(whole)[0][1] == " ".join(SAID)
    assert decode(whole[: len(whole) * 2 // 3])[0][1].startswith("alpha bravo")


def test_files_that_were_joined_are_read_to_the_end():
    first = encoded(tones("alpha", rate=44_100), "adts", "aac", rate=44_100, layout="stereo")
    assert (
        decode(first + encoded(tones("echo", rate=44_100), "adts", "aac", rate=44_100))[0][1] == "alpha echo"
    )


def test_a_long_recording_is_cut_at_pauses_and_no_word_is_split():
    said = ["alpha", "bravo", "delta"] * 30
    pieces = decode(encoded(tones(0.3, *said, 130)))
    assert " ".join(words for _, words in pieces).split() == said
    assert [piece.is_silent for piece, _ in pieces] == [False, False, False, True, True]
    assert max(piece.end - piece.start for piece, _ in pieces) <= 60 * RATE


@pytest.mark.parametrize(("format", "codec"), [("wav", "pcm_s16le"), ("mp3", "mp3")])
def test_a_recording_over_the_limit_is_refused(monkeypatch, format, codec):
    monkeypatch.setattr(sounds, "MAX_HOURS", 5 / 3600)
    output = io.BytesIO()
    with pytest.raises(Unusable, match="longer than 2 hours"):
        decoding.cut(encoded(tones(*SAID), format, codec), output)
    assert output.getvalue() == b""


def test_a_playlist_does_not_open_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(encoded(tones("alpha")))
    with pytest.raises(av.FFmpegError):
        decode(b"ffconcat version 1.0\nfile other.wav\n")


def test_damaged_files_are_read_or_refused_and_never_crash():
    chance, refused = random.Random(1), 0
    for format, codec in [("mp3", "mp3"), ("ipod", "aac"), ("ogg", "libopus"), ("wav", "pcm_s16le")]:
        whole = encoded(tones("alpha"), format, codec)
        for _ in range(8):
            damaged = bytearray(whole)
            for _ in range(8):
                damaged[chance.choice([1, -1]) * chance.randrange(400)] = chance.randrange(256)
            try:
                assert decode(bytes(damaged))
            except (Unusable, av.FFmpegError):
                refused += 1
    assert 0 < refused < 32
