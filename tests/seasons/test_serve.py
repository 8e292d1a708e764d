"""`eyechart season serve`, with real requests and a real browser."""

import base64
import re
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from queue import Queue
from unittest.mock import patch

import anyio
import httpx
import pytest
import uvicorn

from eyechart.game.season import SeasonFile
from eyechart.site.serve.game import PersonsGame
from eyechart.site.serve.server import serve
from tests.browser import chromium
from tests.commands import as_json, eyechart, refused
from tests.game import Script, model, read_picture, scores_in, write_season, write_words
from tests.running import failure, start
from tests.site.pages import NARROW, WIDE, opened, overflows, parsed, words
from tests.wire_replies import Reply

LINE = [{"colour": "#dc1e1e", "width": 40, "points": [[200, 256], [300, 256]]}]
PRICE = {"input": 1000, "output": 2000}
PLAYERS = [{"model": model(n), "name": f"p{n}", "price": PRICE} for n in (0, 4)]


def client_of(address):
    base, _, token = address.partition("/?token=")
    return httpx.Client(base_url=base, params={"token": token}, trust_env=False)


@contextmanager
def served(*flags):
    with start("eyechart", "season", "serve", "season.yaml", *flags) as process:
        try:
            with client_of(process.read_until(r"Open (\S+)\n")[1]) as client:
                yield process, client
        finally:
            process.kill()


@contextmanager
def served_here(name="human"):
    """The address of a server in a thread, where the process is not what is tested."""
    game, addresses = PersonsGame(SeasonFile(Path("season.yaml")), name, None, print), Queue()
    is_over = threading.Event()

    async def until_over(_):
        await anyio.to_thread.run_sync(is_over.wait)

    with patch.object(uvicorn.Server, "main_loop", until_over), ThreadPoolExecutor() as pool:
        serving = pool.submit(serve, game, 0, addresses.put)
        try:
            yield addresses.get(timeout=60)
        finally:
            is_over.set()
            serving.result()


def dealt(client, kind):
    turn = client.get("/state").json()[kind]
    return client.post("/next", json={"kind": kind, "turn": turn["turn"] if turn else ""}).json()[
        kind
    ]


def drawn(client):
    turn = dealt(client, "draw")
    client.post("/draw", json={"turn": turn["turn"], "strokes": LINE}).raise_for_status()
    return turn


def outcomes(client, waiting=0):
    for _ in range(1200):
        if (state := client.get("/state").json())["waiting"] <= waiting:
            return [said["outcome"] for said in state["draw"]["said"]]
        time.sleep(0.05)
    pytest.fail("the guesses never landed")


def test_it_answers_only_its_own_page_and_limits_what_that_can_spend(server):
    write_words([f"word{n}" for n in range(14)])
    write_season([PLAYERS[0] | {"max_tokens": 5}])
    server.reply = lambda request: Reply("ANSWER: smudge", input_tokens=50)  # It costs 0.06.
    with served("--max-cost", 0.15) as (process, client):
        turn = dealt(client, "draw")
        body = {"turn": turn["turn"], "strokes": LINE}
        for change in (
            {"params": {"token": ""}},
            {"params": {"token": "猫"}},
            {"headers": {"Origin": "https://example.org"}},
            {"headers": {"Origin": "null"}},
            {"headers": {"Host": "example.org"}},
        ):
            assert client.post("/draw", json=body, **change).status_code == 403
            assert client.get("/", **change).status_code == 403
        assert client.get("/static/%2e%2e/index.html", params={"token": ""}).status_code == 403
        for strokes, status in [
            ([], 400),
            ([LINE[0] | {"colour": '"/><text>'}], 400),
            ([LINE[0] | {"points": [[0, 9999]]}], 400),
            (LINE * 1001, 413),
            ([LINE[0] | {"points": [[100, 100]] * 40_000}], 413),
        ]:
            assert client.post("/draw", json=body | {"strokes": strokes}).status_code == status
        assert not server.requests
        assert process.listens_on() == ["127.0.0.1"]
        assert "another `season serve`" in refused("season", "serve", "season.yaml")

        assert [drawn(client) and outcomes(client) for _ in range(3)][1:] == [
            ["miss"],
            ["unaffordable"],
        ]
        assert len(server.requests) == 2
        codes = [client.post("/again", json={}).status_code for _ in range(10) if outcomes(client)]
        assert codes == [200] * 9 + [429]


