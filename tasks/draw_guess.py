"""Draw & Guess, after the benchmark by 硅星人Pro: one model draws in SVG, and the others guess."""

from functools import partial
from typing import Annotated

from inspect_ai import Task, task

from eyechart.calls.call import DEFAULT_CONFIG
from eyechart.calls.display import sample_list, title_note
from eyechart.calls.roles import check_roles
from eyechart.calls.watch import Watch
from eyechart.files.paths import user_path
from eyechart.game.drawings import drawing_folder
from eyechart.game.paid_turns import PaidTurns
from eyechart.game.players import Lineup, in_season
from eyechart.game.setup import SELF_GUESSING, game_labels, game_record, rules_here, word_dataset
from eyechart.game.svg.drawing import Renderer
from eyechart.game.turns import TIME_LIMIT, check_players
from eyechart.game.words import word_list
from eyechart.options import (
    Between,
    as_names,
    as_text,
    parse_options,
)
from eyechart.scorers.synonym_match import synonym_match
from eyechart.solvers.draw import draw, draw_prompt
from eyechart.solvers.guess_panel import guess_panel
from eyechart.solvers.render_svg import render_svg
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
    own = {name: value for name, value in locals().items() if name != "unknown"}
    parse_options(draw_guess, own | unknown)
    check_roles("guessers")

    listed = word_list(words, anchors, zones)
    folder = None if drawings is None else drawing_folder(drawings, listed.words, quiet=in_season())
    rules = rules_here(language or listed.language, renderer, lettering, time_limit)
    lineup = Lineup(as_names(references or []), folder)
    record, tags = game_record(listed, rules), game_labels(listed, rules, folder)
    record.arguments += unknown
    anchor_file = None if anchors is None else str(user_path(as_text(anchors)))
    return Task(
        dataset=word_dataset(listed, folder),
        # In `setup`, the round is opened even when `--solver` replaces the rest.
        setup=draw_prompt(lineup, rules),
        solver=[draw(lineup, rules, folder), render_svg(rules), guess_panel(lineup, rules)],
        scorer=synonym_match(listed.location, anchor_file, zones),
        config=DEFAULT_CONFIG,
        early_stopping=Watch(
            [partial(check_players, lineup, time_limit)],
            closing=title_note if SELF_GUESSING in tags else None,
            keeps=PaidTurns,
        ),
        display_name=", ".join(tags),
        tags=tags,
        metadata=record.as_metadata(),
        viewer=sample_list(record.scoring, ("draw", "self_guess")),
        version=1,
    )
