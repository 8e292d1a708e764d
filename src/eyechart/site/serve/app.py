"""The server's routes. It spends the host's money, so it answers only the page that it printed."""

import re
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, TypeVar

import anyio
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles

from eyechart.errors import EyechartError
from eyechart.game.svg.drawing import SIDE, RenderFailed
from eyechart.rules.guesses import normalise
from eyechart.site.serve.game import PersonsGame, TurnKind
from eyechart.site.serve.view import view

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

Body = TypeVar("Body", bound=BaseModel)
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


class _PostedNothing(BaseModel):
    pass


class _Posted(BaseModel):
    turn: str
    """The one that the page shows. A second tab, or a second click, then changes nothing."""


class _PostedNext(_Posted):
    kind: TurnKind


class _PostedGuess(_Posted):
    typed: str = Field(max_length=200)


class _PostedDrawing(_Posted):
    strokes: list[Stroke] = Field(min_length=1, max_length=MOST_STROKES)

    def svg(self) -> str:
        opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {SIDE}">'
        pen = '<g fill="none" stroke-linecap="round" stroke-linejoin="round">'
        return "\n".join([opening, pen, *map(Stroke.element, self.strokes), "</g></svg>"])


def application(game: PersonsGame, pages: Path, token: str, port: int) -> Starlette:
    """An error's body is the name of a string that the page has."""
    app, one_at_a_time, paid = Starlette(), anyio.Lock(), deque[float](maxlen=PAID_A_MINUTE)

    def pace() -> None:
        if len(paid) == PAID_A_MINUTE and time.monotonic() - paid[0] < 60:
            raise HTTPException(429, "too_fast")
        paid.append(time.monotonic())

    async def draw(body: _PostedDrawing) -> None:
        if turn := game.open_turn("draw", body.turn):
            pace()
            await game.submit(turn, body.svg())

    async def guess(body: _PostedGuess) -> None:
        if body.typed and not normalise(body.typed):
            raise HTTPException(400, "bad")
        if turn := game.open_turn("guess", body.turn):
            turn.typed = body.typed
            await game.save(turn)

    async def again(_: _PostedNothing) -> None:
        if game.unguessed():
            pace()
            game.ask_again()

    def post(path: str, kind: type[Body], act: Callable[[Body], Awaitable[None]]) -> None:
        async def endpoint(request: Request) -> Response:
            body = await _read(request, kind)
            try:
                async with one_at_a_time:
                    await act(body)
            except (EyechartError, RenderFailed) as error:
                game.warn(str(error))
                raise HTTPException(500, "broken") from None
            return await state(request)

        app.add_route(path, endpoint, ["POST"])

    async def state(_: Request) -> Response:
        return JSONResponse(view(game))

    async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
        refusal = _refusal(request, token, port)
        response = PlainTextResponse(refusal, 403) if refusal else await call_next(request)
        response.headers.update(_HEADERS)
        return response

    app.add_route("/state", state)
    post("/next", _PostedNext, lambda body: game.deal(body.kind, body.turn))
    post("/draw", _PostedDrawing, draw)
    post("/guess", _PostedGuess, guess)
    post("/again", _PostedNothing, again)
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


async def _read(request: Request, kind: type[Body]) -> Body:
    data = b""
    async for chunk in request.stream():
        if len(data := data + chunk) > MOST_BYTES:
            raise HTTPException(413, "too_large")
    try:
        return kind.model_validate_json(data)
    except ValidationError as invalid:
        is_large = any(error["type"] == "too_long" for error in invalid.errors())
        raise HTTPException(413 if is_large else 400, "too_large" if is_large else "bad") from None
