"""Video-MMMU (Hu and others, arXiv 2501.13826): what a model learns from a lecture."""

import re
from dataclasses import replace
from functools import partial
from string import ascii_uppercase

from inspect_ai import Task, task

from eyechart import Benchmark, Choices, Hub, Prompt, Question, Row, by_rule, question_task
from eyechart.files.rows import as_list
from eyechart.options import parse_options

TRACKS = ("Perception", "Comprehension", "Adaptation")
_DISCIPLINES = ("Art", "Business", "Engineering", "Humanities", "Medicine", "Science")
_IGNORE = "\nPlease ignore the Quiz question in last frame of the video."
_LEARN = (
    "You should watch and learn the video content. Then apply what you learned to answer the "
    "following {} question. The image for this question is at the end of the video.\n"
)


def to_question(row: Row, has_video: bool = True) -> Question:
    """Evenly spaced frames miss the picture at the video's end, so it is sent after them."""
    id, options = row.text("id"), [str(each) for each in as_list(row.get("options"))]
    is_adaptation = bool(row.get("image"))
    found = (name for name in TRACKS if name.lower() in str(row.file.parts[-2:]).lower())
    track = next(found, row.label("category") or TRACKS[2] * is_adaptation)
    if all(each.startswith(f"{n}.") for n, each in zip(ascii_uppercase, options, strict=False)):
        options = [each[2:].strip() for each in options]
    lead = _LEARN.format("multi-choice" if options else "open-ended")
    text = lead * (track == TRACKS[2] and has_video) + row.text("question")
    answer, *others = as_list(row["answer"]) or [""]
    if not options and (listed := re.fullmatch(r"\[(.*'.*)\]", str(answer))):  # One lacks a quote.
        answer, *others = (each.strip(" '") for each in listed[1].split(","))
    youtube = re.search(r"(?:v=|\.be/)([\w-]{11})", row.label("link_selected"))
    return Question(
        id=f"{track}_{id}".lstrip("_"),
        text=text,
        instruction=_IGNORE * (track != TRACKS[2]),
        images=[f"{id}.mp4"] * has_video + [row.get("image")] * is_adaptation,
        choices=Choices.lettered(text, options, "{}. ") if options else (),
        answer=answer,
        other_answers=others,
        category=track,
        details={
            "subject": re.sub(r"^[a-z]+_|_\d+$", "", id),
            "video": youtube[1] if youtube else id,
        },
    )


VIDEO_MMMU = Benchmark(
    "video_mmmu",
    "Video-MMMU",
    in_set="video",
    about="Seeing a lecture video, understanding it, and applying it to a new problem.",
    about_zh="看懂、理解一段讲课视频，并将所学用于新的问题。",
    source=Hub(
        "lmms-eval/VideoMMMU",
        [f"{track}/test-00000-of-00001.parquet" for track in TRACKS],
        revision="d1c35ac933123d79e877b7f1b9506afb0309cf1b",
        rows=900,
        is_gated=True,
        archives=[f"{name}.zip" for name in _DISCIPLINES],
    ),
    licence="Gated; its videos are from YouTube, and may not be passed on",
    has_private_questions=True,
    columns=("id", "question", "answer"),
    question=to_question,
    categories={name: name for name in TRACKS},
    grouping="track",
    prompt=Prompt(image_first=True),
    marking=by_rule("math"),
    cluster_by="video",
    authors_rule="video_mmmu",
    published={"Gemini 2.5 Pro": 0.836, "GPT-4o": 0.6122, "Qwen2.5-VL-7B": 0.4744},
)


@task
def video_mmmu(dataset: str | None = None, question_only: bool = False, **options: object) -> Task:
    """`question_only` asks the Adaptation track with its pictures and no video."""
    parse_options(video_mmmu, {"question_only": question_only})
    control = replace(
        VIDEO_MMMU,
        question=partial(to_question, has_video=False),
        only=lambda question: question.category == TRACKS[2],
    )
    return question_task(control if question_only else VIDEO_MMMU, dataset, **options)
