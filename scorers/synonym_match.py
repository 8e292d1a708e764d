"""Draw & Guess's scorer: each guess against the word and its synonyms. It calls no model."""

from collections import Counter
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric
from inspect_ai.solver import TaskState

from eyechart.errors import logger
from eyechart.game.records import Round, ScoredRound, round_of
from eyechart.game.svg.render import Foul
from eyechart.game.words import word_list, words_sha256
from eyechart.media.images import in_worker, thumbnail
from eyechart.scorers.scores import INCOMPLETE, in_table, incomplete, rescorable
from eyechart.store.marks import Outcome
from eyechart.store.record import Word

_LIMITED = "a sample limit was reached first"
# Inspect keeps every explanation until the run ends. The messages have the picture whole.
_LARGEST_PICTURE = 16_000


@metric
def shares() -> Metric:
    """`draw` with its standard error over words, and `self_guess`. Absent with no such guesser."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        values = [sample.score.as_dict() for sample in scores]
        means = {}
        for name in ("draw", "self_guess"):
            if each := [float(value[name] or 0) for value in values if name in value]:
                means[name] = fmean(each)
                means.setdefault("stderr", stdev(each) / sqrt(len(each)) if len(each) > 1 else 0)
        return means

    return compute


@metric(scores="unreduced")
def tallies() -> Metric:
    """In all epochs: words, drawings fouled or flagged, and calls that went wrong."""

    def compute(scores: list[SampleScore]) -> dict[str, int]:
        notes = [sample.score.metadata or {} for sample in scores]
        calls = ("missing", "no_answer", "guess_timeouts", "cut_off")
        return {
            "words": len(notes),
            "fouls": sum(note.get("foul") is not None for note in notes),
            "flagged": sum(bool(note.get("flags")) for note in notes),
        } | {name: sum(note.get(name, 0) for note in notes) for name in calls}

    return compute


@rescorable([shares(), incomplete(), tallies()])
def synonym_match(
    words: str | None = None, anchors: str | None = None, zones: str | list[str] | None = None
) -> Scorer:
    """Score with the lists as they are now, so that `inspect score` applies amended synonyms.

    Args:
        words: "zh", "en" or a file. A word that it lacks keeps the synonyms in the log.
        anchors: The file of anchors.
        zones: Those that were played.
    """
    files = map(Path, filter(None, (words, anchors)))
    if gone := [file for file in files if file.is_absolute() and not file.exists()]:
        logger.warning(f"{gone[0]} is not there, so the synonyms in the log are used.")
    listed = word_list(words, anchors, zones).words if words and not gone else ()
    sha256, current = words_sha256(listed), {word.word: word for word in listed}

    async def score(state: TaskState, target: Target) -> Score:
        round, id = round_of(state), str(state.sample_id)
        picture = round.drawing.picture if round.drawing else ""
        if len(picture) > _LARGEST_PICTURE:
            picture = await in_worker(thumbnail, picture)
        word = current.get(id) or Word(target[0], "", tuple(target.target[1:]))
        return _score(round, word, picture, {"list_sha256": sha256} if id in current else {})

    return score


def _score(round: Round, word: Word, picture: str, more: dict[str, str]) -> Score:
    scored = ScoredRound(round.drawer, word, round.panel, round.drawing, round.guesses)
    foul, guesses, hits = scored.foul, scored.guesses.values(), scored.hits
    value = {"draw": fmean(name in hits for name in scored.counted)} if scored.counted else {}
    if any(map(scored.is_own, round.panel)):
        value["self_guess"] = int(round.drawer.name in hits)
    causes = {name: round.failures.get(name, _LIMITED) for name in scored.lacking}
    ended = Counter(guess.status for guess in guesses)
    metadata: dict[str, object] = {
        "foul": foul and foul.value,
        "flags": round.drawing.flags if round.drawing else [],
        "accepted": list(word.accepted),
        "hits": hits,
        "missing": len(causes),
        "cut_off": (foul is Foul.TRUNCATED) + sum(guess.cut_off for guess in guesses),
        "guess_timeouts": ended["timeout"],
        "no_answer": ended["no_answer"],
    }
    if causes:
        metadata |= {"outcome": Outcome.MISSING.value, "cause": "; ".join(causes.values())}
    answer = f"foul: {foul}" if foul else " | ".join(_short(g.text) for g in guesses if g.text)
    explanation = "\n\n".join([INCOMPLETE] * bool(causes) + _explanation(scored, causes, picture))
    return Score(value=value, answer=answer, explanation=explanation, metadata=metadata | more)


def _explanation(round: ScoredRound, causes: dict[str, str], uri: str) -> list[str]:
    if not (drawing := round.drawing) or not drawing.is_settled:
        return [f"No picture: {in_table(causes[round.drawer.name])}"]
    picture = [f"![The drawing]({uri})"] if uri else []
    if drawing.foul:
        return [f"**Foul: {drawing.foul}.** {in_table(drawing.cause)}", *picture]
    rows = [("Guesser", "Guess", "Result", "Counts")]
    for player in round.panel:
        if guess := round.guesses.get(player.name):
            status = f"*{guess.status.replace('_', ' ')}*"
            said = in_table(_short(guess.text)) if guess.text else status
            result = "**hit**" if player.name in round.hits else "miss"
        else:
            said, result = in_table(causes[player.name]), "missing"
        counts = "no: self" if round.is_own(player) else "yes" if player.ranked else "no: reference"
        rows.append((in_table(player.name), said, result, counts))
    head, *body = (f"| {' &emsp; | '.join(row)} |" for row in rows)  # The viewer pads no cell.
    notes = [] if round.counted else ["No guesser counts, so there is no draw score."]
    if drawing.flags:
        notes.append(f"Flagged: {', '.join(map(in_table, drawing.flags))}.")
    return ["\n".join([head, "|---|---|---|---|", *body]), *notes, *picture]


def _short(text: str) -> str:
    return line if len(line := " ".join(text[:200].split())) <= 60 else f"{line[:59]}…"
