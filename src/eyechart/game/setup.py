"""A game's samples, rules and record, from the task's arguments."""

from collections.abc import Iterable

from inspect_ai.dataset import MemoryDataset, Sample

from eyechart.calls.display import without_markup
from eyechart.game.drawings import DrawingFolder
from eyechart.game.players import in_season, named_guessers
from eyechart.game.prompts import prompts_sha256
from eyechart.game.svg.drawing import Renderer
from eyechart.game.svg.lettering import lettering_version
from eyechart.game.svg.render import TRANSLATION_VERSION, renderer_version
from eyechart.game.words import WordList
from eyechart.game.zones import ANCHOR
from eyechart.hashes import sha256_of
from eyechart.store.game import Language, Rules, Word
from eyechart.store.record import DataRecord, RunRecord

SELF_GUESSING = "self-guessing (no draw score)"


def word_dataset(words: WordList, folder: DrawingFolder | None) -> MemoryDataset:
    samples = [
        Sample(
            id=word.word,
            input=f"{word.zone} · {word.word}",
            target=list(word.accepted),
            metadata={"zone": word.zone},
        )
        for word in words.words
        if folder is None or word.word in folder.svgs
    ]
    return MemoryDataset(samples, name=without_markup(words.name), location=words.location)


def rules_here(language: Language, renderer: Renderer, lettering: bool, time_limit: int) -> Rules:
    """Raises if the renderer or the lettering check can't work on this machine."""
    return Rules(
        language=language,
        renderer=renderer,
        renderer_version=f"{renderer_version(renderer)}+eyechart.{TRANSLATION_VERSION}",
        lettering_version=lettering_version() if lettering else None,
        time_limit=time_limit,
    )


def words_sha256(words: Iterable[Word]) -> str:
    return sha256_of(sorted([word.word, word.zone, *sorted(word.synonyms)] for word in words))


def game_record(words: WordList, rules: Rules) -> RunRecord:
    return RunRecord(
        benchmark="draw_guess",
        data=DataRecord(
            origin="published" if words.location in ("zh", "en") else "file",
            location=words.location,
            sha256=words_sha256(words.words),
        ),
        scoring="synonym_match",
        prompt_sha256=prompts_sha256(rules.language, rules.renderer),
        rules=rules,
    )


def game_labels(words: WordList, rules: Rules, folder: DrawingFolder | None) -> list[str]:
    shown = {
        "Draw & Guess": True,
        f"words={words.name}": True,
        "private anchors": any(word.zone == ANCHOR for word in words.words),
        rules.renderer: True,
        "lettering": rules.lettering_version,
        f"drawings={folder and folder.name}": folder,
        SELF_GUESSING: not (folder or named_guessers() or in_season()),
    }
    return [without_markup(label) for label, applies in shown.items() if applies]
