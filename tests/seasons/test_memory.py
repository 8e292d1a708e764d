import gc

from inspect_ai import eval

from eyechart.game import season
from eyechart.tasks.perceptionbench import perceptionbench
from tests.commands import eyechart
from tests.files import write_rows
from tests.game import Script, write_season, write_words
from tests.running import STUDENT, failure


def test_a_season_collects_garbage_at_even_intervals_and_restores_the_pace(server, monkeypatch):
    write_words(["apple", "boat"])
    write_season([0, 1])
    server.reply, before, paces = Script(["apple", "boat"]), gc.get_threshold(), []
    monkeypatch.setattr(season, "_LEAST_INTERVAL", 4)
    monkeypatch.setattr(gc, "collect", lambda: paces.append(gc.get_threshold()))
    assert eyechart("season", "play", "season.yaml").exit_code == 0
    assert len([pace for pace in paces if pace != before]) == len(server.requests) // 4 == 3
    assert gc.get_threshold() == before


def test_a_run_leaves_the_collector_alone(server):
    seen, before = [], (gc.get_threshold(), gc.get_freeze_count())

    def reply(request):
        seen.append((gc.get_threshold(), gc.get_freeze_count()))
        return failure(401)

    server.reply = reply
    task = perceptionbench(write_rows(3), judge="match")
    assert eval(task, STUDENT, max_connections=1)[0].status == "error"
    assert (seen, gc.get_freeze_count()) == ([before], 0)
