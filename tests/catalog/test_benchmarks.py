"""Each benchmark, from each place that its data can come from."""

from collections import Counter

import pytest

from tests.catalog.choice_sets import (
    blink,
    cv_bench,
    hr_bench,
    mme_realworld_lite,
    mmmu_pro,
    mmstar,
    mmvp,
)
from tests.catalog.copies import outcomes, requests
from tests.catalog.open_sets import babyvision, blindtest, hallusionbench, ocrbench, realworldqa
from tests.catalog.report_sets import REPORT_SETS
from tests.running import metrics

SETS = {
    make.__name__: make()
    for make in (
        *(mmstar, blink, hr_bench, babyvision, realworldqa, mme_realworld_lite),
        *(hallusionbench, ocrbench, blindtest, cv_bench, mmvp, mmmu_pro),
    )
} | {"hr_bench_8k": hr_bench("8k"), "mmmu_pro_vision": mmmu_pro("vision")}
SETS |= REPORT_SETS
each_set = pytest.mark.parametrize("data", SETS.values(), ids=SETS)


def check_run(log, server, sent, figures):
    assert requests(server) == Counter(map(tuple, sent))
    assert {name: metrics(log).get(name) for name in figures} == pytest.approx(figures)


@each_set
def test_from_the_hub_the_authors_request_is_sent_and_their_headline_reported(
    data, server, hub, warnings
):
    data.serve(hub)
    server.reply = data.replies()
    log = data.run()
    assert outcomes(log) == {case.id: case.outcome for case in data.cases}
    check_run(log, server, [case.sent for case in data.cases], data.figures)
    [only] = warnings
    assert f"it has {len(data.cases)} rows, not {data.rows:,}." in only


@each_set
def test_a_copy_of_the_repository_is_asked_and_marked_as_the_hub_is(data, hub):
    def contents(task):
        pictures = [question.pictures.load() for question in task.questions.questions.values()]
        record = task.metadata["eyechart"]
        return list(task.dataset), pictures, record.get("prompt_sha256"), record["scoring"]

    data.serve(hub)
    assert contents(data.build(data.folder())) == contents(data.build())


@each_set
def test_vlmevalkits_table_scores_as_the_hub_does(data, server):
    server.reply = data.replies()
    log = data.run(data.kit_table())
    sent = [case.kit_sent or case.sent for case in data.cases if case.kit]
    check_run(log, server, sent, data.kit_figures or data.figures)


@each_set
def test_one_file_of_the_repository_gives_its_questions_and_says_how_few_they_are(data, warnings):
    name, cases = next(iter(data.data_files.items()))
    task = data.build(f"{data.folder()}/{name}")
    assert [sample.id for sample in task.dataset] == [case.id for case in cases]
    assert f"has {len(cases)} rows, not {data.rows:,}." in "".join(warnings)
