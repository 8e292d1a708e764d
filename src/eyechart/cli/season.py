"""`eyechart season play`."""

from contextlib import nullcontext
from pathlib import Path

from eyechart.calls.folders import sole_use
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.progress import progress
from eyechart.cli.terminal import show, tell
from eyechart.game.people import people_folder, turns_in
from eyechart.game.results.baselines import baselines
from eyechart.game.rounds import season_rounds
from eyechart.game.season_logs import SeasonLogs
from eyechart.game.seasons.changes import refuse_changes
from eyechart.game.seasons.file import SeasonFile
from eyechart.game.seasons.play import play, to_replay
from eyechart.game.seasons.remaining import remaining_calls
from eyechart.results.season_tables import remaining_section, standings_sections
from eyechart.store.logs import logs_in


def play_season(path: Path, dry_run: bool) -> bool:
    """Whether nothing went wrong."""
    load_dotenv()
    file = SeasonFile.read(path)
    with nullcontext() if dry_run else sole_use(file.season.log_dir, "`season play`"):
        logged = SeasonLogs.read(file.season.log_dir, file.season.name, keep_recovered=not dry_run)
        season = file.terms(edition=logged.terms.edition + 1 if logged.terms else 1)
        rounds = season_rounds(season, logged.ledger)
        refuse_changes(file, logged, rounds)
        remaining = remaining_calls(rounds, file.language, file.season.renderer)
        if dry_run:
            show([remaining_section(season, remaining)])
            return True
        errors = []
        if due := to_replay(season, logged, rounds):
            totals = {each.player.name: each.calls for each in remaining if each.calls}
            calls = sum(totals.values())
            tell(
                f"Making up to {calls:,} calls." if calls else "Scoring again. No model is called."
            )
            with progress(totals) as on_turn:
                logs = play(file, season, logged, due, on_turn)
            if not logs:  # Ctrl-C.
                logged = SeasonLogs.read(file.season.log_dir, file.season.name)
            logged.add(logs)
            errors = [log.error.message for log in logs if log.status == "error" and log.error]
            rounds = season_rounds(season, logged.ledger)
    turns = turns_in(logs_in(people_folder(file.season.log_dir)), season.name)
    show(standings_sections(season, rounds, logged.failures, path, baselines(turns, rounds)))
    for error in dict.fromkeys(errors):
        tell(f"A run failed: {error}")
    return not errors and not any(round.lacking for round in rounds)
