from datetime import date
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from benchmarks import open_reader
from eyechart.rules.open_answers import match_answer
from eyechart.rules.rules import RULES
from tests.files import outside
from tests.rules.labelled import misread

QUESTION = "How many mugs are on the shelf?"
ONES = "zero one two three four five six seven eight nine".split()  # noqa: SIM905
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
FORMS = ["{}", "{}.", "There are {} mugs.", "Answer: **{}**", "$\\boxed{{{}}}$", "I count {}."]
numbers = st.integers(0, 10**6)
# In a shape, "9" stands for any digit, "Z" for any capital and "z" for any small letter.
SHAPES = {
    QUESTION: ["9", "99", "99999"],
    "What value does the gauge show?": ["9.9", "-9.99", "99%", "9/9", "99 cm"],
    "What is the plate number?": ["ZZ9 99", "Z9Z-999", "ZZ99ZZZ", "999 9999", "Z 9"],
    "Which shapes are closed? Give their letters.": ["Z", "ZZ", "Z, Z", "Z,Z,Z", "Z and Z"],
    "Which boxes hold a star? For example, answer 1,2,3.": ["9,9", "9, 99, 9", "9 and 9"],
    "Which two cells match? Answer like (2,3)-(4,5).": ["(9,9)-(9,9)", "(9-9)-(9-9)", "(9, -9)"],
    "Give the dog's bounding box.": ["[999, 99, 999, 999]", "[99,999,999,999]", "(999,999)"],
    "Match each key with a lock, as in 1-A,2-I.": ["9-Z,9-Z,9-Z", "Z-9, Z-9", "9-9,9-99", "9Z,9Z"],
    "Give (1) the red dots and (2) the blue dots.": ["(1) 9; (2) 9", "(1) Z (2) Z"],
    "What time does the clock show?": ["9:99", "99:99:99", "9:99 pm"],
    "Which pages are marked?": ["9-9", "99-999", "9 to 99"],
    "Write the sum that the picture shows.": ["9+9=99", "9-9=9"],
    "Where is the star?": ["Row 9, Column 9", "Row 9 Column 99", "Z9"],
    "What is written on the sign?": ["ZZZZZ", "Zqzqz", "qzqz qzq", "qzq, zqzq", "Room 99"],
}
ALPHABETS = {"9": digits[1:], "Z": ascii_uppercase, "z": ascii_lowercase}
WRAPPERS = ["{}", "**{}**", "$\\boxed{{{}}}$", "The answer is {}.", "I looked twice.\n\nAnswer: {}"]


def result(question, reference, response):
    """True for right, False for wrong, and None if the rule can't tell."""
    match = match_answer(question, reference, response)
    return match and match.correct


def result_of(case):
    return result(case["question"], case["reference"], case["response"])


@pytest.mark.parametrize("file", ["open_answers.jsonl", "match_pairs.jsonl"])
def test_a_reply_is_right_or_wrong_or_the_rule_cannot_tell(file):
    assert misread(file, result_of) == {}


def test_the_rule_passes_what_a_judge_should():
    assert misread("judge_pairs.jsonl", lambda case: bool(result_of(case))) == {}


def test_bards_numeric_replies_are_marked_as_mathvistas_authors_mark_them():
    found = open_reader.counts(open_reader.mathvista(outside("mathvista/output_bard.json.gz")))
    right = sum(found[True, each] for each in open_reader.RESULTS)
    assert (found.total(), right) == (458, 85)
    assert found[True, "wrong"] <= 2
    assert found[False, "correct"] <= 1
    assert found[True, "correct"] >= 0.9 * right


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("UK", True), ("It is Britain.", True), ("France", False), ("Great Britain", None)],
)
def test_any_accepted_answer_makes_it_right_and_only_another_makes_it_wrong(reply, expected):
    match = RULES[""].mark("Which country is it?", ["UK", "Britain"], reply)
    assert (match and match.correct) is expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("I start at the top. The top shelf has 6 mugs.", None),
        ("The top shelf has 2 mugs. The next", None),
        ("ANSWER: 1", None),
        ("ANSWER: 6", True),
        ("ANSWER: 5\nThe first is", False),
        ("There are 6 mugs on the shelf. The first is", True),
    ],
)
def test_only_a_stated_answer_counts_in_a_reply_that_was_cut_off(reply, expected):
    match = RULES[""].mark(QUESTION, ["6"], reply, cut_off=True)
    assert (match and match.correct) is expected


