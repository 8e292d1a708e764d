"""Draw & Guess, after the benchmark by 硅星人Pro: one model draws in SVG, and the others guess."""

from typing import Annotated

from inspect_ai import Task, task

from eyechart.calls.checks import check_roles
from eyechart.game.players import TIME_LIMIT, Lineup, drawing_folder
from eyechart.game.setup import rules_here, run_settings, word_dataset
from eyechart.game.svg.drawing import Renderer
from eyechart.game.words import word_list
from eyechart.options import Between, as_names, parse_options
from eyechart.scorers.synonym_match import synonym_match
from eyechart.solvers.draw_guess import draw, draw_prompt, guess_panel, render_svg
from eyechart.store.game import Language


@task
def draw_guess(
    words: str = "zh",
    anchors: str | None = None,
    zones: str | list[str] | None = None,
    references: str | list[str] | None = None,
    drawings: str | None = None,
    renderer: Renderer = "cairosvg",
    lettering: bool = False,
    time_limit: Annotated[int, Between(1)] = TIME_LIMIT,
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
    folder = None if drawings is None else drawing_folder(drawings, listed.words)
    rules = rules_here(language or listed.language, renderer, lettering, time_limit)
    lineup = Lineup(as_names(references or []), folder)
    return Task(
        dataset=word_dataset(listed, folder),
        # In `setup`, the round is opened even when `--solver` replaces the rest.
        setup=draw_prompt(lineup, rules),
        solver=[draw(lineup, rules, folder), render_svg(rules), guess_panel(lineup, rules)],
        scorer=synonym_match(listed.location, listed.anchors, zones),
        version=1,
        **run_settings(listed, rules, lineup, ignored=unknown),
    )