def test_a_slow_or_dead_model_holds_up_nobody_and_no_call_is_repeated(server):
    write_words(["apple", "boat"])
    Path("private.csv").write_text("zeppelin\n")
    write_season(
        [*PLAYERS, {"model": model(8), "name": "p8"}], anchors="private.csv", zones="regular"
    )
    released, is_dead = threading.Event(), True

    def reply(request):
        if request.model == "p4":
            released.wait(60)
        if request.model == "p8" and is_dead:
            return failure(401, "Bad key sk-in-an-error")
        return Reply("ANSWER: a zeppelin?")

    server.reply = reply
    with served() as (process, client):
        turn = drawn(client)
        assert outcomes(client, waiting=1) == ["miss", "waiting", "failed"]
        twice = client.post("/draw", json={"turn": turn["turn"], "strokes": LINE})
        assert (twice.status_code, twice.text) == (409, "stale")
        state = client.get("/state")
        assert state.json()["scores"][0]["draw"]["of"] == 2
        assert not re.search("zeppelin|sk-in|dummy", state.text)
        process.send_signal(signal.SIGINT)
        process.read_until("waiting for 1 guess")
        released.set()
        process.communicate(timeout=60)
        assert process.returncode == 0
    is_dead = False
    with served_here() as address, client_of(address) as client:
        assert outcomes(client) == ["miss", "miss", "missing"]
        client.post("/again", json={})
        assert outcomes(client) == ["miss"] * 3
        assert dealt(client, "draw")["word"] != turn["word"]
        assert client.get("/state").json()["left"] == {"draw": 0, "guess": 0}
    assert sorted(request.model for request in server.requests) == ["p0", "p4", "p8", "p8"]


def test_bad_input_is_refused_before_it_listens(server):
    write_words(["apple"])
    write_season([0, PLAYERS[1]])
    command = ("season", "serve", "season.yaml")
    assert "line 6: players: --max-cost needs a `price`" in refused(*command, "--max-cost", 1)
    assert "no player of the season has" in refused(*command, "--name", "P4")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refused(*command, "--port", taken.getsockname()[1])


