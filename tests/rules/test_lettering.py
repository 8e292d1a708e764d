import pytest

from eyechart.rules.guesses import written_answer


@pytest.mark.parametrize(
    ("readings", "accepted", "found"),
    [
        (["A P P L E!"], ["apple"], "apple"),
        (["my Bike"], ["bicycle", "bike"], "bike"),
        (["red cat"], ["cat"], "cat"),
        (["OIcatI"], ["cat"], ""),
        (["一个苹果"], ["苹果"], "苹果"),
        (["果苹"], ["苹果"], ""),
        (["口", "嘴巴"], ["口", "嘴巴"], "嘴巴"),
        (["口口"], ["嘴巴", "口"], "口"),
        ([], ["cat"], ""),
    ],
)
def test_only_the_word_or_a_synonym_counts_as_written(readings, accepted, found):
    assert written_answer(readings, accepted) == found
