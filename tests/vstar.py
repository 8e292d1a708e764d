"""V*Bench's four layouts, and runs of it, for tests."""

import base64
import csv
import json
from pathlib import Path

from tests.files import picture, write_rows
from tests.running import STUDENT, run

CATEGORIES = ("direct_attributes", "relative_position")
OPTIONS = ("red", "dark red", "green", "blue")
CLOSING = "Answer with the option's letter from the given choices directly."


def question(n, /, **fields):
    """Question N asks "QN: …". Odd ones have two options, and the right letter goes round."""
    options = OPTIONS[: 2 if n % 2 else 4]
    return {
        "id": n,
        "stem": f"Q{n}: What colour is it?",
        "options": options,
        "label": "ABCD"[n // 2 % len(options)],
        "category": CATEGORIES[n % 2],
        "image": picture("jpeg", seed=n),
    } | fields


def questions(count):
    return [question(n) for n in range(count)]


def text(q):
    lines = [f"({letter}) {option}" for letter, option in zip("ABCDE", q["options"], strict=False)]
    return q.get("text") or "\n".join([q["stem"], *lines, CLOSING])


def _hub_row(q, image):
    fields = {"text": text(q), "label": q["label"], "category": q["category"]}
    return {"image": image, "question_id": str(q["id"]), **fields}


def _made(path):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_parquet(rows, name="copy/data/test-00000-of-00001.parquet"):
    import pyarrow.parquet

    table = [_hub_row(q, {"bytes": q["image"], "path": f"{q['id']}.jpg"}) for q in rows]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(table), file := _made(name))
    return file


def write_jsonl(rows, name="copy/test_questions.jsonl"):
    for q in rows:
        _made(Path(name).parent / f"images/{q['id']}.jpg").write_bytes(q["image"])
    return Path(write_rows([_hub_row(q, f"images/{q['id']}.jpg") for q in rows], name))


def write_tsv(rows, name="copy/VStarBench.tsv", encoding="utf-8", **dialect):
    with _made(name).open("w", encoding=encoding, newline="") as out:
        table = csv.writer(out, **{"delimiter": "\t", "lineterminator": "\n"} | dialect)
        table.writerow(["index", "image", "question", *"ABCD", "answer", "category"])
        for q in rows:
            image = base64.b64encode(q["image"]).decode() if "like" not in q else q["like"]
            options = [*q["options"], "", ""][:4]
            table.writerow([q["id"], image, q["stem"], *options, q["label"], q["category"]])
    return _made(name)


def write_folders(rows, name="copy"):
    """The original layout, in which the first option is the right one."""
    for n, q in enumerate(rows):
        options = list(q["options"])
        options.insert(0, options.pop("ABCD".index(q["label"])))
        notes = {"question": q["stem"], "options": options, "bbox": [[1, 2, 3, 4]]}
        file = _made(f"{name}/{q['category']}/{q.get('name', q['id'])}.json")
        file.write_text(json.dumps(notes, indent=1), encoding="utf-8")
        file.with_suffix(".jpg" if n % 3 else ".JPG").write_bytes(q["image"])
    return Path(name).absolute()


LAYOUTS = {
    "parquet": write_parquet,
    "jsonl": write_jsonl,
    "tsv": write_tsv,
    "folders": write_folders,
}


def letter_of(option, request):
    """The letter that `option` has in a request."""
    [line] = [line for line in request.parts[0].text.splitlines() if line[4:] == option]
    return line[1]


def run_vstar(dataset, model=STUDENT, options=None, **args):
    options = {"log_realtime": False} | (options or {})
    return run(dataset and str(dataset), model, None, args, "eyechart/vstar_bench", **options)
