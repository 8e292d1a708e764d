"""Opening a season to a person, and serving it until Ctrl-C."""

import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio
import uvicorn

from eyechart.errors import EyechartError
from eyechart.game.people import people_folder, turns_in
from eyechart.game.results.anchors import AnchorFilter
from eyechart.game.rounds import season_rounds
from eyechart.game.season_logs import SeasonLogs
from eyechart.game.seasons.changes import refuse_changes
from eyechart.game.seasons.file import SeasonFile
from eyechart.game.setup import rules_here
from eyechart.game.svg.drawing import Foul
from eyechart.game.words import word_list
from eyechart.results.tables import counted
from eyechart.site import game as game_pages
from eyechart.site.language import say
from eyechart.site.privacy import public
from eyechart.site.serve.app import HOST, application
from eyechart.site.serve.game import Game
from eyechart.site.serve.guessers import Guessers
from eyechart.site.site import Site
from eyechart.store.logs import logs_in

Say = Callable[[str], None]


def open_game(file: SeasonFile, person: str, max_cost: float | None, warn: Say) -> Game:
    season, folder = file.season, people_folder(file.season.log_dir)
    if not person or person.casefold() in (player.name.casefold() for player in season.players):
        raise EyechartError(f"--name {person}: choose a name that no player of the season has.")
    logs = SeasonLogs.read(season.log_dir, season.name)
    rounds = season_rounds(file.terms(edition=0), logs.ledger)
    refuse_changes(file, logs, rounds)
    rules = rules_here(file.language, season.renderer, season.lettering, season.time_limit)
    # Anchors that `zones` leaves out, or that the file no longer has, are still private.
    known = [
        *word_list(season.words, season.anchors).words,
        *(logs.terms.words if logs.terms else ()),
    ]
    screen, turns = AnchorFilter(rounds, known), turns_in(logs_in(folder), season.name)
    if all(map(screen.is_private, file.words.words)):
        raise EyechartError(f"{file.source.file}: every word is an anchor, so none can be shown.")
    guessers = Guessers(file, rules, folder, max_cost, warn)
    return Game(file, rules, rounds, screen, guessers, person, turns, folder, warn)


def serve(game: Game, port: int, announce: Say, warn: Say) -> None:
    """`announce` gets the page's address. Port 0 is any free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise EyechartError(f"--port {port}: {error.strerror}.") from None
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]

    async def run(pages: Path) -> None:
        await game.guessers.prepare()
        app = application(game, pages, token, port, warn)
        # Its log of requests would hold the token.
        config = uvicorn.Config(app, access_log=False, log_level="error", lifespan="off")
        await _Server(
            config, game, lambda: announce(f"http://{HOST}:{port}/?token={token}"), warn
        ).serve([listener])

    with listener, TemporaryDirectory(prefix="eyechart-serve-") as folder:
        _write_page(game, Path(folder))
        anyio.run(run, Path(folder))


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, game: Game, ready: Callable[[], None], warn: Say):
        super().__init__(config)
        self._game, self._ready, self._warn = game, ready, warn

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Guesses on their way are paid for, so they are waited for."""
        await super().shutdown(sockets)
        if count := self._game.under_way:
            self._warn(f"waiting for {counted(count, 'guess', 'guesses')}. Ctrl-C gives them up.")
        while self._game.under_way and not self.force_exit:
            await anyio.sleep(0.05)


def _write_page(game: Game, folder: Path) -> None:
    site = Site(folder)
    for section in (Path(game_pages.__file__).parent, Path(__file__).parent):
        site.add_section(section)
    title = say("game.title.season", name=public(game.file.season.name))
    site.add_page(
        "index", "serve.html", title=title, language=game.rules.language, fouls=list(Foul)
    )
    site.render()
