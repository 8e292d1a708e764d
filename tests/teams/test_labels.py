"""Labelled data as it is: folders, COCO, Label Studio, nested columns and chats."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.commands import as_json, eyechart
from tests.files import outside, picture
from tests.own_questions.sheets import ask, read, refusal, samples, write
from tests.running import metrics


def save(name, seed=0, size=(200, 100)):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(data := picture(seed=seed, size=size))
    return data


def keys(dataset, **options):
    return {each.id: each.target for each in samples(dataset, **options)}


def test_a_folder_of_classes_gives_a_confusion_matrix(server):
    labels = ["cat"] * 3 + ["dog"] * 2
    seen = {save(f"pets/{name}/{n}.png", n): n for n, name in enumerate(labels)}
    server.reply = lambda request: ["A", "A", "B", "B", "Hm."][seen[request.images[0].data]]
    ask("pets", args={"question": "Which animal?"})
    assert {r.text.partition("\nAnswer")[0] for r in server.requests} == {
        "Which animal?\n(A) cat\n(B) dog"
    }
    [[found]] = as_json("report", "logs").values()
    assert found["confusion"] == {
        "cat": {"recall": 2 / 3, "precision": 1, "count": 3, "given": {"cat": 2, "dog": 1}},
        "dog": {"recall": 0.5, "precision": 0.5, "count": 2, "given": {"(other)": 1, "dog": 1}},
    }
    assert "Precision" in eyechart("report", "logs").stdout


def test_coco_gives_presence_counts_and_boxes(warnings):
    save("coco/val/1.png")
    boxes = [(1, [10, 20, 30, 40], 0), (1, [50, 0, 10, 10], "0"), (2, [0, 0, 9, 9], 1)]
    whole = {
        "images": [{"id": 7, "file_name": "1.png", "width": 200, "height": 100}],
        "categories": [{"id": 1, "name": "cup"}, {"id": 2, "name": "bee"}],
        "annotations": [
            {"image_id": 7, "category_id": kind, "bbox": box, "iscrowd": crowd}
            for kind, box, crowd in boxes
        ],
    }
    file = write(json.dumps(whole), "coco/annotations/instances.json")
    assert keys(file) == {"7-presence-bee": "yes", "7-presence-cup": "yes", "7-count-cup": "2"}
    assert "crowd" in warnings[0]
    assert keys(file, ask="box") == {"7-box-cup": ["[10, 20, 40, 60]", "[50, 0, 60, 10]"]}
    del whole["annotations"][1]["bbox"]
    assert "annotation 2: it lacks 'bbox'" in refusal(write(json.dumps(whole), file))


def task(id, *annotations):
    return {
        "id": id,
        "data": {"image": "/data/upload/1/0a1b2c3d-a.png"},
        "annotations": annotations,
    }


def chose(label, **more):
    result = {"type": "choices", "from_name": "kind", "value": {"choices": [label]}}
    return {"result": [result]} | more


def test_a_skipped_cancelled_or_outvoted_answer_is_no_key(warnings):
    tasks = [
        task(1, chose("cat", was_cancelled=True), chose("dog")),
        task(2, chose("cat", skipped=True)),
        task(3, chose("cat"), chose("dog")),
        task(4, chose("dog"), chose("cat"), chose("cat")),
        task(5) | {"predictions": [chose("dog")]},
    ]
    assert keys(write(tasks, "export.json")) == {1: "B", 4: "A"}
    assert sorted(re.search(r"left out (\d)", each)[1] for each in warnings) == ["1", "2"]


def test_a_turned_rectangle_gives_the_box_around_it():
    value = {"x": 50, "y": 10, "width": 10, "height": 40, "rotation": 90, "rectanglelabels": ["x"]}
    result = {"type": "rectanglelabels", "original_width": 24, "original_height": 16}
    file = write([task(1, {"result": [result | {"value": value}]})], "export.json")
    assert json.loads(keys(file)["1-box-x"]) == pytest.approx([5.6, 1.6, 12, 4])


def test_nested_columns_and_chats_are_read():
    nested = write([{"image": "a.png", "question": "Which?", "meta": {"label": "red"}}])
    assert read(nested, columns="answer:meta.label") == [([], "red")]
    parts = [
        {"type": "text", "text": "Which?"},
        {"type": "image_url", "image_url": {"url": "a.png"}},
    ]
    openai = [{"role": "user", "content": parts}, {"role": "assistant", "content": "red"}]
    llava = [{"from": "human", "value": "<image>\nWhich?"}, {"from": "gpt", "value": "red"}]
    for each in ({"messages": openai}, {"image": "a.png", "conversations": llava}):
        [sample] = samples(write([each]))
        assert (sample.target, "red" in sample.input) == ("red", False)
    assert "line 1" in refusal(write([{"messages": openai[:1]}]))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("coco", 75),
        ("receipts", 10),
        ("label_studio/boxes/export.json", 4),
        ("label_studio/items_choices_first5.json", 5),
        ("label_studio/rectangles_rotated.json", 3),
        ("label_studio/rectangles_two_annotations.json", 3),
        ("label_studio/textarea_cancelled_handmade.json", 1),
        ("label_studio/trucks_choices_json_min.json", 20),
    ],
)
def test_real_exports_run(server, name, count):
    path = outside(f"teams/{name}")
    if path.parent.name == "label_studio":  # These come without their pictures.
        path = Path(shutil.copy(path, "export.json"))
        for each in json.loads(path.read_text()):
            addresses = (v for v in each.get("data", each).values() if "/" in str(v))
            save(next(addresses).rpartition("/")[2].partition(".")[0] + ".png")
            for file in Path().glob("*.png"):
                shutil.copy(file, file.with_suffix(".jpg"))
    server.reply = lambda request: "A"
    log = ask(str(path), args={"coordinates": "pixels"} if "rect" in name else {})
    assert (log.status, len(log.samples), metrics(log)["missing"]) == ("success", count, 0)
