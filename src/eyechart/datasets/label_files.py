"""Reading labelled pictures, as a folder of classes, COCO or Label Studio keeps them."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from eyechart.datasets.data_files import SPLITS, data_files, names_in
from eyechart.datasets.labels import Annotation, Labelled, Labels
from eyechart.datasets.sources import CLIP_SUFFIX, IMAGE_SUFFIX
from eyechart.errors import EyechartError
from eyechart.files import text
from eyechart.files.rows import as_list, loose
from eyechart.rules.boxes import Box

_MEDIA = re.compile(rf"(?i)\.(?:{IMAGE_SUFFIX}|{CLIP_SUFFIX}|pdf)(?:$|\?)")
_NO_CONTROLS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}


def read_labels(path: Path, files: object, chooses_controls: bool) -> Labels | None:
    """None if it is a sheet of questions."""
    if path.is_dir():
        if not (found := data_files(path, names_in(path), files)):
            return _classes(path)
        path /= found[0]
    whole: Any = None
    with suppress(ValueError, RecursionError, EyechartError):  # The reader of rows names the fault.
        if path.suffix.lower() == ".json":
            whole = json.loads(text.read_text(path, text.MAX_ROW_BYTES))
    if isinstance(whole, dict) and {"images", "annotations", "categories"} <= whole.keys():
        return _coco(path, whole)
    tasks = [each for each in as_list(whole) if isinstance(each, dict)]
    if any("annotation_id" in each and "annotator" in each for each in tasks):
        return _label_studio(path, _from_min(path, tasks, chooses_controls))
    is_export = any("data" in each and {"annotations", "completions"} & {*each} for each in tasks)
    return _label_studio(path, tasks) if is_export else None


def _classes(folder: Path) -> Labels | None:
    """With a folder for each split, it takes the test's, or else the validation's."""
    names = [name for name in names_in(folder, 4) if _MEDIA.search(name)]
    nested, splits = [name for name in names if name.count("/") > 1], (*SPLITS[:2], "train")
    by_split = ([name for name in nested if re.match(split, name)] for split in splits)
    depth = bool(in_split := next(filter(None, by_split), []))
    pictures = []
    for name in in_split or names:
        label, *inside = name.split("/")[depth:]
        fault = "it is in no class's folder" * (not inside)
        annotation = Annotation({"class": (label,)} if inside else {})
        pictures.append(Labelled(name, name, name, [annotation], fault=fault))
    has_classes = len({each.annotations[0].choices.get("class") for each in pictures} - {None}) > 1
    return Labels(folder, pictures) if has_classes else None


@contextmanager
def _reading(file: Path, place: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else f"it is malformed: {error}"
        raise EyechartError.at(file, place, cause) from None


def _coco(file: Path, whole: dict[str, Any]) -> Labels:
    with _reading(file, "its images and categories"):
        names, pictures = {each["id"]: each["name"] for each in whole["categories"]}, {}
        if not all(isinstance(name, str) and name.strip() for name in names.values()):
            raise ValueError("a category has no name")
        for image in whole["images"]:
            id, size = image["id"], (int(image["width"]), int(image["height"]))
            pictures[id] = Labelled(id, f"image {id}", image["file_name"], [Annotation()], size)
    for number, each in enumerate(whole["annotations"], 1):
        with _reading(file, f"annotation {number}"):
            if each["image_id"] not in pictures or each["category_id"] not in names:
                raise ValueError("the file doesn't list its image or its category")
            [own], name = pictures[each["image_id"]].annotations, names[each["category_id"]]
            x, y, width, height = map(float, each["bbox"])
            if int(each.get("iscrowd") or 0):
                own.crowds.add(name)
            else:
                own.boxes[name].append(Box(x, y, x + width, y + height))
    return Labels(file, list(pictures.values()), ("presence", "count"))


def _label_studio(file: Path, tasks: list[dict[str, Any]]) -> Labels:
    found = Labels(file, [])
    for number, task in enumerate(tasks, 1):
        with _reading(file, place := f"task {(id := task.get('id', number))}"):
            data, given = task["data"], task.get("annotations", task.get("completions")) or []
            given = [
                each for each in given if not (each.get("was_cancelled") or each.get("skipped"))
            ]
            given = [each for each in given if each.get("ground_truth")] or given
            images = [v for v in map(str, data.values()) if _MEDIA.search(v) or v[:5] == "data:"]
            image = data.get("image") or next(iter(images or data.values()))
            picture = Labelled(id, place, str(image), [], question=str(data.get("question") or ""))
            picture.fault = "it has several pictures" * (
                len(set(images)) > 1 or isinstance(image, list)
            )
            picture.annotations = [
                _annotation(picture, each["result"], found.left_out) for each in given
            ]
        found.pictures.append(picture)
    people = [each for picture in found.pictures for each in picture.annotations]
    found.usual = ("labels",) if any(each.choices or each.texts for each in people) else ("box",)
    return found


def _annotation(
    picture: Labelled, results: list[dict[str, Any]], unused: Counter[str]
) -> Annotation:
    own = Annotation()
    # A bare rectangle's labels are in another result, which repeats its box.
    labelled = {each.get("id") for each in results if each.get("type") == "labels"}
    for result in results:
        kind, value = loose(result["type"]), result.get("value", {})
        if "width" in value and kind in ("rectanglelabels", "labels", "rectangle"):
            if result.get("original_width"):
                picture.size = int(result["original_width"]), int(result["original_height"])
            is_bare = kind == "rectangle" and result.get("id") not in labelled
            for label in value.get(kind) or [result["from_name"]] * is_bare:
                own.boxes[str(label)].append(_box(value, picture.size or (100, 100)))
        elif kind == "choices" and "x" not in value:
            if value["choices"]:
                own.choices[result["from_name"]] = tuple(sorted(map(str, value["choices"])))
        elif kind in ("textarea", "number", "datetime") and "x" not in value:
            own.texts[result["from_name"]] = tuple(
                map(str, as_list(value.get("text", value.get(kind))))
            )
        else:
            unused[f"results of the type {kind}" + " on a region" * ("x" in value)] += 1
    return own


def _box(value: dict[str, Any], size: tuple[int, int]) -> Box:
    """From percent. A rectangle that is turned about its first corner gives the box around it."""
    x, width = (float(value[name]) * size[0] / 100 for name in ("x", "width"))
    y, height = (float(value[name]) * size[1] / 100 for name in ("y", "height"))
    turn = complex(math.cos(angle := math.radians(value.get("rotation") or 0)), math.sin(angle))
    corners = [complex(x, y) + complex(a, b) * turn for a in (0, width) for b in (0, height)]
    box = Box.around([part for each in corners for part in (each.real, each.imag)])
    return Box(*(min(max(edge, 0), side) for edge, side in zip(box, size * 2, strict=True)))


def _from_min(file: Path, rows: list[dict[str, Any]], is_chosen: bool) -> list[dict[str, Any]]:
    """JSON-MIN has a flat row for each annotation, in which labels look like the task's data."""
    tasks: dict[object, dict[str, Any]] = {}
    answers = defaultdict(list)
    for name, value in (
        pair for row in rows for pair in row.items() if pair[0] not in _NO_CONTROLS
    ):
        if not (isinstance(value, str) and (_MEDIA.search(value) or name in ("image", "question"))):
            answers[name].append(value)
    if len(answers) > 1 and not is_chosen:
        raise EyechartError(
            f"{file}: say which of {', '.join(answers)} are labels, with -T fields."
        )
    for row in rows:
        data = {name: row[name] for name in row if name not in {*answers, *_NO_CONTROLS}}
        results = []
        for name in answers.keys() & row.keys():
            value = row[name]
            is_choice = isinstance(value, dict) or 2 * len(set(map(str, answers[name]))) <= len(
                answers[name]
            )
            if isinstance(value, list) and value and isinstance(value[0], dict):
                results += [
                    {"type": "rectanglelabels", "value": v, "from_name": name} | v for v in value
                ]
                continue
            own = as_list(value)
            if isinstance(value, dict):
                own = as_list(value.get("choices", value.get("text")))
            kind, key = ("choices", "choices") if is_choice else ("textarea", "text")
            results.append({"type": kind, "value": {key: own}, "from_name": name})
        task = tasks.setdefault(
            row.get("id"), {"id": row.get("id"), "data": data, "annotations": []}
        )
        task["annotations"] += [{"result": results}] * bool(results)
    return list(tasks.values())
