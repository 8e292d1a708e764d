"""Draw & Guess, after the benchmark by 硅星人Pro: one model draws in SVG, and the others guess."""

from functools import partial
from typing import Annotated

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample

from eyechart.calls.call import DEFAULT_CONFIG
from eyechart.calls.display import sample_list, title_note, without_markup
from eyechart.calls.models import check_roles
from eyechart.calls.watch import Watch
from eyechart.game import players
from eyechart.game.records import PaidTurns
from eyechart.game.svg.render import Renderer
from eyechart.game.words import word_list, words_sha256
from eyechart.options import Between, as_names, parse_options
from eyechart.scorers.synonym_match import synonym_match
from eyechart.solvers.draw_guess import draw, draw_prompt, guess_panel, render_svg
from eyechart.store.description import Origin
from eyechart.store.record import ANCHOR, DataRecord, Language, RunRecord


@task
def draw_guess(
    words: str = "zh",
    anchors: str | None = None,
    zones: str | list[str] | None = None,
    references: str | list[str] | None = None,
    drawings: str | None = None,
    renderer: Renderer = "cairosvg",
    lettering: bool = False,
    time_limit: Annotated[int, Between(1)] = players.TIME_LIMIT,
    language: Language | None = None,
    **unknown: object,
) -> Task:
    """Draw each word as SVG; the `guessers` name it from the picture alone.

    Scores compare only on the same words, language, renderer, checks and time limit.

    Args:
        words: "zh", "en", or a word list of your own.
        anchors: A private word list, played with the others.
        zones: Only these: "regular,action".
        references: Guessers who play but don't count.
        drawings: A folder of `<word>.svg` files in place of a drawer, or "samples" for ours.
        renderer: "cairosvg", or "resvg" (an extra), which is closer to a browser.
        lettering: Foul a drawing that writes its answer in strokes (an extra).
        time_limit: Seconds for each drawing and each guess, not counting queueing.
        language: Of the prompts, "zh" or "en". By default, the words'.
    """
    options = {"renderer": renderer, "lettering": lettering, "time_limit": time_limit}
    parse_options(draw_guess, {**options, "language": language, **unknown})
    check_roles("guessers")

    listed = word_list(words, anchors, zones)
    folder = None if drawings is None else players.DrawingFolder(drawings, listed.words)
    rules = players.rules_here(language or listed.language, renderer, lettering, time_limit)
    lineup = players.Lineup(as_names(references or []), folder)
    samples = [
        Sample(f"{w.zone} · {w.word}", id=w.word, target=[*w.accepted], metadata={"zone": w.zone})
        for w in listed.words
        if folder is None or w.word in folder.svgs
    ]
    is_alone = not (folder or players.named_guessers() or players.season_players.get())
    labels = {
        f"words={listed.name}": True,
        "private anchors": any(word.zone == ANCHOR for word in listed.words),
        renderer: True,
        "lettering": lettering,
        f"drawings={folder and folder.name}": folder,
        "self-guessing (no draw score)": is_alone,
    }
    tags = ["Draw & Guess", *(without_markup(tag) for tag, applies in labels.items() if applies)]
    origin: Origin = "published" if listed.location in ("zh", "en") else "file"
    data = DataRecord(origin=origin, location=listed.location, sha256=words_sha256(listed.words))
    record = RunRecord(benchmark="draw_guess", data=data, scoring="synonym_match", rules=rules)
    record.prompt_sha256 = players.prompts_sha256(rules.language, renderer)
    record.arguments += unknown  # A log's unknown options.
    checks = [partial(lineup.check, time_limit)]
    return Task(
        dataset=MemoryDataset(samples, name=without_markup(listed.name), location=listed.location),
        # In `setup`, the round is opened even when `--solver` replaces the rest.
        setup=draw_prompt(lineup, rules),
        solver=[draw(lineup, rules, folder), render_svg(rules), guess_panel(lineup, rules)],
        scorer=synonym_match(listed.location, listed.anchors, zones),
        version=1,
        config=DEFAULT_CONFIG,
        early_stopping=Watch(checks, closing=title_note if is_alone else None, keeps=PaidTurns),
        display_name=", ".join(tags),
        tags=tags,
        metadata=record.as_metadata(),
        viewer=sample_list(record.scoring, ("draw", "self_guess")),
    )
