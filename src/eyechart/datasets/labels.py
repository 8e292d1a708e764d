"""Labelled pictures as questions, whichever tool they were labelled in."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Any, Literal
from urllib.parse import unquote

from eyechart.datasets.choices import Choices
from eyechart.datasets.data_files import names_in
from eyechart.datasets.own_fields import EXTRACT
from eyechart.datasets.questions import Question
from eyechart.datasets.sources import ImageRules, contents, find_file, locate
from eyechart.errors import EyechartError, logger
from eyechart.files.rows import BadRow, Row, loose
from eyechart.media.images import BadImage, image_info
from eyechart.rules.boxes import POINTING, Box, Size

Ask = Literal["labels", "presence", "count", "box", "point"]
_UPLOAD = re.compile(r"^[0-9a-f]{8}-")


@dataclass
class Annotation:
    """What one person said of a picture."""

    choices: dict[str, tuple[str, ...]] = field(default_factory=dict)
    texts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Both are by the name of their control."""
    boxes: dict[str, list[Box]] = field(default_factory=lambda: defaultdict(list))
    """By label."""
    crowds: set[str] = field(default_factory=set)
    """The labels that have more objects than boxes."""


@dataclass
class Labelled:
    id: int | str
    place: str
    image: str
    annotations: list[Annotation]
    size: Size | None = None
    """Without one, its boxes are in percent."""
    question: str = ""
    fault: str = ""


@dataclass
class Labels:
    file: Path
    pictures: list[Labelled]
    usual: tuple[Ask, ...] = ("labels",)
    """What is asked by default."""
    left_out: Counter[str] = field(default_factory=Counter)

    def rows(
        self, asked: Sequence[str], question: str, controls: Sequence[str], folder: Path | None
    ) -> Iterator[Row]:
        """Each has a whole `Question`. `controls` is `-T fields`, and `folder` has the pictures."""
        find = _Finder(folder or (self.file if self.file.is_dir() else self.file.parent)).find
        for picture in self.pictures:
            row = partial(Row, self.file, picture.place)
            try:
                if picture.fault:
                    raise BadRow(picture.fault)
                self.left_out[
                    "pictures that were skipped, or have no annotation"
                ] += not picture.annotations
                for kind in asked if picture.annotations else ():
                    words = question or picture.question
                    made = self._on_boxes(picture, kind, question, find)
                    if kind == "labels":
                        made = self._on_labels(picture, words, controls)
                    for each in made:
                        fields: dict[str, Any] = {
                            "question": replace(each, images=[find(picture.image)])
                        }
                        yield row(fields, fields.copy)
            except (BadRow, BadImage) as fault:
                yield row({}, dict, fault="its image " * isinstance(fault, BadImage) + str(fault))
        for what, count in (+self.left_out).items():
            logger.warning(f"{self.file}: left out {count:,} {what}.")

    @cached_property
    def _annotations(self) -> list[Annotation]:
        return [each for picture in self.pictures for each in picture.annotations]

    @cached_property
    def _options(self) -> dict[str, list[tuple[str, ...]]]:
        """Every answer that was given to each control."""
        given = defaultdict(set)
        for name, chosen in (pair for each in self._annotations for pair in each.choices.items()):
            given[name].add(chosen)
        return {name: sorted(own) for name, own in given.items()}

    @cached_property
    def _texts(self) -> list[str]:
        return sorted({name for each in self._annotations for name in each.texts})

    @cached_property
    def _objects(self) -> list[str]:
        return sorted({name for each in self._annotations for name in (*each.boxes, *each.crowds)})

    def _agreed(self, answers: Sequence[Any]) -> Any:
        """That of more than half of the people. Otherwise None."""
        for answer, count in Counter(answers).most_common(1):
            if 2 * count > len(answers):
                return answer
            self.left_out["answers on which the annotators have no majority"] += 1
        return None

    def _on_labels(
        self, picture: Labelled, words: str, controls: Sequence[str]
    ) -> Iterator[Question]:
        known, people = [*self._options, *self._texts], picture.annotations
        if lacking := [name for name in controls if loose(name) not in map(loose, known)]:
            raise EyechartError(
                f"{self.file}: it has no control {lacking[0]}, only {', '.join(known)}."
            )
        used = [name for name in known if not controls or loose(name) in map(loose, controls)]
        said = {n: [own for p in people if (own := (p.choices | p.texts).get(n))] for n in used}
        self.left_out["pictures with no choice or text"] += not any(said.values())
        texts = [name for name in used if name in self._texts]
        for name in (name for name in used if name not in texts):
            if not (chosen := self._agreed(said[name])):
                continue
            labels = sorted({label for each in self._options[name] for label in each})
            is_one_of_many = len(used) - len(texts) + bool(texts) > 1
            text = words or "Which of these describes the picture?"
            text += f" ({name})" * is_one_of_many
            id = f"{picture.id}-{name}" if is_one_of_many else picture.id
            listed = f"{text}\nChoose from: {'; '.join(labels)}."
            question = Question(id, listed, chosen[0], name if is_one_of_many else chosen[0])
            if any(len(each) > 1 for each in self._options[name]):
                yield replace(
                    question, answer=json.dumps({name: chosen}), category=name, rule="fields"
                )
            elif 2 <= len(labels) <= 26:
                letter = (choices := Choices.write(text, labels)).letters[labels.index(chosen[0])]
                yield replace(question, text=text, choices=choices, answer=letter)
            else:
                yield question if labels[1:] else replace(question, text=words or "What is this?")
        if len(texts) > 1 and (key := {n: own for n in texts if (own := self._agreed(said[n]))}):
            answer = json.dumps({name: own if own[1:] else own[0] for name, own in key.items()})
            yield Question(picture.id, words or EXTRACT, answer, rule="fields")
        elif len(texts) == 1 and (accepted := ["\n".join(each) for each in said[texts[0]]]):
            text = words or f"What is the {texts[0]} in the picture?"
            yield Question(picture.id, text, accepted[0], other_answers=accepted[1:])

    def _on_boxes(
        self, picture: Labelled, kind: str, words: str, find: Callable[[str], str]
    ) -> Iterator[Question]:
        people = picture.annotations
        present = sorted({name for each in people for name in (*each.boxes, *each.crowds)})
        # As many that are absent, or a model that always says yes would be right.
        absent = [name for name in self._objects if name not in present and kind == "presence"]
        Random(str(picture.id)).shuffle(absent)
        for name in present + absent[: len(present) or 1]:
            boxes = [each.boxes.get(name, []) for each in people]
            is_crowd = any(name in each.crowds for each in people)
            text = (words or _QUESTIONS[kind]).replace("{label}", name)
            question = Question(
                f"{picture.id}-{kind}-{name}", text, "", kind, details={"object": name}
            )
            if kind == "presence":
                answer = self._agreed(["yes" if own or is_crowd else "no" for own in boxes])
                question = replace(question, answer=answer, rule="yes_or_no")
            elif is_crowd:
                self.left_out["questions on a crowd, which has no exact answer"] += 1
            elif kind not in POINTING:
                question = replace(question, answer=self._agreed([str(len(own)) for own in boxes]))
            else:
                source = partial(locate, find(picture.image), self.file, ImageRules())
                size = picture.size or image_info(contents(source())).size
                scale = (1, 1) if picture.size else (size[0] / 100, size[1] / 100)
                first, *others = (str(box.scaled(*scale)) for own in boxes for box in own)
                question = replace(
                    question, answer=first, other_answers=others, category=name, target_frame=size
                )
            yield from [question] * bool(question.answer)


