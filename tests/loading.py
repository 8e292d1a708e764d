"""A benchmark's questions, with no task built."""

from eyechart.datasets.benchmark import TaskOptions
from eyechart.datasets.loading import load_questions
from eyechart.tasks.perceptionbench import PERCEPTIONBENCH
from eyechart.tasks.vstar_bench import VSTAR_BENCH


def perception_questions(dataset):
    return load_questions(PERCEPTIONBENCH, TaskOptions(dataset))


def vstar_questions(dataset=None, **options):
    return load_questions(VSTAR_BENCH, TaskOptions(dataset, **{"allow_other_data": True} | options))
