"""Pointing questions from a sheet, from the three benchmarks' layouts, and from saved replies."""

import gzip
import io
import json
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from eyechart.errors import EyechartError
from eyechart.tasks.visual_qa import visual_qa
from tests.catalog.copies import SMALL, encode, img
from tests.commands import as_json, refused
from tests.files import outside, write_rows
from tests.pointing.pointers import ask, pointer, scene, targets
from tests.running import counts, metrics, run, score

SIZES = [(320, 240), (200, 400)]
BOX = (40, 100, 80, 130)


def one_row(answer, image=None, **more):
    Path("a.png").write_bytes(image or scene((320, 240), BOX))
    return write_rows([{"image": "a.png", "question": "The mark?", "answer": answer, **more}])


@pytest.mark.parametrize("key", [list(BOX), str(list(BOX)), [40.5, 100, 80, 130], str(BOX)])
def test_a_key_that_looks_like_a_box_is_refused_with_advice(key):
    with pytest.raises(
        EyechartError, match=r"line 1: the answer looks like a box.*answer_is=point"
    ):
        visual_qa(one_row(key))


def test_four_numbers_may_be_declared_to_be_text():
    assert visual_qa(one_row("[1, 2, 3, 4]"), answer_is="text").dataset[0].target == "[1, 2, 3, 4]"


