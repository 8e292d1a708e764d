"""How a run is titled and listed in the terminal and the viewer."""

import os
import shlex
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from inspect_ai.log import EvalLog, EvalSampleSummary
from inspect_ai.viewer import ScoreColorScale, TaskSamplesColumn, TaskSamplesView, ViewerConfig


def option_labels(options: Mapping[str, object]) -> list[str]:
    return [key if value is True else f"{key}={value}" for key, value in options.items() if value]


def without_markup(text: str) -> str:
    """Inspect's terminal reads square brackets in a user's names as markup."""
    kept = "".join(char for char in text if unicodedata.category(char) != "Cc")
    return kept.replace("[", "(").replace("]", ")")


def sample_list(scorer: str, keys: Sequence[str] = ()) -> ViewerConfig:
    """Question, reference, answer and verdict in colour. `keys` are those of a score's value."""
    columns = [TaskSamplesColumn(id=name) for name in ("sampleId", "input", "target", "answer")]
    # The status column puts a green tick on wrong answers too.
    hidden = [
        TaskSamplesColumn(id=name, visible=False) for name in ("sampleStatus", "tokens", "duration")
    ]
    scores = [TaskSamplesColumn.score(scorer, key) for key in keys or [scorer]]
    scale = ScoreColorScale(palette="good-high", min=0, max=1)
    return ViewerConfig(
        task_samples_view=TaskSamplesView(
            name="Questions",
            columns=[*columns, *scores, *hidden],
            score_color_scales=dict.fromkeys(keys or [scorer], scale),
        )
    )


def shown_location(log: EvalLog) -> str:
    """Where `log` is, ready to paste into a shell."""
    return shlex.quote(log.location.removeprefix("file://").removeprefix(os.getcwd() + os.sep))


Closing = Callable[[EvalLog, list[EvalSampleSummary]], str]
"""What a task says of its run at the end."""


def title_note(log: EvalLog, samples: list[EvalSampleSummary]) -> str:
    """For a score that could be mistaken for the benchmark's own."""
    return f"NOTE: {log.eval.task_display_name}"