def by_mouse(page, box):
    page.mouse.move(box["x"] + 20, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 20, box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()


def by_finger(page, box):
    touch = page.context.new_cdp_session(page)
    for kind, share in [("Start", 0.1), ("Move", 0.5), ("Move", 0.9), ("End", None)]:
        at = share and {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
        touch.send(
            "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [at] * bool(at)}
        )


@pytest.mark.parametrize(
    ("width", "listed", "stroke"),
    [(WIDE, ["apple", "boat", "cloud"], by_mouse), (NARROW, ["苹果", "小船", "白云"], by_finger)],
    ids=["desk, English", "phone, Chinese"],
)
def test_a_whole_game_in_a_browser(server, width, listed, stroke):
    write_words(listed)
    Path("private.csv").write_text("zeppelin\n")
    write_season(PLAYERS, anchors="private.csv")
    server.reply = script = Script([*listed, "zeppelin"], skills=[1, 0, 0, 0, 0])
    assert eyechart("season", "play", "season.yaml").exit_code == 0
    before = scores_in("logs")
    server.requests.clear()
    with (
        served_here("Reader") as address,
        chromium() as browser,
        opened(browser, address, width, has_touch=stroke is by_finger) as page,
    ):
        word = page.inner_text("#to-draw:not(:empty)")
        server.reply = lambda request: f"ANSWER: {word if request.model == 'p0' else '<i>x</i>'}"
        for colour in ("#dc1e1e", "#1e46dc"):
            page.check(f"[value='{colour}']")
            page.locator("#canvas").scroll_into_view_if_needed()
            stroke(page, page.locator("#canvas").bounding_box())
        page.click("#undo")
        if width == NARROW:
            page.click(".language")
        page.reload()
        page.click("#send:enabled")
        page.wait_for_selector("#models:has(.hit):has(.miss)")
        assert {script.turn(request)[1:] for request in server.requests} == {(0xDC, 0x1E1E)}
        page.reload()
        page.wait_for_selector("#models .hit")
        assert page.locator("#models bdi").all_inner_texts() == [word, "<i>x</i>"]

        page.click("#tab-guess")
        shown = [word]
        for is_right in (True, False):
            page.wait_for_selector("#ask")
            picture = page.get_attribute("#picture", "src").partition(",")[2]
            shown.append(listed[read_picture(base64.b64decode(picture))[1]])
            assert shown[-1] not in page.content()
            page.fill("#guess", shown[-1] if is_right else "没有 nothing")
            page.press("#guess", "Enter")
            page.wait_for_selector("#right" if is_right else "#wrong")
            assert not overflows(page)
            if is_right:
                page.click("#next")
        assert (sorted(shown), page.is_visible("#no-drawings")) == (sorted(listed), True)
        assert re.fullmatch(r"Reader\t1 (of|/) 2\t1 (of|/) 2", page.inner_text("#scores tr"))
    assert (len(server.requests), scores_in("logs")) == (2, before)
    if width == WIDE:  # What is stored is the same however it was entered.
        check_the_persons_standing(before)


def check_the_persons_standing(before):
    *models, person = as_json("report", "season.yaml", "--out", "site")["draw_guess"]
    assert (person["name"], person["tier"], person["total"]) == ("Reader", None, 0.5)
    assert {row["name"]: (row["draw"], row["guess"], row["self"]) for row in models} == before
    [row] = (page := parsed(Path("site/draw-guess-s1.html"))).find_class("person")
    assert words(page.get_element_by_id("winners")).startswith("Among ranked players: ")
    assert [words(cell)[:13] for cell in row[1:4]] == ["Reader person", "–", "50.0% [25.0, "]
    assert "Reader is a person, with no rank" in eyechart("season", "play", "season.yaml").stdout


def test_a_hung_model_can_be_asked_again_and_a_blank_drawing_keeps_its_word(server):
    write_words(["apple"])
    write_season(PLAYERS[:1], time_limit=1)
    server.reply = lambda request: Reply("ANSWER: apple", delay=3 * (len(server.requests) == 1))
    with served_here() as address, client_of(address) as client:
        body = {"turn": dealt(client, "draw")["turn"], "strokes": [LINE[0] | {"colour": "#ffffff"}]}
        assert client.post("/draw", json=body).text == "all_white"
        client.post("/draw", json=body | {"strokes": LINE})
        assert outcomes(client) == ["timeout"]
        client.post("/again", json={})
        assert outcomes(client) == ["hit"]


def test_a_drawing_survives_a_restart_and_the_words_can_be_added_to(server):
    write_words(["苹果", "小船"])
    Path("private.csv").write_text("飞艇\n")
    write_season(PLAYERS[:1], anchors="private.csv")
    released = threading.Event()
    server.reply = lambda request: released.wait(60) and "答案：一艘飞艇"
    with chromium() as browser:
        with served_here() as address, opened(browser, address, NARROW) as page:
            page.locator("#canvas").scroll_into_view_if_needed()
            with page.expect_response("**/draft*"):
                by_mouse(page, page.locator("#canvas").bounding_box())
        with served_here() as address:
            page, other = (
                browser.new_page(viewport={"width": NARROW, "height": 600}) for _ in "ab"
            )
            for each in (page, other):
                each.goto(address)
                each.wait_for_selector("#send:enabled")
            word = page.inner_text("#to-draw")
            page.click("#skip")  # Its question is dismissed.
            page.click("#clear")
            page.click("#undo")
            page.click("#send:enabled")
            page.click("#next-word")
            page.wait_for_selector("#earlier .waiting")
            released.set()
            page.wait_for_selector("#earlier .miss")
            assert (page.inner_text("#earlier h4"), "飞艇" in page.content()) == (word, False)

            other.click("#send")
            other.wait_for_selector("#error:has-text('another tab')")
            assert 0 <= other.locator("#error").bounding_box()["y"] < 600

            page.once("dialog", lambda dialog: dialog.accept())
            page.click("#skip")
            page.wait_for_selector("#no-words")
            write_words(["苹果", "小船", "白云"])
            page.click("#no-words .more")
            page.wait_for_selector("#to-draw:text('白云')")
    assert len(server.requests) == 1


def test_a_dead_model_is_tried_only_twice(server, no_waits):
    write_words(["apple"])
    write_season(PLAYERS[:1])
    server.reply = lambda request: failure(503)
    with served_here() as address, client_of(address) as client:
        drawn(client)
        assert (outcomes(client), len(server.requests)) == (["failed"], 2)
