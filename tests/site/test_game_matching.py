import json
import unicodedata
from pathlib import Path
from random import Random

import pytest

from eyechart.rules.guesses import extract_guess, normalise
from eyechart.site import game

SCRIPT = Path(game.__file__).parent / "static/game-match.js"
CASES = Path(__file__).parents[1] / "cases/guesses.jsonl"
PIECES = [
    *"aAcC#+ßẞςΣİıſKéｅ１½猫鱼。，：:*_`\"'}<>-/ \t\n\r\x1c\x85\xa0\u3000\u2028\u200b\ufeff",
    *"\u0301\u093e\u0915\ufe0f🍎𠮷",
    *("a ", "An ", "the ", "THE** ", "apple", "ANSWER", "answer:", "ａnswer：", "答案", "答案："),
    *("<b>", "</b>", "</答>", '<span x="1">', "<br/>", "<|eot|>", "<end_of_turn>", "<eos>"),
    *("\\boxed{", "\\textbf {", "```text", "<think>", "</think>", "[THINK]", "◁/think▷"),
    *("<|channel>thought", "<channel|>", "<|end_of_thinking|>"),
    *("analysis", "assistantfinal", "<|channel|>final<|message|>", "<|channel|>analysis"),
]


@pytest.fixture(scope="module")
def page(browser):
    page = browser.new_page()
    page.add_script_tag(path=SCRIPT)
    return page


def in_browser(page, function, inputs):
    # As one string: Playwright is slow to carry long lists.
    script = f"text => JSON.stringify(JSON.parse(text).map({function}))"
    return json.loads(page.evaluate(script, json.dumps(inputs)))


def test_the_quiz_agrees_with_the_table_of_cases(page):
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
    hits = in_browser(page, "c => eyechartMatch.isHit(c.reply, [c.word, ...c.synonyms])", cases)
    assert [case for case, hit in zip(cases, hits, strict=True) if hit != case["expected"]] == []


def test_the_quiz_reads_random_replies_and_single_characters_as_python_does(page):
    rng = Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 9))) for _ in range(5000)]
    # All but the large blocks of ideographs and syllables, and what Python's Unicode lacks.
    points = map(chr, [*range(0x3400), *range(0xA000, 0xAC00), *range(0xF900, 0x1FB00)])
    texts += ["x" + char for char in points if unicodedata.category(char) != "Cn"]
    both = "text => [eyechartMatch.extractGuess(text), eyechartMatch.normalise(text)]"
    read = zip(texts, in_browser(page, both, texts), strict=True)
    assert [text for text, got in read if got != [extract_guess(text), normalise(text)]] == []
