import base64
import html
import io
import json
import re
from pathlib import Path
from urllib.parse import quote

import pytest
from inspect_ai.model import ModelUsage
from PIL import Image

from eyechart.game.records import Call, Drawing, Guess, ScoredRound
from eyechart.game.results.boards import GameBoard
from eyechart.results.report import Report, read_report
from eyechart.site.build import build_site
from eyechart.store.logs import Skipped
from eyechart.store.prices import Price
from eyechart.store.record import Player, Word
from tests.game import Script, run_game, write_words
from tests.site.pages import NARROW, each_opened, opened, parsed, words

MARKUP = '<img src="x" onerror="alert(1)"></script><svg>'
PUBLIC = [Word("walrus", "regular", ("海象",)), Word("juggling", "action", ())]
ANCHORS = [Word("秘密花园", "anchor", ("quiet yard",)), Word("zeppelin", "anchor", ("飞艇",))]
ON_ANCHORS = "gasbag"
A = Player(name="lab/ann", model="lab/ann", price=Price(input=1, output=1000))
B = Player(name="hf-vision//home/me/bob", model="hf-vision//home/me/bob")
C = Player(name="cy", model="cy", price=Price(input=1, output=10))
FOLDER = Player(name="kids")


def png(drawer, word):
    out = io.BytesIO()
    colour = (*(sum(text.encode()) % 256 for text in (drawer.name, word.word)), 0)
    Image.new("RGB", (4, 4), colour).save(out, "PNG")
    return out.getvalue()


def drawn(drawer, word):
    if (drawer, word) == (C, PUBLIC[1]):
        return Drawing(foul="timeout", call=Call(seconds=600))
    usage = ModelUsage(output_tokens=1000, reasoning_tokens=50 * len(drawer.name))
    return Drawing(
        reply=f"<svg><title>{word.word}</title><circle id='live'/></svg>",
        call=Call(seconds=3, usage=usage) if drawer.model else None,
        picture="data:image/png;base64," + base64.b64encode(png(drawer, word)).decode(),
        elements=len(word.word),
    )


def said(guesser, drawer, word):
    if guesser == A:
        return word.accepted[-1]
    if word.zone == "anchor":
        return ON_ANCHORS
    return MARKUP if guesser == B else "Perhaps a Zeppelin, or a 秘密花园"


def board(season, panel, words, drawers=None, drawing=drawn, says=said, size=None):
    def guesses(drawer, word):
        fields = {"drawing": "", "status": "answered", "call": Call(seconds=1)}
        texts = {p.name: says(p, drawer, word) for p in panel}
        return {n: Guess(guesser=n, text=text, **fields) for n, text in texts.items() if text}

    rounds = [
        ScoredRound(drawer, word, panel, drawing(drawer, word), guesses(drawer, word))
        for drawer in drawers or panel
        for word in words
    ]
    title = f"Draw & Guess: {season}" if season else "Draw & Guess"
    return GameBoard(
        title, season, "en", {"renderer": f"r{season}"}, [], rounds, size or len(words)
    )


def built(out, *boards, **options):
    return build_site(Report([], list(boards), Skipped()), Path(out), **options).parent


def text_of(file, section=None):
    source = file.read_text(encoding="utf-8")
    if section:
        source = source.split(f'<h2 id="{section}">')[1].split("<h2")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", source)).split())


def leaks(site, secrets, pictures=()):
    forms = {
        form.lower().encode()
        for text in secrets
        for form in (text, json.dumps(text)[1:-1], quote(text), text.replace(" ", "-"))
    } | {form.lower() for data in pictures for form in (data, base64.b64encode(data))}
    files = [file for file in site.rglob("*") if file.is_file()]
    contents = {f: (str(f.relative_to(site)).encode() + f.read_bytes()).lower() for f in files}
    return [(file.name, form) for file in files for form in forms if form in contents[file]]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    first = board("one", [A, B, C], PUBLIC + ANCHORS, drawers=[A, B, C, FOLDER])
    # Here one anchor of the first season is public, and another's synonym is a public word's.
    later = [ANCHORS[0], Word("zeppelin", "regular", ()), Word("blimp", "regular", ("飞艇",))]
    second = board("two", [A], later, drawers=[FOLDER])
    first.differs = second.differs = ["renderer"]
    return built(tmp_path_factory.mktemp("site"), first, second, with_published=True)


