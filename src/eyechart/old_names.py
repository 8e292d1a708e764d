"""Where released modules and names are now. Programs that import the old ones keep working.

When you move or rename anything public, add a line here. tests/test_old_names.py has every name
of each release.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

MODULES = {
    "cli.audit_tables": "audits.tables",
    "cli.compare_tables": "results.compare_tables",
    "cli.season_tables": "results.season_tables",
    "datasets.drawings": "game.drawings",
    "datasets.jsonl": "files.jsonl",
    "datasets.parquet": "files.parquet",
    "datasets.rows": "files.rows",
    "datasets.spool": "files.spool",
    "datasets.tables": "files.tables",
    "datasets.word_table": "game.word_table",
    "datasets.words": "game.words",
    "datasets.zones": "game.zones",
    "game.ledger": "game.paid_turns",
    # `from eyechart.seasons import archive` looks under the package's new name.
    "game.seasons.archive": "game.season_logs",
    "game.seasons.owed": "game.seasons.remaining",
    "game.seats": "game.players",
    "paths": "files.paths",
    "results.agreement": "stats.agreement",
    "results.game_boards": "game.results.boards",
    "results.game_drawings": "game.results.drawings",
    "results.game_effects": "game.results.effects",
    "results.game_effort": "game.results.effort",
    "results.game_rates": "game.results.rates",
    "results.game_scores": "game.results.scores",
    "results.games": "game.rounds",
    "results.intervals": "stats.intervals",
    "results.loose_games": "game.results.single_runs",
    "results.naming": "store.naming",
    "results.outcomes": "store.outcomes",
    "results.paired": "stats.paired",
    "results.prices": "store.prices",
    "results.published": "store.published",
    "results.record": "store.record",
    "results.secrets": "game.results.anchors",
    "results.sources": "store.sources",
    "results.standings": "game.results.standings",
    "runs.history": "store.logs",
    "seasons": "game.seasons",
    "seasons.archive": "game.season_logs",
    "seasons.changes": "game.seasons.changes",
    "seasons.file": "game.seasons.file",
    "seasons.owed": "game.seasons.remaining",
    "seasons.play": "game.seasons.play",
    "textfiles": "files.text",
    "yamlfiles": "files.yaml",
}

# By the module that had them, under the name that it has now. "Class.attribute" was renamed in its
# class; any other name is now the one given, in the module before the colon if there is one.
NAMES = {
    "acuity.families": {"Ladder": "ChartFamily", "LADDERS": "CHART_FAMILIES"},
    "acuity.thresholds": {"Rung": "QuestionLevel"},
    "answers.labels": {
        "also_correct": "answers.prose_labels:also_correct",
        "announced": "answers.labelled_lines:announced",
        "concluded_correct": "answers.prose_labels:concluded_correct",
        "has_label": "answers.prose_labels:has_label",
        "in_general": "answers.prose_labels:in_general",
        "in_prose": "answers.prose_labels:in_prose",
        "line_of": "answers.labelled_lines:line_of",
        "mentioned": "answers.prose_labels:mentioned",
        "on_own_line": "answers.labelled_lines:on_own_line",
        "opens_a_list": "answers.labelled_lines:opens_a_list",
        "opens_with_label": "answers.prose_labels:opens_with_label",
        "reworded": "answers.labelled_lines:reworded",
        "stands_alone": "answers.labelled_lines:stands_alone",
        "stops_in_a_walk": "answers.labelled_lines:stops_in_a_walk",
        "without_remarks": "answers.prose_labels:without_remarks",
    },
    "answers.prose": {"RETRACTION": "CHANGE_OF_MIND"},
    "audits.filled": {"Ticket": "ItemId"},
    "audits.tables": {
        "print_findings": "retired:print_findings",
        "print_sheet": "retired:print_sheet",
        "progress": "cli.terminal:tell",
    },
    "cli.terminal": {"print_table": "retired:print_table", "printable": "results.tables:printable"},
    "datasets.perceptionbench": {
        "PLACEHOLDER": "datasets.questions:PLACEHOLDER",
        "perception_questions": "retired:perception_questions",
        "shown_problem": "datasets.questions:shown",
    },
    "datasets.questions": {"index_questions": "datasets.indexing:index_questions"},
    "datasets.vstar": {
        "shown_question": "datasets.questions:shown",
        "vstar_questions": "retired:vstar_questions",
    },
    "files.rows": {"Row.blamed": "naming_errors"},
    "game.drawings": {"Portfolio": "DrawingFolder", "portfolio": "drawing_folder"},
    "game.paid_turns": {"Ledger": "PaidTurns", "drawing_on": "retired:drawing_on"},
    "game.players": {
        "Seat": "Participant",
        "Seating": "SeasonPlayers",
        "seated": "playing_season",
        "Table": "Lineup",
        "Lineup.seats": "drawer_and_guessers",
    },
    "game.records": {
        "Price": "store.prices:Price",
        "Rules": "store.game:Rules",
        "Terms": "store.game:SeasonRecord",
    },
    "game.results.anchors": {"Screen": "AnchorFilter"},
    "game.rounds": {"Account": "PlayerCalls", "accounts": "calls_by_player"},
    "game.season_logs": {"Archive": "SeasonLogs"},
    "game.seasons.remaining": {"Owed": "RemainingCalls", "owed": "remaining_calls"},
    "probes.family": {"LEVELS": "datasets.benchmark:HARDEST"},
    "results.compare_tables": {"print_comparison": "retired:print_comparison"},
    "results.season_tables": {
        "print_owed": "retired:print_owed",
        "print_standings": "retired:print_standings",
    },
    "results.tables": {
        "game_notes": "results.season_tables:game_notes",
        "sections": "results.report_tables:sections",
        "standings_grid": "results.season_tables:standings_grid",
    },
    "runs.display": {"labels": "retired:labels"},
    "runs.faults": {"Reach.PASSING": "TEMPORARY"},
    "runs.notice": {"threshold_notice": "acuity.thresholds:threshold_notice"},
    "scorers.perception_judge": {"ATTEMPTS": "scorers.grader:ATTEMPTS"},
    "solvers.perception_prompt": {"interleave": "solvers.question_prompt:interleave"},
    "solvers.vstar_prompt": {"prompt_text": "retired:prompt_text"},
    "solvers.zoom": {"MOST_ZOOMS": "datasets.benchmark:MOST_ZOOMS"},
    "stats.intervals": {
        "RESAMPLES": "stats.bootstrap:RESAMPLES",
        "accuracy": "stats.bootstrap:accuracy",
    },
    "store.logs": {"History": "runs.replay:History"},
}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        if package != "eyechart":
            return None
        if name in MODULES:
            return ModuleSpec(fullname, _Moved(MODULES[name]))
        if name in NAMES and (spec := PathFinder.find_spec(fullname, path)) and spec.loader:
            _add_names_on_loading(spec.loader, NAMES[name])
            return spec
        return None


class _Moved(Loader):
    def __init__(self, name: str) -> None:
        self._name = name

    def exec_module(self, module: ModuleType) -> None:
        """The old name is the very same module, so that patching it still has an effect."""
        sys.modules[module.__name__] = import_module(f"eyechart.{self._name}")


def _add_names_on_loading(loader: Loader, names: dict[str, str]) -> None:
    execute = loader.exec_module

    def exec_module(module: ModuleType) -> None:
        def look_up(name: str) -> object:
            if name not in names:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            home, _, new = names[name].rpartition(":")
            return getattr(import_module(f"eyechart.{home}") if home else module, new)

        execute(module)
        vars(module)["__getattr__"] = look_up
        for old, new in names.items():
            if "." in old:
                owner = getattr(module, old.partition(".")[0])
                setattr(owner, old.partition(".")[2], getattr(owner, new))

    vars(loader)["exec_module"] = exec_module