@given(st.integers(0, 99), st.integers(0, 99), st.integers(0, 99))
def test_a_number_that_repeats_the_question_is_not_the_answer(limit, count, key):
    question = f"How many towers are lower than {limit}?"
    for form in ("There are {} towers below {}.", "The number lower than {1} is {0}."):
        for reference in (key, limit, count):
            assert result(question, str(reference), form.format(count, limit)) is (
                reference == count
            )


@given(st.integers(1, 10**9), st.sampled_from([",.", ".,", " ,", "'."]), st.integers(1, 99))
def test_amounts_compare_by_value_in_any_separators_and_to_the_cent(cents, marks, error):
    def written(cents, marks=",."):
        return f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))

    question, key = "What is the total?", f"€{written(cents)}"
    assert result(question, key, f"The total is {written(cents, marks)} EUR.") is True
    assert result(question, key, f"The total is {written(cents + error, marks)} €.") is False
    assert result(question, key, f"The total is ${written(cents, marks)}.") is False


@given(st.dates(date(1990, 1, 1), date(2040, 1, 1)))
def test_dates_compare_by_value_and_an_ambiguous_one_is_never_guessed(day):
    question, key, is_clear = (
        "When is it due?",
        day.isoformat(),
        day.day > 12 or day.day == day.month,
    )
    for form in ("%B %d, %Y", "%d %b %Y", "%d.%m.%Y", "%Y/%m/%d"):
        assert result(question, key, f"It is due on {day:{form}}.") is True
        assert result(question, key, f"{date.fromordinal(day.toordinal() + 1):{form}}") is False
    for form in ("%d/%m/%Y", "%m/%d/%y"):
        assert result(question, key, f"{day:{form}}") is (is_clear or None)
        assert result(question, f"{day:{form}}", key) is (is_clear or None)
    assert result("When is it due, as DD/MM/YYYY?", key, f"{day:%d/%m/%Y}") is True


@given(st.text(ascii_uppercase + ascii_lowercase + digits + " .,-/&()%'", min_size=1, max_size=20))
def test_the_key_on_the_answer_line_is_always_right(key):
    assume(any(map(str.isalnum, key)))
    assert result("What is written?", key, f"I first read 7 or B.\n\nANSWER: {key}") is True


@given(numbers, st.integers(-2, 2), st.sampled_from(FORMS), st.sampled_from(["{}", "{:,}"]))
def test_a_count_passes_only_if_it_is_equal(reference, error, form, digits):
    response = form.format(digits.format(reference + error))
    assert result(QUESTION, str(reference), response) is (error == 0)


@pytest.mark.parametrize(("question", "shape"), [(q, s) for q in SHAPES for s in SHAPES[q]])
def test_changing_any_one_digit_or_letter_fails_the_answer(question, shape):
    random = Random(shape)
    for wrapper in WRAPPERS:
        reference = "".join(random.choice(ALPHABETS.get(mark, mark)) for mark in shape)
        assert result(question, reference, wrapper.format(reference))
        for at in (n for n, mark in enumerate(shape) if mark in ALPHABETS):
            other = random.choice(ALPHABETS[shape[at]].replace(reference[at], ""))
            changed = reference[:at] + other + reference[at + 1 :]
            assert not result(question, reference, wrapper.format(changed))


@given(st.integers(1, 9), st.integers(2, 9), st.integers(1, 9))
def test_number_words_are_numbers(hundreds, tens, ones):
    spelled = f"{ONES[hundreds]} hundred and {TENS[tens - 2]}-{ONES[ones]}"
    assert result(QUESTION, f"{hundreds}{tens}{ones}", spelled)
    assert not result(QUESTION, f"{tens}{ones}", spelled)


@given(numbers, numbers, st.sampled_from(["{} or {}", "{1} or {0}", "between {} and {}", "{}, {}"]))
def test_offering_two_numbers_never_passes(reference, gap, form):
    response = form.format(reference, reference + gap + 1)
    assert not result(QUESTION, str(reference), response)


@given(st.text(max_size=40), st.text(min_size=1, max_size=20).filter(str.strip))
def test_any_reference_matches_itself(question, reference):
    assert result(question, reference, reference)


@given(
    *[
        st.lists(st.sampled_from([*"0126./-:,;()e ABc六点\n*", "or ", "no ", "Answer:"])).map(
            "".join
        )
    ]
    * 3
)
def test_no_text_crashes_the_rules(question, reference, response):
    assert result(question, reference or "0", response) in (True, False, None)
    assert result(question, reference or "0", reference or "0")
