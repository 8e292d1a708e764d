"""Listing the benchmarks, fetching them, and data that is not as expected."""

import re

import pytest
from huggingface_hub import constants

from eyechart.errors import EyechartError
from tests.catalog.choice_sets import cv_bench, mme_realworld_lite, mmvp
from tests.catalog.copies import encode
from tests.catalog.test_benchmarks import SETS, each_set
from tests.commands import as_json, eyechart, refused
from tests.running import metrics


def listed():
    return {row["name"]: row for row in as_json("list")}


def test_the_list_gives_each_benchmarks_size_source_and_need_of_a_judge(hub):
    rows = listed()
    for name, data in SETS.items():
        found = [rows[name][key] for key in ("task", "arguments", "repository", "revision")]
        assert found == [data.task, data.args, data.repo, data.revision]
        assert (rows[name]["questions"], rows[name]["downloaded"]) == (data.rows, False)
    assert all(row["licence"] for row in rows.values() if row["repository"])
    judged = [name for name, row in rows.items() if row["needs_judge"]]
    assert judged == ["babyvision", "charxiv", "perceptionbench"]
    assert re.search(r"hr_bench -T split=8k +800 +2,830 +no +no", eyechart("list").stdout)


def test_the_licence_is_shown_before_the_first_download_and_not_after(hub, capsys):
    data = mme_realworld_lite()
    with pytest.raises(EyechartError):
        data.build()  # The hub has nothing to give yet.
    assert "Licence: Academic research only" in capsys.readouterr().err
    data.serve(hub)
    data.build()
    assert "Licence: Academic research only" in capsys.readouterr().err
    data.build()
    assert "Licence" not in capsys.readouterr().err


def test_what_was_downloaded_ahead_runs_offline_with_its_images(server, hub, monkeypatch):
    data = mmvp()
    data.serve(hub)
    stopped = eyechart("download", "mmvp")
    assert stopped.exit_code != 0
    assert re.search("Licence: MIT.*8 rows, not 300", stopped.stderr, re.DOTALL)
    monkeypatch.setenv("EYECHART_ALLOW_OTHER_DATA", "1")
    result = eyechart("download", "mmvp")
    assert (result.exit_code, result.stdout) == (0, "mmvp: 8 questions, downloaded and checked.\n")
    hub.files.clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert [name for name, row in listed().items() if row["downloaded"]] == ["mmvp"]
    server.reply = data.replies()
    assert metrics(data.run())["score"] == 2 / 4


def test_a_download_that_lacks_an_image_fails_and_does_not_stop_the_next(hub):
    data = mmvp()
    del data.files["MMVP Images/3.jpg"]
    data.serve(hub)
    cv_bench().serve(hub)
    result = eyechart("download", "mmvp", "cv_bench")
    assert result.exit_code != 0
    assert "MMVP Images/3.jpg" in result.stderr
    assert [name for name, row in listed().items() if row["downloaded"]] == ["cv_bench"]


def test_a_misspelt_download_is_refused_with_the_nearest_name():
    assert "mmstar" in refused("download", "mmstra")


@each_set
def test_data_with_other_columns_is_refused_with_those_that_it_has(data, hub):
    for name in data.data_files:
        header = {"novel": "1", "columns": "2"}
        hub.files[data.repo, name] = encode(name, [header])
    hub.revisions[data.revision] = data.revision
    with pytest.raises(
        EyechartError, match=r'has no column .*Its columns are "novel" and "columns"'
    ):
        data.build()


def test_a_source_that_has_no_weight_is_refused():
    data = cv_bench()
    data.cases[0].row["source"] = "LVIS"
    with pytest.raises(EyechartError, match="'LVIS', and the score has weights only for"):
        data.build(data.folder())
