"""Serving a person's game until Ctrl-C."""

import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio
import uvicorn

from eyechart.errors import EyechartError
from eyechart.game.svg.drawing import Foul
from eyechart.results.tables import counted
from eyechart.site.language import say
from eyechart.site.privacy import public
from eyechart.site.serve.app import HOST, application
from eyechart.site.serve.game import PersonsGame
from eyechart.site.site import Site

Printer = Callable[[str], None]


def serve(game: PersonsGame, port: int, announce: Printer, warn: Printer) -> None:
    """`announce` gets the page's address. Port 0 is any free one."""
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
                warn(f"waiting for {counted(count, 'guess', 'guesses')}. Ctrl-C gives them up.")
            while game.calls and not self.force_exit:
                await anyio.sleep(0.05)

    async def run(pages: Path) -> None:
        await game.guessers.prepare()
        app = application(game, pages, token, port)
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