def test_real_logs_with_epochs_keep_their_anchors(server):
    server.reply = Script(["walrus", "zeppelin"], skills=[1] * 5)
    write_words(["walrus"])
    anchors = write_words(["zeppelin"], "anchors.csv", {"zeppelin": "飞艇"})
    run_game(0, (0, 4), {"epochs": 2}, anchors=anchors)
    report = read_report(["logs"])
    site = build_site(report, Path("site")).parent
    hidden = [r.drawing.picture for r in report.games[0].rounds if r.word.zone == "anchor"]
    pictures = [base64.b64decode(picture.partition(",")[2]) for picture in hidden]
    assert len(pictures) == 2
    assert not leaks(site, ["zeppelin", "飞艇", str(Path.cwd())], pictures)
    assert "2 of 2 counted guesses" in text_of(site / "draw-guess-word-1.html")
    assert "100.0% [34.2, 100.0] 4 of 4" in text_of(site / "draw-guess.html", "standings")


def test_no_file_holds_an_anchor_or_its_picture_or_guesses(site):
    secrets = [ON_ANCHORS, *(text for word in ANCHORS for text in word.accepted)]
    assert not leaks(site, secrets, [png(p, word) for p in (A, B, C, FOLDER) for word in ANCHORS])
    assert leaks(site, ["海象"])
    assert leaks(site, [], [png(A, PUBLIC[0])])


def test_a_drawings_svg_is_in_no_page_and_no_file_holds_a_path(site):
    assert {Path(name).suffix for name, _ in leaks(site, ['id="live"', "id='live'"])} == {".svg"}
    assert not leaks(site, ["<title>walrus</title>", "home/me", str(site)])


def test_the_standings_name_the_winner_and_explain_their_terms(site):
    page = text_of(site / "draw-guess-one.html")
    assert (
        "ann wins, with a total of 50.0%. The lead is real. Best at drawing: bob (50.0%). "
        "Best at guessing: ann (100.0%)."
    ) in page
    assert "ann wins" in text_of(site / "index.html")
    for meaning in ("A tier is a group", "Anchors are private words", "entered as files"):
        assert meaning in page
    assert "did not arrive within the time limit" in text_of(site / "draw-guess-one.html", "fouls")


def test_a_words_counts_add_up_as_shown(site):
    for item in parsed(site / "draw-guess-one-words.html").find_class("words")[0]:
        hits, of = map(int, re.search(r"(\d+) of (\d+) guessed", words(item)).groups())
        assert hits + sum(int(chip[-1].text[1:]) for chip in item.find_class("guesses")[0]) == of
        page = parsed(site / item.xpath(".//a/@href")[0])
        marks = page.xpath("//ul[contains(@class, 'counted')]/li/span[1]/text()")
        assert (marks.count("✓"), len(marks)) == (hits, of)
        assert sum(map(int, page.xpath("//tbody/tr/td[1]/text()"))) == of - hits


def test_the_arrows_follow_the_list_and_a_foul_links_to_its_drawing(browser):
    def says(guesser, drawer, word):
        return word.word if word == PUBLIC[0] else "smudge"

    def drawing(drawer, word):
        foul = Drawing(foul="text", cause="has <text>", reply=f"<svg><text/>{MARKUP}</svg></svg>")
        return foul if (drawer, word) == (C, PUBLIC[1]) else drawn(drawer, word)

    game = board("s", [A, C], PUBLIC, drawing=drawing, says=says)
    site = built("site", game, url="https://example.org/v")
    with opened(browser, site / "draw-guess-s-words.html", NARROW) as page:
        assert page.locator(".words a").all_inner_texts() == ["juggling", "walrus"]
        page.click(".words a")
        assert page.locator(".pager a").all_inner_texts() == ["walrus →"]
        page.click("text=Standings")
        page.click("td a[href^='#foul']")
        page.click(":target a")
        shown = page.inner_text("main")
        assert all(text in shown for text in ("“juggling”, drawn by cy", "has <text>", "onerror"))
        assert page.locator("main svg, main img").count() == 0

        page.click("text=Everybody's drawings")
        page.click(".drawers a:has(img)")
        picture = page.get_attribute("main img", "src")
        card = page.get_attribute("[property='og:image']", "content")
        assert card == f"https://example.org/v/{picture}"
        assert page.get_attribute("[property='og:title']", "content") == "“juggling”, drawn by ann"
        file = site / page.get_attribute("[download]", "href")
        assert file.read_text().endswith('><circle id="live"/></svg>')