_QUESTIONS: dict[str, str] = {
    "presence": "Is there any {label} in the picture? Answer yes or no.",
    "count": 'How many objects of the kind "{label}" are in the picture?',
}
_QUESTIONS["box"] = _QUESTIONS["point"] = 'Find an object of the kind "{label}".'


@dataclass
class _Finder:
    """An export names a picture by its place on a server, so it is looked for by its name."""

    folder: Path

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        top = self.folder.parent if self.folder.name.lower() == "annotations" else self.folder
        found = defaultdict(list)
        for file in (top / name for name in names_in(top, 4)):
            for name in {file.name, _UPLOAD.sub("", file.name), file.stem}:
                found[name].append(file)
        return found

    def find(self, address: str) -> str:
        """The address itself if there is no such file here."""
        if address.startswith("data:"):
            return address
        if not address.startswith("/") and (file := find_file(address, self.folder)):
            return str(file)
        parts = re.split(r"[/\\]", unquote(re.sub(r"^.*?\?(?:d|filepath)=|[?&].*", "", address)))
        uploaded = _UPLOAD.sub("", parts[-1])
        names = parts[-1], uploaded, uploaded.replace("_", " ")
        files = next(filter(None, map(self._by_name.get, names)), [])
        for count in range(2, len(parts) + 1):
            files = [
                each for each in files if list(each.parts[-count:-1]) == parts[-count:-1]
            ] or files
        if len({contents(each) for each in files[:50]}) > 1 if files[1:] else False:
            raise BadImage(
                f"could be {files[0]} or {files[1]}. Name its folder with -T images=FOLDER"
            )
        return str(files[0]) if files else address
