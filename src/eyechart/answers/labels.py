"""What an option's label is, and what the words after one say of that option."""

import re

from eyechart.answers import prose
from eyechart.answers.conclusions import approves
from eyechart.answers.options import ANOTHER, Options
from eyechart.answers.words import words

_LETTER = r"[A-Za-z](?![A-Za-z0-9]|['.-][A-Za-z])"
CAPITAL = r"(?<![A-Za-z0-9])[A-Z](?![A-Za-z0-9]|['-][A-Za-z])"
NOUN = r"(?i:\b(?:the )?(?:option|choice|letter|answer) |选项 ?)"
ADVERB = r"(?i:(?:most )?(?:likely|probably)|clearly|definitely|therefore|indeed|actually|still)"
_LEAD = re.compile(
    rf"[\s\"':{{=>→👉✅-]*(?:{ADVERB},? )?(?P<noun>{NOUN})?(?P<open>[(\[<] ?)?[\"']?"
    rf"(?P<letter>{_LETTER})(?P<close> ?[)\]>])?"
)
_NEVER_AFTER_AN_ARTICLE = re.compile(
    r" (?:because|since|as|is|or|and|but|if|for|over|seems|based|which|given|The|It|This)\b"
)
# A capital before a word is the subject of a remark ("B, and A is the plant"), or an article.
SECOND_LETTER = re.compile(
    rf"[\s\"',;(]*(?:(?:and|[/&,、|+→]|->|和) ?)?{NOUN}?[(\[\"']?"
    rf"(?!I\b){CAPITAL}(?! (?!or\b|and\b)\w|[项选是])| ?(?:or|and|[/&,]) ?[a-z](?=[)\].]|$)"
)
_OR = r"(?:\b[Oo]r\b|或者?|还是|\b(?:maybe|possibly|perhaps|also be)\b)"
ALTERNATIVE = re.compile(rf"{_OR} ?{NOUN}?[(\[\"']?{CAPITAL}(?! [a-z]{{1,9}} )")
LINE_LABEL = re.compile(rf"{NOUN}?(?:[(\[]({_LETTER})[)\]]|({_LETTER})(?:[.):、]| [-—] |[^\w?]*$))")
_VERB = r"(?:was|would|could|might|may|can|only|[a-z]+s)\b"
REMARK = re.compile(
    rf"(?:(?i:but|while|and|however,|as for) )?{NOUN}?\(?(?P<letter>[A-Z])\b[.):]?(?P<rest>.*)"
)
DENIED = re.compile(r"[^,;]{0,30}?\b(?:is|does|can|could|would)(?:n't|'t| ?not)\b|项?不")
_GLUED_SENTENCE = re.compile(r"^([A-Z])(?=[A-Z][a-z]+[ :])")


def opening(line: str, options: Options) -> set[str]:
    """The letters that an announced answer opens with, or the option that it spells out."""
    line = _GLUED_SENTENCE.sub(r"\1. ", line)
    lead = _LEAD.match(line)
    if not lead or _is_a_word(lead, line, options):
        return options.spelled(line) or options.put_forward("".join(prose.sentences(line)[:1]))
    letter, rest = lead["letter"].upper(), line[lead.end() :]
    if options.after_own_text(letter, rest) == []:
        return {letter}
    if re.match(r" (?:is|does)\b", rest) and dismisses(letter, rest, options):
        return set()
    sentence = prose.asserted(re.split(r"(?<=\w\w)[.!] (?!Or\b)", rest)[0])
    alternative = re.split(_OR, sentence, maxsplit=1)[1:]
    if (
        SECOND_LETTER.match(past_own_text(letter, rest, options))
        or ALTERNATIVE.search(sentence)
        or options.spelled("".join(alternative)) - {letter}
    ):
        return {letter, ANOTHER}
    return {letter}


def unglued(text: str, options: Options) -> str:
    """`text` with an answer "B3" as "B) 3", if that is option B's text.

    A word is only split after a marker, since a line may well open with "Bright".
    """
    folded = text.casefold()
    for letter, option in options.texts.items():
        # Compiling a pattern for each option would be most of the time that reading takes.
        if option[:1].isalnum() and option.casefold() in folded:
            opens = r"(?i:answer|答案)(?::| is| ?[是为]) ?" + ("|^" if option[0].isdigit() else "")
            own = rf"(?i:{re.escape(option)})(?![.,/:-]?\d|[a-zA-Z]|.{{0,20}}\b[A-Z]\d)"
            glued = rf"({opens})\(?{letter}[-.]?({own})\)?"
            text = re.sub(glued, rf"\1({letter}) \2", text, flags=re.MULTILINE)
    return text


def _is_a_word(lead: re.Match[str], line: str, options: Options) -> bool:
    """Whether the letter is the "A" of "A dog", or the "I" of "I can't tell"."""
    letter, rest = lead["letter"], line[lead.end() :]
    if lead["noun"] or lead["open"] or lead["close"] or not re.match(r" \w", rest):
        return False
    if _NEVER_AFTER_AN_ARTICLE.match(rest) or re.match(r" [A-Z]\b", rest):
        return False
    if options.after_own_text(letter.upper(), rest) == []:
        return False
    return letter in "AI" or letter.islower() or bool(options.spelled(line))


def past_own_text(letter: str, rest: str, options: Options) -> str:
    option = options.texts.get(letter, "")
    own = re.search(re.escape(option), rest, re.IGNORECASE) if option else None
    return rest[own.end() :].removeprefix(")") if own and not words(rest[: own.start()]) else rest


def line_letters(lines: list[str]) -> list[str]:
    return [letter for line in lines if (letter := line_letter(line))]


def line_letter(line: str) -> str:
    label = LINE_LABEL.match(line)
    return (label[1] or label[2]).upper() if label else ""


def dismisses(letter: str, rest: str, options: Options) -> bool:
    comment = past_own_text(letter, rest, options)
    return not words(prose.asserted(comment)) or bool(
        DENIED.match(comment) and re.match(r" (?:is|does|can|could|would)", comment)
    )


def is_remark(sentence: str, options: Options) -> bool:
    """Whether an option is only talked about: "Option A is the colour of the plant"."""
    remark = REMARK.match(sentence)
    if not remark:
        return False
    comment = past_own_text(remark["letter"], remark["rest"], options)
    if approves(prose.asserted(comment)):
        return False
    return bool(
        re.match(rf"\)?(?: {_VERB}|, which [^,]{{1,80}}, is\b)", comment)
    ) and not options.spelled(sentence)
