"""How a game is set up: its prompts, rules and samples, and what its log records of them."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from inspect_ai.dataset import MemoryDataset, Sample

from eyechart.calls.call import DEFAULT_CONFIG
from eyechart.calls.display import sample_list, title_note, without_markup
from eyechart.calls.watch import Watch
from eyechart.game.logs import PaidTurns
from eyechart.game.players import DrawingFolder, Lineup, named_guessers, season_players
from eyechart.game.svg.drawing import MAX_BYTES, MAX_ELEMENTS, Renderer
from eyechart.game.svg.render import (
    TRANSLATION_VERSION,
    lettering_version,
    renderer_version,
    unsupported,
)
from eyechart.game.words import WordList, words_sha256
from eyechart.hashes import sha256_of
from eyechart.store.description import Origin
from eyechart.store.game import ANCHOR, Language, Rules
from eyechart.store.record import DataRecord, RunRecord

# The article's prompts are unpublished: these are ours.
_DRAW = {
    "en": """\
Draw the word or phrase below as an SVG. Other players will see only the rendered picture, 512 by \
512 pixels on white, and must guess it exactly.

Rules. A drawing that breaks one scores nothing, and there is no second try.
- No writing: no text, tspan, textPath or foreignObject elements, and no letters, digits or \
characters made of strokes.
- No image or feImage elements, no scripts, and nothing from outside the file.
- At most {elements} elements and {kilobytes} KB.

The picture is still, so animation does nothing.{avoid} Reply with one complete <svg> element, \
with viewBox="0 0 512 512".

Draw: {word}""",
    "zh": """\
请用 SVG 画出下面的词语。其他玩家只能看到渲染后的图片（512×512 像素，白底），并且必须准确猜出它。

规则如下。违反任何一条即不得分，且不能重画。
- 不得写字：不得使用 text、tspan、textPath 或 foreignObject 元素，也不得用线条拼出汉字、字母或数字。
- 不得使用 image 或 feImage 元素，不得包含脚本，不得引用文件之外的任何内容。
- 最多 {elements} 个元素，不超过 {kilobytes} KB。

图片是静止的，动画不起作用。{avoid}请回复一个完整的 <svg> 元素，并设置 viewBox="0 0 512 512"。

要画的词语：{word}""",
}
_AVOID = {
    "en": " The renderer can't show these, so do without them: {}.",
    "zh": "渲染器无法显示以下效果，请勿使用：{}。",
}
# These must hold no word of any list: the game's own Chinese name is one.
GUESS = {
    "en": "What does this drawing show? It stands for one word or short phrase. Give exactly one "
    'guess, in English and with no comment, on a last line that starts with "ANSWER:".',
    "zh": "这幅图画的是什么？它表达的是一个词语或短语。"
    "只能猜一个，用中文写在最后一行，以“答案：”开头，其后只写词语本身。",
}


def drawing_prompt(word: str, language: Language, renderer: Renderer) -> str:
    effects = unsupported(renderer)
    return _DRAW[language].format(
        word=word,
        elements=MAX_ELEMENTS,
        kilobytes=MAX_BYTES // 1024,
        avoid=_AVOID[language].format(", ".join(effects)) if effects else "",
    )


def prompts_sha256(language: Language, renderer: Renderer) -> str:
    return sha256_of([drawing_prompt("", language, renderer), GUESS[language]])


def rules_here(language: Language, renderer: Renderer, lettering: bool, time_limit: int) -> Rules:
    """Raises if the renderer or the lettering check can't work on this machine."""
    return Rules(
        language=language,
        renderer=renderer,
        renderer_version=f"{renderer_version(renderer)}+eyechart.{TRANSLATION_VERSION}",
        lettering_version=lettering_version() if lettering else None,
        time_limit=time_limit,
    )


def word_dataset(words: WordList, folder: DrawingFolder | None) -> MemoryDataset:
    samples = [
        Sample(f"{w.zone} · {w.word}", id=w.word, target=[*w.accepted], metadata={"zone": w.zone})
        for w in words.words
        if folder is None or w.word in folder.svgs
    ]
    return MemoryDataset(samples, name=without_markup(words.name), location=words.location)


def run_settings(
    words: WordList, rules: Rules, lineup: Lineup, ignored: Iterable[str]
) -> dict[str, Any]:
    """The task's retries, checks, labels and record. `ignored` are a log's unknown options."""
    origin: Origin = "published" if words.location in ("zh", "en") else "file"
    record = RunRecord(
        benchmark="draw_guess",
        data=DataRecord(origin=origin, location=words.location, sha256=words_sha256(words.words)),
        scoring="synonym_match",
        prompt_sha256=prompts_sha256(rules.language, rules.renderer),
        rules=rules,
    )
    record.arguments += ignored
    is_alone = not (lineup.folder or named_guessers() or season_players.get())
    labels = {
        "Draw & Guess": True,
        f"words={words.name}": True,
        "private anchors": any(word.zone == ANCHOR for word in words.words),
        rules.renderer: True,
        "lettering": rules.lettering_version,
        f"drawings={lineup.folder and lineup.folder.name}": lineup.folder,
        "self-guessing (no draw score)": is_alone,
    }
    tags = [without_markup(label) for label, applies in labels.items() if applies]
    checks = [partial(lineup.check, rules.time_limit)]
    return {
        "config": DEFAULT_CONFIG,
        "early_stopping": Watch(checks, closing=title_note if is_alone else None, keeps=PaidTurns),
        "display_name": ", ".join(tags),
        "tags": tags,
        "metadata": record.as_metadata(),
        "viewer": sample_list(record.scoring, ("draw", "self_guess")),
    }
