"""The server of a person's game. It spends the host's money, so it answers only its own page."""

import re
import secrets
import socket
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import anyio
import uvicorn
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles

from eyechart.errors import EyechartError
from eyechart.game.players import prepare_models
from eyechart.game.records import PersonTurn, ScoredRound, players_in
from eyechart.game.results.standings import baselines
from eyechart.game.svg.render import SIDE, Foul, RenderFailed
from eyechart.phrases import say
from eyechart.results.names import public
from eyechart.results.text import counted
from eyechart.rules.guesses import is_hit, normalise
from eyechart.site.game.cards import guess_line
from eyechart.site.serve.game import PersonsGame, TurnKind, turn_id
from eyechart.site.site import Site
from eyechart.store.record import Player

HOST = "127.0.0.1"
PAID_A_MINUTE, MOST_STROKES = 12, 1000
MOST_BYTES = 300_000
"""Of a request. The SVG is then smaller than a model's may be."""
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

Coordinate = Annotated[int, Field(ge=0, le=SIDE)]


class Stroke(BaseModel):
    """The page sends only numbers and colours, never markup."""

    colour: str = Field(pattern=r"^#[0-9a-f]{6}$")
    width: int = Field(ge=1, le=64)
    points: list[tuple[Coordinate, Coordinate]] = Field(min_length=1)

    def element(self) -> str:
        if len(set(self.points)) == 1:  # Renderers differ on a line that has no length.
            x, y = self.points[0]
            return f'<circle cx="{x}" cy="{y}" r="{self.width / 2:g}" fill="{self.colour}"/>'
        points = " ".join(f"{x},{y}" for x, y in self.points)
        return f'<polyline stroke="{self.colour}" stroke-width="{self.width}" points="{points}"/>'


class _Posted(BaseModel):
    turn: str
    """The one that the page shows. A second tab, or a second click, then changes nothing."""


class _PostedNext(_Posted):
    kind: TurnKind


class _PostedGuess(_Posted):
    typed: str = Field(max_length=200)


class _PostedDraft(_Posted):
    strokes: list[Stroke] = Field(max_length=MOST_STROKES)


class _PostedDrawing(_Posted):
    strokes: list[Stroke] = Field(min_length=1, max_length=MOST_STROKES)

    def svg(self) -> str:
        opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {SIDE}">'
        pen = '<g fill="none" stroke-linecap="round" stroke-linejoin="round">'
        return "\n".join([opening, pen, *map(Stroke.element, self.strokes), "</g></svg>"])


