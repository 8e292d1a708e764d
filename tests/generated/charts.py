"""Running the eye chart against a scripted stand-in."""

from inspect_ai import eval
from inspect_ai.log import read_eval_log

from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.generated.questions import chart_questions
from tests.running import STUDENT


def keen_to(limits, seed=0, per_level=12):
    """Right as far as each family's limit; beyond it, always the family's first answer."""
    replies = {}
    for question in chart_questions(seed, list(limits), per_level).questions.values():
        family, amount = CHART_FAMILIES[question.category], question.details["amount"]
        sees = family.ease(amount) >= family.ease(limits[family.name])
        reply = question.answer if sees else family.answers(amount)[0]
        replies[tuple(question.pictures.load())] = reply
    return lambda request: replies[tuple(image.data for image in request.images)]


def run_chart(model=STUDENT, limit=None, log_dir=None, **args):
    options = {"limit": limit, "log_dir": log_dir, "max_retries": 0}
    (log,) = eval("eyechart/acuity", model, task_args=args, **options)
    return read_eval_log(log.location, resolve_attachments=True)
