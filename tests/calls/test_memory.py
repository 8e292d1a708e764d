import gc
import weakref

from inspect_ai import eval

from eyechart.calls.memory import paced_collections
from eyechart.tasks.perceptionbench import perceptionbench
from tests.files import write_rows
from tests.running import STUDENT, failure


class Sample:
    def __init__(self):
        self.cycle = self


def test_finished_samples_are_freed_during_a_run_and_the_pace_is_restored():
    before = gc.get_threshold()
    with paced_collections(16_000) as step:
        sample = Sample()
        gc.collect()  # It is now as old as a sample that has waited in a queue.
        finished = weakref.ref(sample)
        del sample
        for _ in range(999):
            step()
        assert finished() is not None
        step()
        assert finished() is None
    assert (gc.get_threshold(), gc.get_freeze_count()) == (before, 0)


def test_a_run_leaves_the_collector_alone(server):
    seen, before = [], (gc.get_threshold(), gc.get_freeze_count())

    def reply(request):
        seen.append((gc.get_threshold(), gc.get_freeze_count()))
        return failure(401)

    server.reply = reply
    task = perceptionbench(write_rows(3), judge="match")
    assert eval(task, STUDENT, max_connections=1)[0].status == "error"
    assert (seen, gc.get_freeze_count()) == ([before], 0)
