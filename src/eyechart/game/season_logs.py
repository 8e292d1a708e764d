"""Everything that a season's logs hold."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from logging import getLogger

from inspect_ai.log import EvalLog, EvalSample

from eyechart.calls.resume import gather, warn_of_lost_calls
from eyechart.errors import EyechartError
from eyechart.game.paid_turns import ROUND, PaidTurns
from eyechart.store.game import Player, SeasonRecord
from eyechart.store.logs import Guard, logs_in, refusing
from eyechart.store.outcomes import score_of
from eyechart.store.record import RunRecord

logger = getLogger(__name__)


@dataclass
class SeasonLogs:
    ledger: PaidTurns = field(default_factory=PaidTurns)
    record: RunRecord | None = None
    """The newest log's."""
    players: dict[str, Player] = field(default_factory=dict)
    """Everyone who has been entered, as last entered."""
    scored_with: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """The answers that the newest score accepted, by drawer and word."""
    failures: dict[str, str] = field(default_factory=dict)
    """Why a player's call last failed."""
    newest: dict[str, EvalLog] = field(default_factory=dict)
    """Each drawer's newest log."""

    @classmethod
    def read(cls, log_dir: str, name: str, *, keep_recovered: bool = False) -> "SeasonLogs":
        """With `keep_recovered`, what a killed run left in Inspect's buffer becomes a log."""
        headers = []
        for header in logs_in(log_dir):
            if not (season := getattr(RunRecord.of(header), "season", None)):
                logger.warning(f"{header.location} is no season's log, and is left out.")
            elif season.name != name:
                raise EyechartError(
                    f"{log_dir} holds the season {season.name}, not {name}. "
                    "Give each season its own log_dir."
                )
            else:
                headers.append(header)
        latest = max((_age(header)[0] for header in headers), default=0)
        warn_of_lost_calls([header for header in headers if _age(header)[0] == latest])
        logs = cls()
        logs.add(headers, keep_recovered=keep_recovered)
        return logs

    @property
    def terms(self) -> SeasonRecord | None:
        return self.record.season if self.record else None

    def add(
        self, headers: Iterable[EvalLog], *, keep_recovered: bool = False, guard: Guard = refusing
    ) -> None:
        for header in (ordered := sorted(headers, key=_age)):
            self.record = RunRecord.of(header)
            self.players |= {p.name: p for p in self.terms.players} if self.terms else {}
        gather(self, ordered, keep_recovered=keep_recovered, guard=guard)

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        self.ledger.add(sample)
        self.newest[sample.metadata.get("player", "")] = log
        self.failures |= sample.store.get(ROUND, {}).get("failures", {})
        if (score := score_of(log, sample)) and score.metadata:
            self.scored_with[sample.metadata["player"], str(sample.id)] = score.metadata["accepted"]


def _age(header: EvalLog) -> tuple[int, str]:
    record = RunRecord.of(header)
    return record.season.edition if record and record.season else 0, header.eval.created
