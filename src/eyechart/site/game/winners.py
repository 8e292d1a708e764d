"""Who won a game, and who drew and guessed best, in sentences."""

from collections.abc import Sequence

from eyechart.game.results.boards import GameBoard
from eyechart.game.results.scores import Kind
from eyechart.site.formats import percent
from eyechart.site.game.roster import Entrant, Roster, kinds_in
from eyechart.site.language import Text, joined, listed, say


def winners(board: GameBoard, players: Roster) -> Text:
    ranked = [player for player in players.values() if not player.role]
    sentences = []
    if first := _best(ranked, "total"):
        values = {"names": _names(first), "score": percent(first[0].scores["total"].value)}
        state = "leads" if board.is_incomplete else "wins"
        sentences.append(say(f"game.{state}{'.tied' * (len(first) > 1)}", **values))
        level = [p for p in ranked if p.standing.tier == 1 and p not in first]
        if level:
            sentences.append(say("game.lead.unclear", others=_names(level)))
        elif len(first) == 1 and any(player.standing.tier == 2 for player in ranked):
            sentences.append(say("game.lead.real"))
    for kind in ("draw", "guess"):
        # Where no model drew, folders' drawings are all that there is to speak of.
        field = [p for p in ranked if kind in p.scores]
        field = field or [p for p in players.values() if kind in p.scores]
        if best := _best(field, kind):
            key = f"game.{'best' if len(field) > 1 else 'only'}.{kind}"
            sentences.append(
                say(key, names=_names(best), score=percent(best[0].scores[kind].value))
            )
    kinds = kinds_in(players)
    return joined(sentences or [say(f"game.about.{kinds[0] if kinds else 'none'}")])


def _best(players: Sequence[Entrant], kind: Kind) -> list[Entrant]:
    scores = [(round(p.scores[kind].value, 12), p) for p in players if kind in p.scores]
    best = max((score for score, _ in scores), default=None)
    return [player for score, player in scores if score == best]


def _names(players: Sequence[Entrant]) -> Text:
    return listed([player.short for player in players])
