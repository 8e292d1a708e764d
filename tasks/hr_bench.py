"""HR-Bench (Wang and others, arXiv 2408.15556): small details in 4K and 8K photographs."""

import re
from dataclasses import replace

from inspect_ai import Task, task

from eyechart import Benchmark, Choices, Hub, Prompt, Question, Row, by_letter, question_task
from eyechart.datasets.choices import options_in_columns
from eyechart.datasets.data_files import names_in
from eyechart.errors import EyechartError
from eyechart.files.text import user_path
from eyechart.options import as_text, check_choice

# VLMEvalKit's prompt, which the authors use.
PROMPT = "Question: {question}\nPlease select the correct answer from the options above. \n"


def to_question(row: Row) -> Question:
    index, text = int(row.identifier("index")), row.text("question")
    return Question(
        id=index,
        text=text,
        images=row["image"],
        choices=Choices.lettered(text, options_in_columns(row), "{}. ", "\nOptions:"),
        answer=row["answer"],
        category=row["category"],
        group=index // 4,  # One question, in its four orders.
        details={"cycle_category": int(row.identifier("cycle_category"))},
    )


DATA_4K = Hub(
    "DreamMr/HR-Bench", "hr_bench_4k.parquet", "83b9013d6293b85dc507e87199ca52517536939c", rows=800
)
HR_BENCH = Benchmark(
    "hr_bench",
    "HR-Bench 4K",
    in_set="perception",
    about="Small details in very large photographs, each question in four orders.",
    about_zh="超高分辨率照片中的微小细节，每道题按四种选项顺序各问一次。",
    source=DATA_4K,
    licence='"Other", with no terms given',
    columns=("index", "question", *"abcd", "answer", "category", "cycle_category", "image"),
    question=to_question,
    is_rotated=True,
    prompt=Prompt(PROMPT, image_first=True),
    marking=by_letter(),
    published={"People": 0.820, "Gemini 1.5 Flash": 0.668, "GPT-4o": 0.590},
    published_by="the README of HR-Bench's authors, where a language model marks the replies",
)
HR_BENCH_8K = replace(
    HR_BENCH,
    name="hr_bench_8k",
    title="HR-Bench 8K",
    chosen_by={"split": "8k"},
    source=replace(DATA_4K, files="hr_bench_8k.parquet", megabytes=2830),
    published={"People": 0.868, "Gemini 1.5 Flash": 0.628, "GPT-4o": 0.555},
)


@task
def hr_bench(dataset: str | None = None, split: str | None = None, **options: object) -> Task:
    """`split` is `4k` or `8k`. The default is `4k`, unless `dataset` is only of the other."""
    present = set[str]()
    if dataset is not None:  # The splits have the same columns and rows: only a file's name tells.
        names = names_in(path, 0) if (path := user_path(as_text(dataset))).is_dir() else [path.name]
        present = set(re.findall(r"(?<!\d)[48]k", " ".join(names).lower()))
    size = as_text(split or min(present, default="4k")).lower().removeprefix("hrbench_")
    check_choice("split", size, ("4k", "8k"))
    if present and size not in present:
        raise EyechartError(f"-T split={size}: {dataset} is named as the {min(present)} split.")
    benchmark = HR_BENCH if size == "4k" else HR_BENCH_8K
    return question_task(benchmark, dataset, data_arguments=["split"], **options)
