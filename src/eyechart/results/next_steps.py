"""The commands that finish an incomplete row."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from inspect_ai.model import GenerateConfig

from eyechart.errors import EyechartError
from eyechart.results.markings import MarkedBy, Scores, own_marking
from eyechart.store.imported import IMPORTED_LOG
from eyechart.store.sources import Source

_COMPLETED = "COMPLETED_LOG"
_COPY = re.compile(r"-scored(-\d+)?(?=\.\w+$)")


@dataclass
class NextSteps:
    logs: list[str] = field(default_factory=list)
    """Those for which `eyechart complete` is enough."""
    rescoring: list[list[str]] = field(default_factory=list)
    """Commands for the runs that `inspect score` marked."""
    rejudged: bool = False
    """Whether a run went on under another judge, which leaves nothing to do for it here."""
    suite: str | None = None
    """The file of the suite that ran it."""
    imported: bool = False
    remedies: list[str] = field(default_factory=list)
    """What must change before the missing calls can succeed."""

    @property
    def kind(self) -> Literal["complete", "rescore", "rejudged", "imported"]:
        if self.imported:
            return "imported"
        if self.rescoring:
            return "rescore"
        return "rejudged" if self.rejudged and not self.logs else "complete"

    def commands(self, shown: Callable[[str], str] = str) -> list[str]:
        if self.suite:
            return [shlex.join(["eyechart", "run", shown(self.suite)])]
        first = (
            [["eyechart", "complete", *self.logs]] if self.logs or self.kind == "complete" else []
        )
        return [shlex.join(map(shown, words)) for words in first + self.rescoring]

    def advice(self, lead: str = "To finish") -> str:
        if self.imported:
            return IMPORTED_LOG
        if self.kind == "rejudged":
            return "The run went on under another judge or a newer rule, and is in that ranking."
        commands = " ; then ".join(self.commands())
        if self.remedies:
            lead = f"{' '.join(self.remedies)} {lead} after that"
        if self.kind == "complete":
            return f"{lead}: {commands}"
        named = f" {_COMPLETED} is the log that `eyechart complete` names."
        return (
            "`inspect score` gave these marks, so the run's own log must be complete and then "
            f"scored again.{named * (_COMPLETED in commands)} {lead}: {commands}"
        )

    def add(self, lacking: Scores, of_run: Sequence[Scores]) -> None:
        """`of_run` is every set of scores in the logs of `lacking`'s run, oldest first."""
        if self.suite or self.imported:
            return
        own = [scores for scores in of_run if scores.is_own]
        latest = own[-1] if own else None
        if lacking.is_own:
            if latest and latest.marking == lacking.marking:
                self.logs.append(lacking.source.location)
            else:
                self.rejudged = True
            return
        if latest and latest.is_complete:
            self.rescoring.append(
                score_command(latest.source.location, lacking.marking, lacking.source)
            )
            return
        source = (latest or lacking).source
        log = source.location if latest else _COPY.sub("", source.location)
        if not latest and log == source.location:  # Its own scores were overwritten.
            self.rescoring.append(score_command(log, own_marking(source), source, "overwrite"))
        self.rescoring.append(["eyechart", "complete", log])
        self.rescoring.append(score_command(_COMPLETED, lacking.marking, lacking.source))


def score_command(log: str, marking: MarkedBy, source: Source, action: str = "append") -> list[str]:
    """`source` is a log that was marked so."""
    judge = _judge_flags(marking, source) if marking.judge else ()
    scorer = ["--scorer", f"eyechart/{marking.scorer}", *judge]
    return ["inspect", "score", log, *scorer, "--action", action, "--overwrite"]


def _judge_flags(marking: MarkedBy, source: Source) -> Iterator[str]:
    settings = marking.judge_settings or {}
    role = {key: settings[key] for key in settings if key in GenerateConfig.model_fields}
    if args := {key: settings[key] for key in settings if key not in role}:
        role["model_args"] = args
    judge = json.dumps({"model": marking.judge, **role}) if role else marking.judge
    yield from ("--model-role", f"grader={judge}")
    if file := _prompt_file(marking, source):
        yield from ("-S", f"judge_prompt={file}")


def _prompt_file(marking: MarkedBy, source: Source) -> str | None:
    """None for our own prompt."""
    from eyechart.scorers.judge import JudgePrompt

    given = [(each.options or {}).get("judge_prompt") for each in source.header.eval.scorers or []]
    for file in (None, *given, source.record.judge_prompt):
        with suppress(EyechartError):
            if JudgePrompt.load(file).sha256 == marking.judge_prompt_sha256:
                return file
    return "JUDGE_PROMPT_FILE"
