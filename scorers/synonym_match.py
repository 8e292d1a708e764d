"""Draw & Guess's scorer: each guess against the word and its synonyms. It calls no model."""

from collections.abc import Sequence
from logging import getLogger
from pathlib import Path

from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.game.paid_turns import round_of
from eyechart.game.records import Round
from eyechart.game.rounds import Played
from eyechart.game.setup import words_sha256
from eyechart.game.svg.drawing import Foul
from eyechart.game.words import word_list
from eyechart.media.prepare import in_worker, thumbnail
from eyechart.scorers.game_metrics import game_metrics
from eyechart.scorers.scores import INCOMPLETE, in_table, rescorable
from eyechart.store.game import Player, Word
from eyechart.store.outcomes import Outcome

logger = getLogger(__name__)

_LIMITED = "a sample limit was reached first"
# Inspect keeps every explanation until the run ends. The messages have the picture whole.
_LARGEST_PICTURE = 16_000


@rescorable(game_metrics())
def synonym_match(
    words: str | None = None, anchors: str | None = None, zones: str | list[str] | None = None
) -> Scorer:
    """Score with the lists as they are now, so that `inspect score` applies amended synonyms.

    Args:
        words: "zh", "en" or a file. A word that it lacks keeps the synonyms in the log.
        anchors: The file of anchors.
        zones: Those that were played.
    """
    listed = _as_now(words, anchors, zones)
    sha256 = words_sha256(listed)
    current = {word.word: word.accepted for word in listed}

    async def score(state: TaskState, target: Target) -> Score:
        round = round_of(state)
        picture = round.drawing.picture if round.drawing else ""
        if len(picture) > _LARGEST_PICTURE:
            picture = await in_worker(thumbnail, picture)
        result = _score(round, current.get(str(state.sample_id), target.target), picture)
        if result.metadata and str(state.sample_id) in current:
            result.metadata["list_sha256"] = sha256
        return result

    return score


def _as_now(words: str | None, anchors: str | None, zones: object) -> Sequence[Word]:
    for location in (words, anchors):
        if location and Path(location).is_absolute() and not Path(location).exists():
            logger.warning(f"{location} is not there, so the synonyms in the log are used.")
            return ()
    return word_list(words, anchors, zones).words if words else ()


def _score(round: Round, accepted: Sequence[str], picture: str) -> Score:
    word = Word(accepted[0], "", tuple(accepted[1:]))
    played = Played(round.drawer, word, round.panel, round.drawing, round.guesses)
    drawing, guesses, hits, lacking = round.drawing, played.guesses, played.hits, played.lacking
    foul = drawing.foul if drawing else None
    value: dict[str, float] = {}
    if played.counted:
        value["draw"] = sum(name in hits for name in played.counted) / len(played.counted)
    if any(map(played.is_own, round.panel)):
        value["self_guess"] = int(round.drawer.name in hits)
    metadata: dict[str, object] = {
        "foul": foul and foul.value,
        "flags": drawing.flags if drawing else [],
        "accepted": list(accepted),
        "hits": hits,
        "missing": len(lacking),
        "cut_off": (foul is Foul.TRUNCATED) + sum(guess.cut_off for guess in guesses.values()),
        "guess_timeouts": sum(guess.status == "timeout" for guess in guesses.values()),
        "no_answer": sum(guess.status == "no_answer" for guess in guesses.values()),
    }
    causes = {name: round.failures.get(name, _LIMITED) for name in lacking}
    if causes:
        metadata |= {"outcome": Outcome.MISSING.value, "cause": "; ".join(causes.values())}
    said = " | ".join(_short(guess.text) for guess in guesses.values() if guess.text)
    return Score(
        value=value,
        answer=f"foul: {foul}" if foul else said,
        explanation="\n\n".join(
            [INCOMPLETE] * bool(causes) + _explanation(played, causes, picture)
        ),
        metadata=metadata,
    )


def _explanation(played: Played, causes: dict[str, str], uri: str) -> list[str]:
    if not (drawing := played.drawing) or not drawing.is_settled:
        return [f"No picture: {in_table(causes[played.drawer.name])}"]
    picture = [f"![The drawing]({uri})"] if uri else []
    if drawing.foul:
        return [f"**Foul: {drawing.foul}.** {in_table(drawing.cause)}", *picture]
    rows = [_cells("Guesser", "Guess", "Result", "Counts"), "|---|---|---|---|"]
    rows += [_row(played, player, causes) for player in played.panel]
    notes = [] if played.counted else ["No guesser counts, so there is no draw score."]
    if drawing.flags:
        notes.append(f"Flagged: {', '.join(map(in_table, drawing.flags))}.")
    return ["\n".join(rows), *notes, *picture]


def _row(played: Played, player: Player, causes: dict[str, str]) -> str:
    if guess := played.guesses.get(player.name):
        said = in_table(_short(guess.text)) if guess.text else f"*{guess.status.replace('_', ' ')}*"
        result = "**hit**" if player.name in played.hits else "miss"
    else:
        said, result = in_table(causes[player.name]), "missing"
    counts = "no: self" if played.is_own(player) else "yes" if player.ranked else "no: reference"
    return _cells(in_table(player.name), said, result, counts)


def _cells(*cells: str) -> str:
    return f"| {' &emsp; | '.join(cells)} |"  # The viewer's tables have no padding.


def _short(text: str) -> str:
    return line if len(line := " ".join(text[:200].split())) <= 60 else f"{line[:59]}…"
