from pathlib import Path

import pytest

from eyechart.errors import EyechartError
from eyechart.game.season import SeasonFile
from tests.game import write_words

CLEAN = """\
name: 2026
words: en
players:
  - model: anthropic/a
    reasoning_effort: high
    price: {input: 0.6, output: 2.5}
  - google/b
"""


def read(text, encoding="utf-8", name="season.yaml"):
    Path(name).write_text(text, encoding=encoding, newline="")
    return SeasonFile(name)


def test_a_key_at_any_depth_is_no_setting():
    text = CLEAN.replace("reasoning_effort: high", "extra_body: {api_key: abc, top_k: 3}")
    assert read(text).record(1).players[0].settings == {"extra_body": {"top_k": 3}}


def test_a_file_gives_its_players_and_a_log_folder_beside_it():
    Path("host").mkdir()
    write_words(["apple"], "host/mine.csv")
    file = read(CLEAN.replace("words: en", "words: mine.csv"), name="host/season.yaml")
    first, second = file.record(1).players
    assert (first.settings, first.price.output) == ({"reasoning_effort": "high"}, 2.5)
    assert (second.name, second.price, second.ranked) == ("google/b", None, True)
    assert (file.season.log_dir, file.language) == (str(Path.cwd() / "host/logs/2026"), "en")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace(" ", "\xa0"), "utf-8"),
        (CLEAN.replace("reasoning_e", "Reasoning-E").replace("words: en", "WORDS: EN"), "utf-8"),
        (CLEAN + "anchors:\n", "utf-8"),
    ],
)
def test_an_ordinary_file_reads_like_a_clean_one(text, encoding):
    assert read(text, encoding).record(1) == read(CLEAN).record(1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("reasoning_effort", "reasoning_efort", "line 5: reasoning_efort: .*mean reasoning_effort"),
        ("high", "hihg", "line 5: reasoning_effort: Input should be"),
        ("words", "word", "line 2: word: no such setting"),
        ("name: 2026\n", "", "name: missing"),
        (", output: 2.5", "", "line 6: output: missing"),
        ("0.6", "-1", "line 6: input: .*greater than or equal to 0"),
        ("  - google/b", "    model: google/b", "line 7: model: given twice"),
        ("google/b", "anthropic/a", "line 7: players: anthropic/a is there twice"),
        ("google/b", "gemini", "line 7: model: expected one provider/name"),
        ("google/b", "name: b", "line 7: players: a player needs"),
        ("reasoning_effort: high", "timeout: 5", "line 5: timeout: the season's time_limit"),
        ("2.5}", "2.5", "line 6: broken YAML"),
        (CLEAN, "- a", "line 1: expected lines of the form"),
        (CLEAN, "", "empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(old, new, message):
    with pytest.raises(EyechartError, match=f"season.yaml.*{message}"):
        read(CLEAN.replace(old, new))