def serve(game: PersonsGame, port: int, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C. `announce` gets the page's address. Port 0 is any free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise EyechartError(f"--port {port}: {error.strerror}.") from None
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]

    class PatientServer(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            """Guesses on their way are paid for, so they are waited for."""
            await super().shutdown(sockets)
            if count := len(game.calls):
                guesses = counted(count, "guess", "guesses")
                game.warn(f"waiting for {guesses}. Ctrl-C gives them up.")
            while game.calls and not self.force_exit:
                await anyio.sleep(0.05)

    async def run(pages: Path) -> None:
        await prepare_models([each.model for each in game.guessers.values()])
        app = _application(game, pages, token, port)
        # Its log of requests would hold the token.
        config = uvicorn.Config(app, access_log=False, log_level="error", lifespan="off")
        announce(f"http://{HOST}:{port}/?token={token}")  # The socket listens already.
        await PatientServer(config).serve([listener])

    with listener, TemporaryDirectory(prefix="eyechart-serve-") as folder:
        site = Site(Path(folder))
        title = say("game.title.season", name=public(game.file.season.name))
        site.add_page("index", "serve.html", title=title, language=game.file.language, fouls=Foul)
        site.render()
        anyio.run(run, site.folder)


def _application(game: PersonsGame, pages: Path, token: str, port: int) -> Starlette:
    """An error's body is the name of a string that the page has."""
    app, one_at_a_time, paid = Starlette(), anyio.Lock(), deque[float](maxlen=PAID_A_MINUTE)

    def pace() -> None:
        if len(paid) == PAID_A_MINUTE and time.monotonic() - paid[0] < 60:
            raise HTTPException(429, "too_fast")
        paid.append(time.monotonic())

    def open_turn(kind: TurnKind, body: _Posted) -> PersonTurn:
        if not (turn := game.open_turn(kind, body.turn)):
            raise HTTPException(409, "stale")
        return turn

    async def draft(body: _PostedDraft) -> None:
        (turn := open_turn("draw", body)).draft = [each.model_dump() for each in body.strokes]
        await game.save(turn)

    async def draw(body: _PostedDrawing) -> None:
        turn = open_turn("draw", body)
        pace()
        if not await game.submit(turn, body.svg()):
            raise HTTPException(400, "all_white")

    async def guess(body: _PostedGuess) -> None:
        if body.typed and not normalise(body.typed):
            raise HTTPException(400, "bad")
        (turn := open_turn("guess", body)).typed = body.typed
        await game.save(turn)

    async def again(_: object) -> None:
        if game.unguessed():
            pace()
            game.ask_again()

    async def post(kind: type, act: Callable[[Any], Awaitable[None]], request: Request) -> Response:
        body = await _read(request, kind)
        try:
            async with one_at_a_time:
                await act(body)
        except (EyechartError, RenderFailed) as error:
            game.warn(str(error))
            raise HTTPException(500, "broken") from None
        return await state(request)

    async def state(_: Request) -> Response:
        return JSONResponse(_view(game))

    async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
        refusal = _refusal(request, token, port)
        response = PlainTextResponse(refusal, 403) if refusal else await call_next(request)
        response.headers.update(_HEADERS)
        return response

    app.add_route("/state", state)
    deal = partial(post, _PostedNext, lambda body: game.deal(body.kind, body.turn))
    app.add_route("/next", deal, ["POST"])
    app.add_route("/draw", partial(post, _PostedDrawing, draw), ["POST"])
    app.add_route("/draft", partial(post, _PostedDraft, draft), ["POST"])
    app.add_route("/more", partial(post, dict, lambda _: game.read_again()), ["POST"])
    app.add_route("/guess", partial(post, _PostedGuess, guess), ["POST"])
    app.add_route("/again", partial(post, dict, again), ["POST"])
    app.mount("/", StaticFiles(directory=pages, html=True))
    app.add_middleware(BaseHTTPMiddleware, dispatch=guard)
    return app


def _refusal(request: Request, token: str, port: int) -> str | None:
    # Another site's name can be made to point at this machine.
    if (host := request.headers.get("host")) not in (f"{HOST}:{port}", f"localhost:{port}"):
        return "This server answers only at the address that it printed."
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return "This server answers only its own page."
    # Styles and scripts are the same for everybody, and their links can't carry a token.
    is_public = re.fullmatch(r"/static/[\w-]+\.\w+", request.scope["path"])
    given = request.query_params.get("token", "")
    if is_public or secrets.compare_digest(given.encode(), token.encode()):
        return None
    return "Open the whole address that `eyechart season serve` printed, with its token."


async def _read(request: Request, kind: type) -> object:
    data = b""
    async for chunk in request.stream():
        if len(data := data + chunk) > MOST_BYTES:
            raise HTTPException(413, "too_large")
    try:
        return TypeAdapter(kind).validate_json(data)
    except ValidationError as invalid:
        is_large = any(error["type"] == "too_long" for error in invalid.errors())
        raise HTTPException(413 if is_large else 400, "too_large" if is_large else "bad") from None


def _view(game: PersonsGame) -> dict[str, Any]:
    """All that the page is told: no anchor, no word still to be guessed, and no error's text."""
    drawing, guessing = game.latest("draw"), game.latest("guess")
    earlier = [t for t in game.turns[::-1] if t.panel and t is not drawing]
    return {
        "earlier": [_drawing(game, turn) | {"picture": None} for turn in earlier[:PAID_A_MINUTE]],
        "draw": _drawing(game, drawing) if drawing and not drawing.is_skipped else None,
        "guess": guessing and _guessing(game, guessing),
        "left": {"draw": len(game.to_draw()), "guess": len(game.to_guess())},
        "unguessed": len(game.unguessed()),
        "waiting": len(game.calls),
        "scores": [
            {"name": public(name)} | {kind: asdict(r.share) for kind, r in own.items() if r.share}
            for person in baselines(game.settled(), game.rounds)
            for name, own in [(person.name, person.scores), *person.models.items()]
        ],
    }


def _drawing(game: PersonsGame, turn: PersonTurn) -> dict[str, Any]:
    found: dict[str, Any] = {"turn": turn_id(turn), "word": turn.word, "is_open": turn.is_open}
    if not (drawing := turn.drawing):
        return found | {"draft": turn.draft}
    panel = [p for p in players_in(game.rounds) if p.name in turn.panel and drawing.is_valid]
    drawer, word = Player(name=turn.person), game.words[turn.word]
    round = ScoredRound(drawer, word, panel, drawing, turn.guesses)
    said = [guess_line(round, player, public(player.name), game.screen) for player in panel]
    for player, line in zip(panel, said, strict=True):
        if (turn.word, player.name) in game.calls:  # A guess is shown once it is on disk.
            line |= {"outcome": "waiting", "text": ""}
        elif player.name not in turn.guesses:
            line["outcome"] = game.failures.get((turn.word, player.name), "missing")
    return found | {"picture": drawing.picture, "foul": drawing.foul, "said": said}


def _guessing(game: PersonsGame, turn: PersonTurn) -> dict[str, Any]:
    word, picture = game.words[turn.word], turn.drawing and turn.drawing.picture
    found = {"turn": turn_id(turn), "picture": picture, "is_open": turn.is_open}
    if turn.typed is None:
        return found
    return found | {
        "accepted": [word.word, *(s for s in word.synonyms if not game.screen.gives_away(s))],
        "typed": turn.typed,
        "hit": is_hit(turn.typed, word.accepted),
        "drawer": public(turn.drawer),
        "said": [
            guess_line(round, player, public(player.name), game.screen)
            for round in game.rounds
            if (round.drawer.name, round.word) == (turn.drawer, word) and round.is_valid
            for player in round.panel
        ],
    }
