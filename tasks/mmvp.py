"""MMVP (Tong and others, arXiv 2401.06209): 150 pairs of images that CLIP sees as alike."""

from inspect_ai import Task, task

from eyechart import Benchmark, Headline, Hub, Prompt, Question, Row, by_letter, question_task
from eyechart.datasets.choices import choices_of, options_in_columns
from eyechart.files.rows import BadRow


def to_question(row: Row) -> Question:
    index, listed = int(row.identifier("index")), row.optional_text("options")
    if not (listed or options_in_columns(row)):
        raise BadRow('the field "options" is missing or empty')
    text = f"{row.text('question')} {listed}" if listed else row.text("question")
    return Question(
        id=index,
        text=text,
        images=row.get("image") or f"MMVP Images/{index}.jpg",
        choices=choices_of(row, text),
        answer=row["answer"],
        # The authors count from 1. VLMEvalKit's table, which has option columns, goes by position.
        group=(index - 1 if listed else row.number) // 2 + 1,
    )


MMVP = Benchmark(
    "mmvp",
    "MMVP",
    in_set="perception",
    about="Telling apart two images that CLIP sees as alike, by one question on each.",
    about_zh="区分两张在 CLIP 看来相似的图片，两张图问同一道题。",
    source=Hub(
        "MMVP/MMVP", "Questions.csv", revision="37eafecab8a3940c50c2ade5b36de69dbc99a8cf", rows=300
    ),
    licence="MIT",
    columns=("index", "question", "answer"),
    spellings={"answer": "correct answer"},
    question=to_question,
    prompt=Prompt(image_first=True),  # The authors add no instruction.
    marking=by_letter(),
    headline=Headline(
        "the share of pairs with both answers right",
        "两题都答对的图片对所占比例",
        all_of="group",
        group_size=2,
    ),
    published={"Cambrian-1-34B": 0.527, "Cambrian-1-8B": 0.513, "GPT-4V": 0.500},
    published_by="the Cambrian-1 README",
)


@task
def mmvp(dataset: str | None = None, **options: object) -> Task:
    return question_task(MMVP, dataset, **options)
