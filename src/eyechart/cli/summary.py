"""A run's result in three lines."""

from inspect_ai.log import EvalLog

from eyechart.calls.display import shown_location
from eyechart.calls.faults import remedy
from eyechart.inspect_internals import read_summaries
from eyechart.store.outcomes import Outcome, is_complete, metrics_of, questions_asked, score_of

_SHARES = ("draw", "self_guess")
_GAME_COUNTS = ("fouls", "no_answer", "guess_timeouts", "missing", "cut_off")


def summary(log: EvalLog) -> str:
    lines = [f"{log.eval.task_display_name}: {log.eval.model}"]
    metrics = metrics_of(log) if log.status == "success" else {}
    if "fouls" in metrics and "words" in metrics:
        shares = [f"{name} {metrics[name]:.1%}" for name in _SHARES if name in metrics]
        counts = [f"{metrics[name]:.0f} {name.replace('_', ' ')}" for name in _GAME_COUNTS]
        lines.append(f"  {', '.join(shares)} on {questions_asked(log)} words: {', '.join(counts)}")
    elif metrics:
        counts = [
            f"{metrics[name]:.0f} {name.replace('_', ' ')}"
            for name in (*Outcome, "cut_off")
            if name in metrics
        ]
        names = ("score", "score_stderr") if "score_stderr" in metrics else ("accuracy", "stderr")
        lines.append(
            f"  {metrics[names[0]]:.1%} (standard error {metrics[names[1]]:.1%}) "
            f"of {questions_asked(log)}: {', '.join(counts[:-1])}; {counts[-1]}"
        )
    if is_complete(log):
        return "\n".join([*lines, f"  Complete: {shown_location(log)}"])
    scores = filter(None, (score_of(log, sample) for sample in read_summaries(log.location)))
    causes = {(score.metadata or {}).get("cause", "") for score in scores}
    lead = "Once the server is changed" if any(map(remedy, causes)) else "To finish it"
    return "\n".join([*lines, f"  INCOMPLETE. {lead}: eyechart complete {shown_location(log)}"])
