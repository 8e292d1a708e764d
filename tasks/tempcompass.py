"""TempCompass (Liu and others, arXiv 2403.00476): action, direction, speed, order and change."""

import re

from inspect_ai import Task, task

from eyechart import Benchmark, Choices, Hub, Prompt, Question, Row, by_letter, question_task


def to_question(row: Row) -> Question:
    """Twins, such as 7 and 7_reverse, are one cluster."""
    answer = re.sub(r"(?s)^([A-Z])[.)] .*", r"\1", row.text("answer").strip())
    return Question(
        id=row.number,
        text=row.text("question"),
        images=row.get("image") or f"{row.text('video_id')}.mp4",
        choices=Choices.find(row.text("question"), answer=answer),
        answer=answer,
        category=row.label("dim"),
        details={"video": row.label("video_id").partition("_")[0]},
    )


TEMPCOMPASS = Benchmark(
    "tempcompass",
    "TempCompass (multi-choice)",
    in_set="video",
    about="Seeing action, direction, speed, order and change in short clips.",
    about_zh="看出短视频中的动作、方向、速度、顺序和变化。",
    source=Hub(
        "lmms-lab/TempCompass",
        "multi-choice/test-00000-of-00001.parquet",
        rows=1580,
        moved_to="lmms-eval/TempCompass",
        archives=["tempcompass_videos.zip"],
    ),
    licence="CC BY-NC 4.0, for academic research",
    columns=("video_id", "question", "answer"),
    spellings={"video_id": "video"},
    question=to_question,
    grouping="dimension",
    prompt=Prompt("{question}\nPlease directly give the best option:", image_first=True),
    marking=by_letter(),
    cluster_by="video",
    published={"Gemini": 0.6392, "Reka Core": 0.6108},
    published_by="the replies that TempCompass's authors publish",
)


@task
def tempcompass(dataset: str | None = None, **options: object) -> Task:
    return question_task(TEMPCOMPASS, dataset, **options)
