"""The quiz's matching, and its page on an incomplete season of Chinese words and twelve players."""

import io
import json
import unicodedata
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from PIL import Image

from eyechart.media.images import data_uri
from eyechart.rules.guesses import extract_guess, normalise
from eyechart.site import game as game_pages
from eyechart.store.record import Player, Word
from tests.site.pages import NARROW, WIDE, opened, overflows
from tests.site.test_game_pages import MARKUP, board, built, drawn

WORDS = [Word(word, "regular", (f"小{word}",)) for word in "猫狗鱼鸟树花山船车伞桥塔"]
DRAWER, WRONG, LATE, *OTHERS = (Player(name=f"a-long-name-{n}", model=f"m{n}") for n in range(11))
REFERENCE = Player(name="oracle", model="oracle", reference=True)
SCRIPT = Path(game_pages.__file__).parent / "static/game-match.js"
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


def drawing(drawer, word):
    Image.new("RGB", (4, 4), (WORDS.index(word), 0, 0)).save(out := io.BytesIO(), "PNG")
    return drawn(drawer, word).model_copy(update={"picture": data_uri(out.getvalue())})


def says(guesser, drawer, word):
    return {WRONG.name: MARKUP, LATE.name: None}.get(guesser.name, word.word)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    game = board("s", [DRAWER, WRONG, LATE, *OTHERS, REFERENCE], WORDS, [DRAWER], drawing, says)
    return built(tmp_path_factory.mktemp("site"), replace(game, language="zh"))


def word_in(page, site):
    return WORDS[Image.open(site / page.get_attribute("#picture", "src")).getpixel((0, 0))[0]]


@pytest.mark.parametrize(("width", "first", "second"), [(WIDE, "", ".zh"), (NARROW, ".zh", "")])
def test_a_whole_game_by_keyboard_alone(site, browser, width, first, second):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def reach(selector):
        """By Tab alone."""
        for _ in range(40):
            if page.evaluate("s => document.activeElement.matches(s)", selector):
                return
            press("Tab")
        pytest.fail(f"Tab doesn't reach {selector}")

    def play(count, wrong=()):
        for n in range(count):
            reach("#guess")
            page.wait_for_selector("#picture")
            seen.append(word := word_in(page, site))
            page.keyboard.insert_text("不知道" if n in wrong else f"{word.synonyms[0]}！")
            press("Enter")
            assert page.is_visible("#wrong" if n in wrong else "#right")
            press("Tab", "Enter")

    seen, allowed = [], {"permissions": ["clipboard-read", "clipboard-write"]}
    with opened(browser, site / f"draw-guess-s-play{first}.html", width, **allowed) as page:
        assert not any(word.word in page.inner_text("#quiz") for word in WORDS)
        play(4, wrong=[1])
        waiting = word_in(page, site)
        page.reload()
        reach(".language")
        press("Enter")
        page.wait_for_url(f"**/draw-guess-s-play{second}.html")
        assert word_in(page, site) == waiting
        assert page.inner_text("#progress") in ("Drawing 5 of 10", "第 5 幅，共 10 幅")
        # Eight of the nine who count are right. Not the drawer, the missing or the reference.
        assert "32" in page.inner_text("#tally").replace("36", "", 1) != page.inner_text("#tally")
        play(6, wrong=[0])

        assert page.inner_text("#result") in ("You got 8 of 10", "你猜中了 8 / 10")
        rows = [row.replace(" / ", " of ") for row in page.locator("#scores tr").all_inner_texts()]
        assert rows[0].split("\t")[1:] == ["10 of 10", "8 of 10"]
        assert rows[-2] == f"{WRONG.name}\t0 of 10\t8 of 10"
        assert (len(rows), rows[-1][:9], overflows(page)) == (10, "oracle · ", False)
        reach("#copy")
        press("Enter")
        page.wait_for_selector("#copied:not(:empty)")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert "✓✗✓✓✗✓✓✓✓✓ 8" in copied
        assert not any(text in copied for text in ("oracle", "file:", *(w.word for w in WORDS)))

        press("Tab", "Enter")
        play(2)
        assert sorted(seen, key=WORDS.index) == WORDS
        reach("#again")
        press("Enter")
        play(1)
        assert (page.is_visible("#practice"), page.inner_text("#tally")) == (True, "")