@pytest.mark.parametrize(
    "key", [list(BOX), "40,100,80,130", "(40, 100), (80, 130)", "40;100;80;130"]
)
def test_a_box_reads_alike_however_it_is_written(key):
    assert visual_qa(one_row(key), answer_is="point").dataset[0].target == "[40, 100, 80, 130]"


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ([40, 100], "is no box"),
        ("the mark", "is no box"),
        ([40, 100, 40, 30], "not a width and a height"),
        ([0.1, 0.4, 0.25, 0.5], "in pixels of its 320×240 image"),
        ([125, 417, 250, 542], "in pixels of its 320×240 image"),
    ],
)
def test_a_target_that_cannot_be_one_stops_the_run(key, cause):
    with pytest.raises(EyechartError, match=cause):
        visual_qa(one_row(key), answer_is="box")


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_target_follows_its_picture_through_exif_rotation_and_shrinking(server, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    server.reply = pointer("pixels")
    sheet = one_row(list(BOX), scene((320, 240), BOX, format="jpeg", exif=exif))
    assert counts(ask(sheet, "box", {"max_side": 160, "coordinates": "pixels"})) == [1, 0, 0, 0]


def test_a_row_that_gives_the_upright_size_has_its_target_there():
    (exif := Image.Exif())[0x0112] = 6
    sheet = one_row(list(BOX), scene((320, 240), BOX, exif=exif), image_size=[240, 320])
    assert visual_qa(sheet, answer_is="point").dataset[0].target == "[40, 100, 80, 130]"


@pytest.mark.parametrize(
    ("answer_is", "reply", "outcome"),
    [
        ("point", "I can't find it.", "no_answer"),
        ("point", "<think>(5, 5)</think>Sorry.", "no_answer"),
        ("point", "(5, 5)", "correct"),
        ("box", "(5, 5)", "no_answer"),
    ],
)
def test_an_unread_reply_is_no_answer_and_never_the_corner(server, answer_is, reply, outcome):
    server.reply = lambda request: reply
    log = ask(one_row([0, 0, 8, 8]), answer_is, {"coordinates": "pixels"})
    assert score(log, 1).metadata["outcome"] == outcome
    assert score(log, 1).explanation.count("](data:image/jpeg") == 2


def served(hub, repo, revision, files):
    hub.files |= {(repo, name): data for name, data in files.items()}
    hub.revisions[revision] = revision if len(revision) == 40 else "c" * 40
    hub.revisions["c" * 40] = "c" * 40
    for name, data in files.items():
        Path("copy", name).parent.mkdir(parents=True, exist_ok=True)
        Path("copy", name).write_bytes(data)


def screenspot_pro(hub):
    files, rows = {}, []
    for n, (size, box) in enumerate(targets(4, SIZES)):
        files[f"images/word/{n}.png"] = scene(size, box)
        row = {"id": f"word_{n}", "img_filename": f"word/{n}.png", "instruction": f"open {n}"}
        rows.append(row | {"bbox": box, "img_size": size, "group": "Office", "ui_type": "icon"})
    files["annotations/word_macos.json"] = json.dumps(rows).encode()
    served(hub, "likaixin/ScreenSpot-Pro", "210e78d3844251110bff86c95835ebd37a6930fa", files)


def screenspot_v2(hub):
    rows = []
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for n, (size, (x, y, *_)) in enumerate(found := list(targets(4, SIZES))):
            padding = bytes(200_000)
            archive.writestr(f"screenspotv2_image/{n}.png", scene(size, found[n][1]) + padding)
            row = {"img_filename": f"{n}.png", "instruction": f"open {n}", "data_type": "icon"}
            rows.append(row | {"bbox": [x, y, 24, 24]})
    parts = {"mobile": rows[:2], "desktop": rows[2:3], "web": rows[3:]}
    files = {f"screenspot_{name}_v2.json": json.dumps(own).encode() for name, own in parts.items()}
    files["screenspotv2_image.zip"] = out.getvalue()
    served(hub, "OS-Copilot/ScreenSpot-v2", "5efbb1f1b5463a575f2eb7bc30fe29e49c15f93c", files)


def refcoco(hub):
    files = {}
    for n, (size, box) in enumerate(targets(2, SIZES)):
        row = {"question_id": str(n), "image": img(scene(size, box)), "question": "A caption?"}
        row |= {"answer": ["left mark", "the mark"], "bbox": [box[0], box[1], 24.0, 24.0]}
        files[f"data/test{'AB'[n]}-00000-of-00001.parquet"] = encode(".parquet", [row])
    served(hub, "lmms-lab-encoder/RefCOCO", "main", files)


@pytest.mark.parametrize("dataset", [None, "copy"])
@pytest.mark.parametrize(
    ("layout", "category"),
    [(screenspot_pro, "Office"), (screenspot_v2, "web icon"), (refcoco, "testB")],
)
def test_each_benchmark_runs_from_the_hub_and_from_a_copy(server, hub, layout, category, dataset):
    layout(hub)
    server.reply = pointer("gemini")
    log = run(dataset, judge=None, args=SMALL, task=f"eyechart/{layout.__name__}")
    assert (counts(log), metrics(log)[category]) == ([4, 0, 0, 0], 1)
    assert "A caption?" not in server.requests[-1].text


def test_a_limit_fetches_only_its_own_members_of_a_zip_and_only_once(server, hub):
    screenspot_v2(hub)
    server.reply = pointer("gemini")
    for _ in range(2):
        log = run(None, judge=None, task="eyechart/screenspot_v2", limit=1)
        assert (counts(log), 200_000 < hub.sent < 500_000) == ([1, 0, 0, 0], True)


def saved(say, count=12):
    rows = [
        {
            "id": n,
            "question": f"Find {n}.",
            "answer": box,
            "image_size": size,
            "reply": say(size, box),
        }
        for n, (size, box) in enumerate(targets(count, SIZES))
    ]
    return write_rows(rows, "mine.jsonl"), "--model", "mine", "-T", "answer_is=point"


def test_an_import_takes_the_convention_that_its_replies_clearly_fit():
    found = as_json("import", *saved(lambda s, b: str([(b[1] + 9) / s[1], (b[0] + 9) / s[0]])))
    assert (found["coordinates"], found["score"]) == ("fraction_yx", 1)
    assert as_json("report", "logs")["visual_qa"][0]["coordinates_from"] == "replies"


def test_an_import_asks_where_its_replies_fit_none():
    arguments = saved(lambda *_: "(7, 7)")
    assert "-T coordinates=" in refused("import", *arguments)
    assert as_json("import", *arguments, "-T", "coordinates=percent")["coordinates"] == "percent"


def test_real_refcoco_replies_get_their_recorded_marks():
    file = outside("refcoco/refcoco_val_qwen2_5vl_3b_instruct_r1_500.json.gz")
    found = as_json("import", file)
    assert (found["benchmark"], found["coordinates"]) == ("refcoco", "pixels")
    assert (found["correct"], found["count"], found["steps"]) == (453, 500, [])


def unzipped(file):
    return json.loads(gzip.decompress(file.read_bytes()))


def test_real_screenspot_pro_replies_get_their_recorded_marks_but_for_those_left_unread():
    file = outside("screenspot_pro/qwen25vl.json.gz")
    sizes = unzipped(outside("screenspot_pro/image_sizes.derived.json.gz"))
    rows = []
    for n, each in enumerate(unzipped(file)["details"][::-1]):
        name = each["img_path"].partition("images/")[2]
        row = {"id": f"row_{n}", "img_filename": name, "instruction": each["prompt_to_evaluate"]}
        rows.append(row | {"bbox": each["bbox"], "img_size": sizes[name]})
    data = ("--dataset", write_rows(rows))
    stated = as_json("import", file, *data, "-T", "coordinates=qwen")
    assert sum(step["count"] for step in stated["steps"]) == stated["correct"] - 323 <= 5
    assert as_json("import", file, *data)["coordinates"] in ("pixels", "qwen")
    assert as_json("import", file)["coordinates"] == "pixels"
