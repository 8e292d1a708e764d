import gc
import sys
import weakref

import pytest
from inspect_ai import eval

from eyechart.calls import memory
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


def test_the_collector_is_changed_only_while_a_task_runs_however_it_ends(server):
    frozen = []

    def reply(request):
        frozen.append(gc.get_freeze_count() > 0)
        return failure(401)

    server.reply = reply
    task = perceptionbench(write_rows(3), judge="match")
    assert gc.get_freeze_count() == 0
    assert eval(task, STUDENT, max_connections=1)[0].status == "error"
    assert (frozen, gc.get_freeze_count()) == ([True], 0)


@pytest.mark.parametrize(("program", "times"), [("bin/inspect", 1), ("ipykernel_launcher.py", 0)])
def test_the_allocator_is_changed_only_in_a_commands_own_process(
    server, monkeypatch, program, times
):
    changes = []
    monkeypatch.setattr(memory, "share_one_heap", lambda: changes.append(1))
    monkeypatch.setattr(sys, "argv", [program])
    server.reply = lambda request: "1"
    task = perceptionbench(write_rows(1), judge="match")
    assert not changes
    eval(task, STUDENT)
    assert len(changes) == times
