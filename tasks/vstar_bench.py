"""V*Bench (Wu and Xie, arXiv 2312.14135): 191 questions on small details in large photographs."""

from inspect_ai import Task, task

from eyechart import BadRow, Benchmark, Choices, Hub, Question, Row, ask, by_letter
from eyechart.datasets.choices import options_in_columns
from eyechart.datasets.questions import BOXES
from eyechart.datasets.vstar import CATEGORIES, LISTING, target_boxes, vstar_rows
from eyechart.generated.questions import search_probes
from eyechart.options import logged_in_order
from eyechart.scorers.marking import letter_match
from eyechart.solvers.prompts import VSTAR_PROMPT, vstar_prompt
from eyechart.tasks.question_task import PreparedRun, QuestionTask

PUBLISHED = Hub(
    "lmms-lab/vstar-bench",
    "data/test-00000-of-00001.parquet",
    revision="b44023b4dca749ed8a76b85eb576627d05a1c174",
    rows=191,
    moved_to="lmms-lab-encoder/vstar-bench",
    other_names=(*CATEGORIES, LISTING),
)


def to_question(row: Row) -> Question:
    if "text" not in row.fields and not {"question", "index"}.isdisjoint(row.fields):  # VLMEvalKit.
        text = Choices.write(row.text("question"), options_in_columns(row)).text()
        id, key = row.identifier("index"), "answer"
    else:
        text, id, key = row.text("text"), row.identifier("question_id"), "label"
    choices, category = Choices.parse(text), row.label("category")
    if type(images := row["image"]) is list and len(images) != 1:
        raise BadRow(f"a question needs one image, and this has {len(images)}")
    boxes = target_boxes(row)
    return Question(
        id=id,
        text=text,
        images=images,
        choices=choices,
        answer=choices.letter_of(row.text(key), key),
        category=category.lower() if category.lower() in CATEGORIES else category,
        details={"question_id": str(id)} | ({BOXES: boxes} if boxes else {}),
    )


VSTAR_BENCH = Benchmark(
    "vstar_bench",
    "V*Bench",
    in_set="perception",
    source=PUBLISHED,
    licence="None confirmed for the data; its authors' code is MIT",
    rows=vstar_rows,  # A local copy may be in any of four layouts.
    question=to_question,
    probes=search_probes,  # For `-T dataset=probes`.
    prompt=VSTAR_PROMPT,
    marking=by_letter(),  # For `-T judge`, which departs from the protocol.
)


@task
@logged_in_order(
    "categories image_first circular zoom max_zooms blind max_side revision seed difficulty "
    "log_originals"
)
def vstar_bench(dataset: str | None = None, **options: object) -> Task:
    """Ask each multiple-choice question with its whole image, and read the letter chosen."""
    run = PreparedRun(VSTAR_BENCH, dataset, options)
    o = run.options
    return QuestionTask(
        run,
        dataset=run.samples(),  # Each row of PUBLISHED, or of `dataset`, through `to_question`.
        solver=[vstar_prompt(run.questions, o.image_first, o.blind, o.max_side, o.zooms), ask()],
        scorer=letter_match(),
    )