@pytest.mark.parametrize("width", [WIDE, NARROW])
def test_slips_of_the_hand_cost_nothing(site, browser, width):
    with opened(browser, site / "draw-guess-s-play.html", width) as page:
        for blank in ("", "   ", "？"):
            page.fill("#guess", blank)
            page.press("#guess", "Enter")
            assert (page.is_visible("#blank"), page.is_visible("#verdict")) == (True, False)

        page.fill("#guess", "")
        keys = page.context.new_cdp_session(page)
        keys.send(
            "Input.imeSetComposition", {"text": "mao", "selectionStart": 3, "selectionEnd": 3}
        )
        page.keyboard.press("Enter")
        assert not page.is_visible("#verdict")
        keys.send("Input.insertText", {"text": "猫"})

        # The second click is sent to Next, as if that had appeared under the pointer.
        page.click("text=/^Guess$/")
        box = page.locator("#next").bounding_box()
        page.mouse.move(box["x"] + 9, box["y"] + 9)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        assert (page.is_visible("#verdict"), page.inner_text("#progress")) == (
            True,
            "Drawing 1 of 10",
        )
        assert MARKUP in page.locator("#said bdi").all_inner_texts()
        page.reload()
        assert page.inner_text("#typed") == "猫"
        page.click("#next")
        page.click("#give-up")
        assert page.inner_text("#tally").endswith(" of 2. Models on the same drawings: 16 of 18.")


def test_a_crowded_roster_fits_a_phone(site, browser):
    with opened(browser, site / "draw-guess-s.zh.html", NARROW) as page:
        assert "参照选手同样作画和猜词" in page.inner_text("main")
        assert not overflows(page)


@pytest.fixture(scope="module")
def matcher(browser):
    page = browser.new_page()
    page.add_script_tag(path=SCRIPT)
    return page


def in_browser(page, function, inputs):
    # As one string: Playwright is slow to carry long lists.
    script = f"text => JSON.stringify(JSON.parse(text).map({function}))"
    return json.loads(page.evaluate(script, json.dumps(inputs)))


def test_the_quiz_agrees_with_the_table_of_cases(matcher):
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
    hits = in_browser(matcher, "c => eyechartMatch.isHit(c.reply, [c.word, ...c.synonyms])", cases)
    assert [case for case, hit in zip(cases, hits, strict=True) if hit != case["expected"]] == []


def test_the_quiz_reads_random_replies_and_single_characters_as_python_does(matcher):
    rng = Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 9))) for _ in range(5000)]
    # All but the large blocks of ideographs and syllables, and what Python's Unicode lacks.
    points = map(chr, [*range(0x3400), *range(0xA000, 0xAC00), *range(0xF900, 0x1FB00)])
    texts += ["x" + char for char in points if unicodedata.category(char) != "Cn"]
    both = "text => [eyechartMatch.extractGuess(text), eyechartMatch.normalise(text)]"
    read = zip(texts, in_browser(matcher, both, texts), strict=True)
    assert [text for text, got in read if got != [extract_guess(text), normalise(text)]] == []


def test_a_slow_or_failing_picture_costs_nothing(site, browser):
    held, page = [], browser.new_page(viewport={"width": NARROW, "height": 800})
    page.route("**/pictures/*", lambda route: held.append(route))
    page.goto((site / "draw-guess-s-play.html").as_uri(), wait_until="domcontentloaded")

    def answer():
        page.fill("#guess", word_in(page, site).word)
        page.press("#guess", "Enter")
        return page.is_visible("#right")

    def release(how):
        while not any(r.request.url.endswith(page.get_attribute("#picture", "src")) for r in held):
            page.wait_for_timeout(20)
        while held:
            route = held.pop()
            is_shown = route.request.url.endswith(page.get_attribute("#picture", "src"))
            getattr(route, how if is_shown else "abort")()

    assert (page.is_visible("#loading"), answer()) == (True, False)
    release("abort")
    page.click("#retry")
    release("continue_")
    page.wait_for_selector("#picture")
    assert answer()
    page.click("#next")
    assert (page.is_visible("#picture"), answer()) == (False, False)
    page.close()


def test_a_score_outlasts_another_round_and_an_old_link_until_a_new_player_comes(site, browser):
    with opened(browser, site / "draw-guess-s-play.html", NARROW, locale="en") as page:
        old_link = page.evaluate("document.querySelector('.language').href")
        page.fill("#guess", "cat")
        page.press("#guess", "Enter")
        assert (page.is_visible("#reminder"), page.is_visible("#verdict")) == (True, False)
        for _ in range(10):
            page.wait_for_selector("#picture")
            page.fill("#guess", word_in(page, site).word)
            page.press("#guess", "Enter")
            page.click("#next")
        page.goto(old_link)
        assert page.inner_text("#result") == "你猜中了 10 / 10"
        page.click("#again")
        assert "10 / 10" in page.inner_text("#past")
        page.once("dialog", lambda dialog: dialog.accept())
        page.click("#afresh")
        assert (page.inner_text("#past"), page.inner_text("#progress")) == ("", "第 1 幅，共 10 幅")
