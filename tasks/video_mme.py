"""Video-MME (Fu and others, arXiv 2405.21075): questions on videos of up to an hour."""

import re

from inspect_ai import Task, task

from eyechart import Benchmark, Choices, Hub, Prompt, Question, Row, by_letter, question_task
from eyechart.files.rows import as_list


def to_question(row: Row) -> Question:
    options = [re.sub(r"^[A-D]\.\s*", "", str(each)) for each in as_list(row["options"])]
    labels = ("domain", "sub_category", "task_type")
    return Question(
        id=row.identifier("question_id"),
        text=row.text("question"),
        images=row.get("image") or f"{row.text('videoID')}.mp4",
        choices=Choices.lettered(row.text("question"), options, "{}. "),
        answer=row["answer"],
        category=row.label("duration"),
        details={"video": row.label("videoID")} | {name: row.label(name) for name in labels},
    )


VIDEO_MME = Benchmark(
    "video_mme",
    "Video-MME",
    in_set="video",
    about="Multiple-choice questions on videos from 11 seconds to an hour long.",
    about_zh="针对时长从 11 秒到一小时的视频的选择题。",
    source=Hub(
        "lmms-lab/Video-MME",
        "videomme/test-00000-of-00001.parquet",
        revision="ead1408f75b618502df9a1d8e0950166bf0a2a0b",
        rows=2700,
        moved_to="lmms-eval/Video-MME",
        archives=["videos_chunked_*.zip", "subtitle*.zip"],
    ),
    licence="Academic research only; no part may be passed on",
    has_private_questions=True,
    columns=("question_id", "question", "options", "answer", "videoid"),
    spellings={"question_id": "index", "options": "candidates", "videoid": "video"},
    question=to_question,
    categories={name: name for name in ("short", "medium", "long")},
    grouping="duration",
    prompt=Prompt(
        "Select the best answer to the following multiple-choice question based on the video. "
        "Respond with only the letter (A, B, C, or D) of the correct option.\n"
        "{question}\nThe best answer is:",
        image_first=True,
    ),
    marking=by_letter(),
    cluster_by="video",
    authors_rule="video_mme",
    published={"Kimi K2.5": 0.874, "LiveCC-7B": 0.641},
    published_by="each model's own report, with its own frames",
)


@task
def video_mme(dataset: str | None = None, **options: object) -> Task:
    return question_task(VIDEO_MME, dataset, **options)
