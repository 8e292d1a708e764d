"""What an option's label is, and what the words around one say of that option."""

import re

from eyechart.rules import prose
from eyechart.rules.conclusions import approves
from eyechart.rules.options import ANOTHER, Options
from eyechart.rules.words import words

_LETTER = r"[A-Za-z](?![A-Za-z0-9]|(?!'d[iı]r)['.-][A-Za-z])"
CAPITAL = r"(?<![A-Za-z0-9])[A-Z](?![A-Za-z0-9]|['-][A-Za-z])"
NOUN = rf"(?i:\b(?:the )?{prose.OPTION}|选项 ?)"
ADVERB = r"(?i:(?:most )?(?:likely|probably)|clearly|definitely|therefore|indeed|actually|still)"
# The "A" of "A dog" and the "I" of "I can't tell", but not the "A" of "A because".
_A_WORD = (
    r"[\"']?[AIa-z] (?!(?:because|since|as|is|or|and|but|if|for|over|seems|based|which|given"
    r"|The|It|This|[A-Z]|porque|car|weil|perché|karena)\b)[A-Za-z0-9À-ÿ]"
)
_LEAD = re.compile(
    rf"[\s\"':{{=>→👉✅-]*(?:{ADVERB},? )?(?:{NOUN}?[(\[<] ?|{NOUN}|(?!{_A_WORD}))[\"']?"
    rf"({_LETTER}|[A-Z](?=[A-Z][a-z]+[ :]))(?: ?[)\]>])?"
)
# A capital before a word is the subject of a remark ("B, and A is the plant"), or an article.
SECOND_LETTER = re.compile(
    rf"[\s\"',;(]*(?:(?:and|[/&,、|+→]|->|和|[ye]t?|und|и) ?)?{NOUN}?[(\[\"']?"
    rf"(?!I\b){CAPITAL}(?! (?!or\b|and\b)\w|[项选是])| ?(?:or|and|[/&,]) ?[a-z](?=[)\].]|$)"
)
_OTHER_OR = r"\b(?:ou?|oder|или|veya|atau|hoặc|أو|یا)\b|या |或者?|还是|または|か|또는"
_OR = rf"(?:\b(?:[Oo]r|maybe|possibly|perhaps|also be)\b|{_OTHER_OR})"
ALTERNATIVE = re.compile(rf"{_OR} ?{NOUN}?[(\[\"']?{CAPITAL}(?! [a-z]{{1,9}} )")
LINE_LABEL = re.compile(rf"{NOUN}?(?:[(\[]({_LETTER})[)\]]|({_LETTER})(?:[.):、]| [-—] |[^\w?]*$))")
_REMARK = re.compile(
    rf"(?:(?i:but|while|and|however,|as for) )?{NOUN}?\(?(?!I )[A-Z]\b[.):]?"
    r"(\)?(?: (?:was|would|could|might|may|can|only|[a-z]+s)|, which [^,]{1,80}, is)\b.*)"
)
_AFTER_A_LEAD_IN = re.compile(
    r"(?m)(?:^|(?<=\w\w[.!] )|(?<=\.\. )|(?<=。))"
    r"([^.!?。\n]{2,120}?(?:[,;、—] ?| - |on the (?:image|picture) ))?(?<!^)(?!\(.$)"
    r"\(?([A-HJ-Z]|[b-e])\)?(?=[.!。](?![A-Za-z])|$|,? (?:because|since)\b|, (?:as |I \w+\.))"
)
# A list of letters, a step of a walk, or something that has the letter as its name.
_NO_LEAD_IN = re.compile(
    rf"(?!I\b){CAPITAL}|least|(?i:\b(?:option|choice|letter|point|one|first|next|then|now)\W*$)"
)


def opening(line: str, options: Options) -> set[str]:
    """The letters that an announced answer opens with, or the option that it spells out."""
    lead = _LEAD.match(line)
    if not lead or (len(words(line)) > 1 and options.spelled(line)):
        return options.spelled(line) or options.put_forward("".join(prose.sentences(line)[:1]))
    letter, rest = lead[1].upper(), line[lead.end() :]
    sentence = prose.asserted(re.split(r"(?<=\w\w)[.!] (?!Or\b)", rest)[0])
    spelled = options.spelled("".join(re.split(_OR, sentence, maxsplit=1)[1:])) - {letter}
    rivalled = spelled or SECOND_LETTER.match(rest) or ALTERNATIVE.search(sentence)
    return {letter, ANOTHER} if rivalled else {letter}


def past_lead_ins(text: str) -> str:
    """`text` with the B of "Based on the image, B." as "(B)", and alone if it opens the reply."""

    def marked(found: re.Match[str]) -> str:
        lead, letter = found[1] or "", found[2].upper()
        if prose.asserted(prose.unconditional(lead)) != lead or _NO_LEAD_IN.search(lead):
            return found[0]
        alone = not found.start() and not re.match(r"\W+(?:But|However|Now)", text[found.end() :])
        return f"({letter})" if alone else f"{lead}({letter})"

    return _AFTER_A_LEAD_IN.sub(marked, text)


def line_letters(lines: list[str]) -> list[str]:
    return [letter for line in lines if (letter := line_letter(line))]


def line_letter(line: str) -> str:
    label = LINE_LABEL.match(line)
    return (label[1] or label[2]).upper() if label else ""


def is_remark(sentence: str, options: Options) -> bool:
    """Whether an option is only talked about: "Option A is the colour of the plant"."""
    remark = _REMARK.match(sentence)
    return bool(
        remark and not approves(prose.asserted(remark[1])) and not options.spelled(sentence)
    )
