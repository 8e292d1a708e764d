"""InfographicVQA (Mathew and others, arXiv 2104.12756): reading infographics."""

from dataclasses import replace

from inspect_ai import Task, task

from eyechart import question_task
from eyechart.tasks.docvqa import DOCVQA, VALIDATION

# It has DocVQA's columns, prompt and metric.
INFOVQA = replace(
    DOCVQA,
    name="infovqa",
    title="InfoVQA (val)",
    about="Short answers that are read or worked out from large infographics.",
    about_zh="从大幅信息图中读出或推算出简短的答案。",
    source=replace(VALIDATION, files="InfographicVQA/validation-*.parquet", rows=2801),
    published={"Kimi K2.5": 0.926},
    published_by="Kimi K2.5's README, on the validation split",
)


@task
def infovqa(dataset: str | None = None, **options: object) -> Task:
    return question_task(INFOVQA, dataset, **options)
