"""All that the page is told. It has no anchor, no word still to be guessed, and no error's text."""

from dataclasses import asdict
from typing import Any

from eyechart.game.people import PersonTurn
from eyechart.game.results.standings import baselines
from eyechart.game.rounds import ScoredRound, players_in
from eyechart.rules.guesses import is_hit
from eyechart.site.game.cards import guess_line
from eyechart.site.privacy import public
from eyechart.site.serve.game import PersonsGame, turn_id
from eyechart.store.game import Player


def view(game: PersonsGame) -> dict[str, Any]:
    drawing, guessing = game.latest("draw"), game.latest("guess")
    return {
        "draw": _drawing(game, drawing) if drawing and not drawing.is_skipped else None,
        "guess": guessing and _guessing(game, guessing),
        "left": {"draw": len(game.to_draw()), "guess": len(game.to_guess())},
        "unguessed": len(game.unguessed()),
        "waiting": len(game.calls),
        "scores": [
            {"name": public(name)} | {kind: asdict(r.share) for kind, r in own.items() if r.share}
            for person in baselines(game.turns, game.rounds)
            for name, own in [(person.name, person.scores), *person.models.items()]
        ],
    }


def _drawing(game: PersonsGame, turn: PersonTurn) -> dict[str, Any]:
    found: dict[str, Any] = {"turn": turn_id(turn), "word": turn.word, "is_open": turn.is_open}
    if not (drawing := turn.drawing):
        return found
    panel = [p for p in players_in(game.rounds) if p.name in turn.panel and drawing.is_valid]
    round = ScoredRound(
        Player(name=turn.person), game.words[turn.word], panel, drawing, turn.guesses
    )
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
