"""The server's routes. It spends the host's money, so it answers only the page that it printed."""

import re
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import anyio
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from eyechart.errors import EyechartError
from eyechart.game.people import PersonTurn
from eyechart.game.svg.drawing import RenderFailed
from eyechart.rules.guesses import normalise
from eyechart.site.serve.game import Game, Kind
from eyechart.site.serve.strokes import MOST_BYTES, Strokes, as_svg
from eyechart.site.serve.view import turn_id, view

HOST = "127.0.0.1"
PAID_A_MINUTE = 12
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

Body = TypeVar("Body", bound=BaseModel)


class _Next(BaseModel):
    kind: Kind
    turn: str
    """The one that the page shows. A second tab, or a second click, then deals nothing."""


class _Nothing(BaseModel):
    pass


class _Answer(BaseModel):
    turn: str
    typed: str = Field(max_length=200)


def application(
    game: Game, pages: Path, token: str, port: int, warn: Callable[[str], None]
) -> Starlette:
    """An error's body is the name of a string that the page has."""
    one_at_a_time, paid = anyio.Lock(), deque[float](maxlen=PAID_A_MINUTE)

    def pace() -> None:
        if len(paid) == PAID_A_MINUTE and time.monotonic() - paid[0] < 60:
            raise HTTPException(429, "too_fast")
        paid.append(time.monotonic())

    def open_turn(kind: Kind, id: str) -> PersonTurn | None:
        turn = game.latest(kind)
        return turn if turn and turn.is_open and turn_id(turn) == id else None

    async def deal(body: _Next) -> None:
        latest = game.latest(body.kind)
        if body.turn == turn_id(latest) or (latest and latest.is_skipped):
            await game.deal(body.kind)

    async def draw(body: Strokes) -> None:
        if turn := open_turn("draw", body.turn):
            pace()
            await game.submit(turn, as_svg(body.strokes))

    async def guess(body: _Answer) -> None:
        if body.typed and not normalise(body.typed):
            raise HTTPException(400, "bad")
        if turn := open_turn("guess", body.turn):
            await game.answer(turn, body.typed)

    async def again(body: _Nothing) -> None:
        if game.unguessed():
            pace()
            game.ask_again()

    def posted(path: str, kind: type[Body], act: Callable[[Body], Awaitable[None]]) -> Route:
        async def endpoint(request: Request) -> Response:
            body = await _read(request, kind)
            try:
                async with one_at_a_time:
                    await act(body)
            except (EyechartError, RenderFailed) as error:
                warn(str(error))
                raise HTTPException(500, "broken") from None
            return JSONResponse(view(game))

        return Route(path, endpoint, methods=["POST"])

    async def state(request: Request) -> Response:
        return JSONResponse(view(game))

    async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
        refusal = _refusal(request, token, port)
        response = PlainTextResponse(refusal, 403) if refusal else await call_next(request)
        response.headers.update(_HEADERS)
        return response

    routes = [
        Route("/state", state),
        posted("/next", _Next, deal),
        posted("/draw", Strokes, draw),
        posted("/guess", _Answer, guess),
        posted("/again", _Nothing, again),
        Mount("/", StaticFiles(directory=pages, html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def _refusal(request: Request, token: str, port: int) -> str | None:
    # Another site's name can be made to point at this machine.
    if (host := request.headers.get("host")) not in (f"{HOST}:{port}", f"localhost:{port}"):
        return "This server answers only at the address that it printed."
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return "This server answers only its own page."
    # Styles and scripts are the same for everybody, and their links can't carry a token.
    is_public = re.fullmatch(r"/static/[\w-]+\.\w+", request.scope["path"])
    if is_public or secrets.compare_digest(
        request.query_params.get("token", "").encode(), token.encode()
    ):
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
