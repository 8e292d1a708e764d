"""Making the tries that a diagnosis lacks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from inspect_ai.model import GenerateConfig

from eyechart.calls.folders import no_room
from eyechart.calls.jobs import Job, connect
from eyechart.calls.resume import resuming
from eyechart.diagnosis.boxes import BadBoxes, boxes_of, given_boxes
from eyechart.diagnosis.logs import NAME
from eyechart.diagnosis.records import Case, Cause
from eyechart.diagnosis.subject import Subject
from eyechart.diagnosis.task import Examiner, diagnosis_task
from eyechart.errors import EyechartError, brief
from eyechart.media.prepare import upright_size
from eyechart.media.sniff import BadImage
from eyechart.scorers.grader import tried_judge
from eyechart.store.logs import folder_of

_OPEN_QUESTIONS = 16


def job_of(subject: Subject, log_dir: str | None) -> Job:
    folder = (log_dir or f"{folder_of(subject.header)}/diagnoses").removeprefix("file://")
    return Job(NAME, folder, {"model": subject.run.model, "benchmark": subject.board.benchmark})


def bad_boxes(subject: Subject, cases: Sequence[Case]) -> Iterator[str]:
    for case in cases:
        question = subject.task.questions.questions[case.id]
        if Cause.RESOLUTION in case.experiments and given_boxes(question):
            try:
                with suppress(BadImage):  # Its first try will say so.
                    boxes_of(question, upright_size(question.pictures.load()[0]))
            except BadBoxes as cause:
                place = f"{subject.task.questions.location}, question {case.id}"
                yield f"{place}: its bbox can't be used, since {cause}. It gets tiles."


def make_tries(
    job: Job,
    examiner: Examiner,
    cases: Sequence[Case],
    max_connections: int | None = None,
    max_retries: int | None = None,
) -> str | None:
    """Why it stopped early, if its model or its judge gave out."""
    subject, prompt = examiner.subject, examiner.subject.task.judge_prompt
    limits = GenerateConfig(max_connections=max_connections, max_retries=max_retries)
    subject.model.config = config = subject.model.config.merge(limits)
    model = connect(subject.model)
    if cause := no_room(job.folder):
        raise EyechartError(f"{cause}.")
    judge = tried_judge(subject.judge, prompt) if subject.judge and prompt else None
    # A question's tries come one after another, and it holds its pictures all the while.
    at_once = config.max_connections or min(model.api.max_connections(), _OPEN_QUESTIONS)
    with resuming(examiner.paid):
        task = diagnosis_task(examiner, cases)
        log = job.run(task, model, judge, max_samples=at_once, log_model_api=False)
    return brief(log.error.message) if log.error else None
