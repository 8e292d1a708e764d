import gc
import weakref

from eyechart.runs.memory import paced_collections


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