def test_the_standings_give_each_score_with_its_interval_and_count(site):
    table = text_of(site / "draw-guess-one.html", "standings")
    assert "lab/ann 1 50.0% [15.0, 85.0] 4 words 0.0% [0.0, 49.0] 0 of 8 100.0% [" in table
    assert "kids drawings only – – 33.3% [" in table


def test_fouls_costs_and_timeouts_are_those_of_the_game(site):
    assert "cy 1 1 of 4" in text_of(site / "draw-guess-one.html", "fouls")
    costs = text_of(site / "draw-guess-one-effort.html", "cost")
    assert "ann ≥ 4.00 1.00" in costs
    assert "bob unknown unknown" in costs
    assert "cy 1 of 4 0 of 15" in text_of(site / "draw-guess-one-effort.html", "timeouts")


def test_published_totals_are_marked_and_credited(site):
    section = text_of(site / "draw-guess-one.html", "published")
    assert "硅星人Pro" in section
    assert "GPT-6 Astra published unranked 75.5%" in section


def test_boards_say_how_they_differ_and_seasons_meet_on_shared_anchors(site):
    assert "They differ in: Renderer." in text_of(site / "draw-guess-two.html")
    assert "不同之处：渲染器。" in text_of(site / "draw-guess-two.zh.html")
    page = text_of(site / "draw-guess-seasons.html")
    assert "They share 1 anchor." in page
    assert "Their rules differ too: Renderer." in page
    assert re.search(r"kids drawings only one – 33.3% .*? 1 of 3 .*? two – 100.0% .*? 1 of 1", page)


@pytest.mark.parametrize(("suffix", "width"), [(".html", NARROW), (".zh.html", 1280)])
def test_every_kind_of_page_opens_and_fits(site, browser, suffix, width):
    kinds = ["one", "one-effort", "one-drawings", "one-words", "one-word-2", "one-play", "seasons"]
    kinds.append(min(site.glob("*-one-drawing-*.html")).name.split(".")[0][11:])
    for page in each_opened(browser, (site / f"draw-guess-{k}{suffix}" for k in kinds), width):
        assert page.locator("main svg, main img[src=x]").count() == 0


def test_every_link_leads_somewhere(site):
    links = {
        link
        for file in site.glob("draw-guess*.html")
        for link in re.findall(r'(?:href|src|srcset)="([^"#]+)"', file.read_text(encoding="utf-8"))
    }
    assert links
    assert [link for link in links if not (site / link).is_file()] == []


def test_partial_and_incomplete_results_are_marked():
    def says(guesser, drawer, word):
        return None if guesser == C else word.word

    site = built("site", board("s", [A, C], PUBLIC[:1], says=says, size=9))
    assert "cy partial incomplete" in text_of(site / "draw-guess-s.html", "standings")
    for page in ("", "-effort", "-drawings", "-words", "-word-1"):
        assert "Provisional" in text_of(site / f"draw-guess-s{page}.html")
    assert "Provisional" in text_of(site / "index.html")
    assert "share the lead so far" in text_of(site / "draw-guess-s.html")


@pytest.mark.parametrize(
    ("game", "page", "why"),
    [
        (board(None, [B], PUBLIC[:1], [FOLDER]), "-effort", "Costs are unknown"),
        (board(None, [B], PUBLIC[:1]), "", "recognised its own drawing"),
        (board(None, [B], ANCHORS), "-words", "no public words"),
        (
            board(None, [A, B, C], PUBLIC[:1], drawing=lambda *_: Drawing(foul="text")),
            "-play",
            "no valid drawing",
        ),
        (board(None, [A, B], PUBLIC[:1], drawing=lambda *_: None), "-word-1", "Not drawn yet"),
    ],
    ids=["folder", "self-guessing", "only anchors", "all fouled", "nothing played"],
)
def test_a_figure_without_data_is_left_out_with_its_reason(game, page, why):
    site = built("site", game)
    assert why in text_of(site / f"draw-guess{page}.html")
    assert not [f for f in site.glob("*.html") if re.search(r"\b(nan|None)\b", text_of(f))]
