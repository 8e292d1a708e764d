"""RefCOCO (Yu and others, arXiv 1608.00272): drawing the box of the object that a phrase names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from inspect_ai import Task, task

from eyechart import Benchmark, Hub, Prompt, Question, Row, by_rule, question_task
from eyechart.datasets.targets import frame_in, from_corner
from eyechart.files.rows import Fields, as_list
from eyechart.options import as_names, check_choice

# The papers' numbers of phrases.
SPLITS = {
    "refcoco": {"testA": 5657, "testB": 5095, "val": 10834},
    "plus": {"testA": 5726, "testB": 4889, "val": 10758},
    "g": {"test": 9602, "val": 4896},
}
_LEAD = "Please provide the bounding box coordinate of the region this sentence describes: "


def phrases(row: Row) -> Iterator[Row]:
    """A row of the hub's is an object, and its `answer` has the phrases for it."""

    def fields(n: int, of: Fields | None = None) -> Fields:
        whole = of or row.reread()
        own = {"question": as_list(whole["answer"])[n], "answer": from_corner(whole["bbox"])}
        return whole | own | {"question_id": f"{whole['question_id']}-{n}"}

    if "bbox" not in row.fields:
        yield row
    for n in range(len(as_list(row.get("answer"))) * ("bbox" in row.fields)):
        with row.naming_errors():
            yield replace(row, fields=fields(n, row.fields), reread=partial(fields, n))


def to_question(row: Row) -> Question:
    split = re.search(r"test[AB]?|val", row.file.name)
    return Question(
        id=row.identifier("question_id"),
        text=row.text("question").removeprefix(_LEAD),
        images=row["image"],
        answer=row["answer"],
        target_frame=frame_in(row),
        category=split[0] if split else "",
    )


def _data(variant: str, splits: list[str]) -> Hub:
    rows = sum(SPLITS[variant][split] for split in splits)
    repo = f"lmms-lab-encoder/RefCOCO{variant.removeprefix('refcoco')}"
    return Hub(repo, [f"data/{split}-*.parquet" for split in splits], rows=rows)


REFCOCO = Benchmark(
    "refcoco",
    "RefCOCO (testA and testB)",
    in_set="grounding",
    about="Drawing the box of the one object in a photograph that a phrase describes.",
    about_zh="根据一句描述，框出照片中唯一对应的物体。",
    source=_data("refcoco", ["testA", "testB"]),
    licence="None stated; the photographs are COCO's, under Flickr's terms",
    columns=("question_id", "answer", "image"),
    spellings={"question_id": ["id", "index"]},
    split_row=phrases,
    question=to_question,
    grouping="split",
    prompt=Prompt(f"{_LEAD}{{question}}", image_first=True, by="InternVL's"),
    marking=by_rule("box"),
    cluster_by="image",
)
REFCOCO_PLUS = replace(
    REFCOCO,
    name="refcoco_plus",
    title="RefCOCO+ (testA and testB)",
    chosen_by={"variant": "plus"},
    source=_data("plus", ["testA", "testB"]),
)
REFCOCO_G = replace(
    REFCOCO,
    name="refcoco_g",
    title="RefCOCOg (test)",
    chosen_by={"variant": "g"},
    source=_data("g", ["test"]),
)


@task
def refcoco(
    dataset: str | None = None,
    variant: str = "refcoco",
    split: str | None = None,
    **options: object,
) -> Task:
    """`variant` is `plus` or `g` for RefCOCO+ and RefCOCOg. `split` is by default their tests."""
    variant = variant.lower().replace("+", "plus").removeprefix("refcoco").strip("_") or "refcoco"
    check_choice("variant", variant, list(SPLITS))
    benchmark = {"plus": REFCOCO_PLUS, "g": REFCOCO_G}.get(variant, REFCOCO)
    if splits := as_names(split or []):
        for name in splits:
            check_choice("split", name, list(SPLITS[variant]))
        title = f"{benchmark.title.partition(' (')[0]} ({' and '.join(splits)})"
        benchmark = replace(benchmark, title=title, source=_data(variant, splits))
    return question_task(benchmark, dataset, data_arguments=["variant", "split"], **options)
