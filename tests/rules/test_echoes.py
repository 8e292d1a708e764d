"""Echoing an option with its letter reads as that letter, whatever the option says."""

from random import Random
from string import ascii_uppercase

import pytest

from eyechart.rules.letters import read_letter

TEXTS = [
    *("None of the above", "Cannot be determined.", "It is not possible to tell", "I don't know"),
    *("Not enough information", "The image does not feature the van.", "No", "Yes", "Unclear"),
    *("2.14 m²", "30 km/h", "45°", "12%", "-3", "3", "3.5", "1,200", "$5.00", "10⁻³ mol", "H₂O"),
    *("the one it points to", "what it is made of", "left and", "next", "Step 2", "wait", "if so"),
    *("Who is there?", "Is it red or blue?", "To be continued...", "Stop!", "Let me check", "a"),
    *("Both A and B", "A or C", "(A) and (C)", "B", "D, then A", "Point C", "Vitamin B12", "I"),
    *("E. coli", "Option A is correct", "Answer: D", "I and II only", "Actually, no", "wrong"),
    *("无法确定", "以上都不对", "红色", "答案是A", "わからない", "알 수 없음", "لا أعرف", "नहीं"),
    *(r"$\frac{1}{2}$", r"\sqrt{3} - 1", "x = 2", "a < b", "(2, -1)", "{1, 2}", "f(x) = x^2", "+"),
    *(
        "→",
        "△",
        "?",
        "a_1 * a_2",
        "red; blue",
        "Red. Then blue.",
        "first line\nsecond line",
        '"Go"',
    ),
    *("The cup, if any, is red", "LETTER", "İzmir", "Straße", "[0, 1)", "> 5", "# of cups", "✓"),
]
LABELS = [
    *("{0}. {1}", "({0}) {1}", "{0}) {1}", "{0}: {1}", "{0} - {1}", "[{0}] {1}", "{0}.{1}"),
    *("**{0}. {1}**", "**({0})** {1}", "{0} ({1})", '{0}. "{1}"', "Option {0}: {1}", "{0} {1}"),
    *("（{0}）{1}", "{0}、{1}", "{2}) {1}"),
]
REPLIES = [
    *("{}", "{}\n", "Answer: {}", "The correct answer is {}", "The best answer is:\n{}"),
    *("I looked at each part.\n\n{}", "Based on the image, {}", "答案：{}", "Respuesta: {}"),
    *("{}\n\nThe picture shows a yard with a gate.", "{}\nThe gate stands open behind the"),
    *("<answer>{}</answer>", "<think>Is it A?</think>{}", "{}\n\nLet me know if you need more."),
]


def option_text(random):
    return " ".join(random.sample(TEXTS, random.choice([1, 1, 1, 2, 3])))


@pytest.mark.parametrize("form", REPLIES)
def test_an_option_echoed_with_its_letter_is_that_letter(form):
    random = Random(form)
    misread = []
    for _ in range(100):
        options = [option_text(random) for _ in range(random.randint(2, 10))]
        letter, text = random.choice(list(zip(ascii_uppercase, options, strict=False)))
        reply = form.format(random.choice(LABELS).format(letter, text, letter.lower()))
        question = random.choice(["", "What does the sign on the gate say?"])
        if (reading := read_letter(reply, options, question)).letter != letter:
            misread.append((reply, options, reading))
    assert misread == []
