"""ScreenSpot-v2 (Wu and others, arXiv 2410.23218): pointing on phone, desktop and web screens."""

from inspect_ai import Task, task

from eyechart import Benchmark, Hub, Question, Row, by_rule, question_task
from eyechart.datasets.targets import frame_in, from_corner
from eyechart.tasks.screenspot_pro import PROMPT

PLATFORMS = ("mobile", "desktop", "web")


def to_question(row: Row) -> Question:
    platform = next((name for name in PLATFORMS if name in row.file.name), row.label("platform"))
    image = row.get("image") or row.text("img_filename")
    return Question(
        id=row.number,
        text=row["instruction"],
        images=image,
        answer=from_corner(row["bbox"]),
        target_frame=frame_in(row),
        category=f"{platform} {row.label('data_type')}".strip(),
        details={"platform": platform} | {n: row.label(n) for n in ("data_type", "data_source")},
    )


SCREENSPOT_V2 = Benchmark(
    "screenspot_v2",
    "ScreenSpot-v2",
    in_set="grounding",
    about="Pointing at a text or an icon on phone, desktop and web screens.",
    about_zh="在手机、桌面和网页截图中指出文字或图标。",
    source=Hub(
        "OS-Copilot/ScreenSpot-v2",
        [f"screenspot_{platform}_v2.json" for platform in PLATFORMS],
        revision="5efbb1f1b5463a575f2eb7bc30fe29e49c15f93c",
        rows=1272,
        megabytes=1300,
        archives=["screenspotv2_image.zip"],
        has_image_files=True,
    ),
    licence="Apache-2.0",
    columns=("instruction", "bbox"),
    spellings={"instruction": "question"},
    question=to_question,
    prompt=PROMPT,
    marking=by_rule("point"),
    cluster_by="image",
)


@task
def screenspot_v2(dataset: str | None = None, **options: object) -> Task:
    return question_task(SCREENSPOT_V2, dataset, **options)
