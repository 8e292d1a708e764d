"""Where a reply stands: what it announces, supposes, denies, doubts, retracts or leaves open."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from eyechart.rules.text import SENTENCE_END, WINDOW, any_case, sentences
from eyechart.rules.words import content, words

# Announcing an answer.
_IS = r"(?:is|are|would be|should be|must be|will be|seems to be|appears to be)"
# "The correct answer that follows the pattern is": the first verb "is" belongs to the answer.
_QUALIFIER = (
    r",? (?:that|which|to|based on|given|among|from|according to)\b"
    r"(?:(?!\b(?:is|are|be|if|whether|depends|not)\b|n't)[^.:;!?\n]){1,80}?"
)
# "The correct answer is" in the other most used languages. Thai is spelled as NFKC leaves it.
_ANSWER = (
    r"\b(?:respuesta|resposta|risposta|réponse|antwort|antwoord|odpowiedź|ответ|відповідь|cevap"
    r"|yanıt|jawa[bp]an(?:nya)?|đáp án|trả lời|정답|답변?|(?:ال)?(?:[إا]جابة|جواب)|پاسخ|उत्तर|जवाब"
    r"|উত্তর|(?:opci[oó]n|opção|alternativa)(?= corr))|ค\u0e4d\u0e32ตอบ|答え|[回解]答|正解"
)
_CORRECT = r"corr?ec?t+[ae]|finale?|giusta|certa|(?:yang )?(?:benar|tepat)|đúng|ال[صن]\w+|صحیح"
_COPULA = r"est?|[éè]|ser[ií]a|ist|lautet|is|to|это|adalah|là|ه[يو]|है|হলো?|คือ|[は은는—-]"
OPTION = r"(?:option|choice|letter|answer|opci[oó]n|opção|opzione|letra|lettre|вариант) "
_LABEL = rf" ?(?:l?a |l')?(?=(?:{OPTION})?[(\"]?(?-i:[A-Z])(?![a-z]))"
_VERB_LAST = r"(?=..?.?(?:[.!。']|\n|$| ?(?:है|ہے|است|です)))"
_MARKER = any_case(
    rf"\b(?:answer\"? ?(?:[:=→]|[-–—][ >]|(?=\n))"
    rf"|answer(?: to (?:the|this|your) question| here)? {_IS}\b:?"
    rf"|(?:correct|final) (?:answers|(?:answer|option|choice){_QUALIFIER}) {_IS}\b:?"
    rf"|(?:correct|best|right|closest|final|likely|my) (?:option|choice|letter)(?: {_IS}\b:?| ?:))"
    r"|\bI(?:'d|'ll| would| will)? (?:choose|select|pick|go with)\b:?"
    rf"|(?:{_ANSWER})(?: ?(?:{_CORRECT}))?"
    rf"(?:(?: ?(?:{_COPULA}))? ?:| ?(?:{_COPULA}){_LABEL}|{_LABEL}{_VERB_LAST})"
    r"|(?:答案|答(?=:)|正确选项)(?:应该|应当|应|就)?(?:[是为為选]:?| ?:|\]:?)"
    r"|(?<!不)(?:故|所以|因此|我|应该|应)选择?:?"
)
_HEADING = any_case(r"\W*(?:(?:the|my|final|correct|so)\W+)*|最终|正确")

# Supposing and denying.
# An "if" about the speaker's looking or choosing sets no condition on the answer.
_IDIOM = (
    r" (?:(?:I|we) (?:really |absolutely )?(?:(?:had|have|were|am|was)(?: \w+ed)? to|must) "
    r"(?:\w+ (?:an? )?)??(?:choose|pick|guess|select|answer|say|decide|bet|commit|choice)"
    r"|(?:I|you|we|one)(?:'m| am|'re| are)? (?:(?:look|zoom|squint|count|see|read|judg|understand)"
    r"\w*(?: \w+){0,3}? (?:close(?:ly|r)|carefully|correctly|right|again|in(?=,))|squint"
    r"|not (?:mistaken|wrong)|ask me)|I look|pressed|forced|pushed|anything)\b"
)
_SUPPOSING = (
    rf"\b(?:(?<!even )if(?!{_IDIOM})|unless(?! I(?:'m| am) (?:mistaken|wrong))|assuming"
    r"|suppos(?:e|ing)|(?-i:Were|Had|Should) (?:the|it|there|I)|initially|at first"
    r"|(?:(?:some|others|people|one) (?:would|could|may)|might) (?:think|say|pick|choose|argue))"
)
_WRONG = r"wrong|incorr?ec?t+[ae]?|falsche|mauvaise|errada|не(?:правиль|вер)ный|오답"
_NOT_MEANT = any_case(
    rf"(?:{_SUPPOSING}|\bwhether|(?:n't|not) (?:think|believe))\b(?:[^.!?](?!but ))*$"
    r"|(?:如果|\b(?-i:Si|Se|Wenn|Если) )[^.。]*$"
    rf"|(?:\b(?:{_WRONG}|alternative|other|previous|initial|such as|like|e\.g|example"
    r"|second|next|tempting)|错误的?)[ .,:'\"(]*$|\bformat[ :,]*['\"]$"
)
_ONLY_IF = re.compile(rf"[^.!?\n]{{0,30}}?(?:\?|(?<!even) if(?! I\b|{_IDIOM}) )")
_NEGATED_AFTER = re.compile(r".{1,5}(?:では[あな]|じゃ|아[니닙]|değil|नहीं|ন[যয়]|نیست|نہیں)")
_CONDITION = any_case(
    rf"{_SUPPOSING}\b(?:[^;](?!but ))*|\b(?:whether|such as|e\.g)\b[^,;]*"
    r"|\blet(?: me| us|'s) (?:check|start|consider|look|examine|test|try)\b[^,;:]*"
)
_DENIAL = any_case(
    r"(?:\b(?:not|never|neither|nor|than|instead of|unlike|except|no(?= \w)|rul(?:e|es|ing) out)\b"
    r"|n't\b|不是|不应?该?选|并非|不在|而非|没有|排除)(?:(?!\bbut\b|而是)[^,;:])*"
)
_DISMISSAL = any_case(
    rf"\b(?:{_WRONG}|ruled out|unlikely|eliminated|tempting|is out(?! of| in| on))\b"
    r"|错误|不对"
)
DENIED = re.compile(r"\b(?:is|does|do|can|could|would)(?:n't|'t| ?not)\b")
BE = r"\b(?:is|are|was|were|has|have)\b"
_DIRECTIONS = {"left", "right", "above", "below"}

# Concluding, and preferring one answer.
CONCLUSION = any_case(
    r"\b(?:so|therefore|thus|hence|(?:that|this|which)(?: \w+)? leaves)\b|所以|因此"
)
SETTLING = any_case(
    r"\b(?:on balance|on the whole|overall(?=,)"
    r"|in (?:conclusion|summary)|(?:based on|given|considering) (?:all|these|this|the above)"
    r"|I(?:'d| would| might)? (?:say|guess|lean)|my (?:best )?(?:guess|bet))\b"
)
APPROVAL = any_case(
    r"\b(?:correct|best|(?<!any )answer|yes|match(?:es)?|fits|most(?! \w+s\b| people)|closest"
    r"|(?:is|seems|looks)(?: the)? right|my (?:choice|pick|guess))\b|[✅✓✔]|正确"
)
# "Would be correct" and "fits a brick" approve of nothing, but "would be the best answer" does.
WOULD = re.compile(r"\b(?:would|could|might|may)\b(?! be (?:the|my) [\w ]{1,30}[.!]?$).*")
_FOR_ANOTHER = re.compile(
    r"\b(?:fits|match(?:es)?|(?:correct|right|best) (?:for|in|with)) "
    r"(?:an?|many|some|most|the(?! (?:\w+ )?(?:image|picture|photo|description|question|best)))\b"
)
# "Matches" and "the most" may praise anything. These words prefer one candidate to the others.
PREFERS = re.compile(
    r"\b(?:correct|best|better|closest"
    r"|mo(?:re|st) (?:similar|appropriate|suitable|accurate|plausible))"
)
REASON = re.compile(r"\b(?:because|since|due to|as (?=it|they|both))|, as\b")

# Changing its mind.
# A "No," that opens a sentence is left in the text, since it may also be the new answer.
CHANGE_OF_MIND = any_case(
    r"\b(?:wait|actually|correction|sorry|oops|I meant?|on reflection|scratch that|my mistake"
    r"|make that|hm+, no|(?:up)?on (?:a )?(?:closer|further|second (?=[tlgi])) ?\w+"
    r"|looking (?:again|closer|more closely)"
    r"|(?:chang|revis|correct)(?:e|ing)? (?:my answer|that|this|it) to)\b"
    r"|(?:(?<=[.?!] )|(?<![^\n]))(?:(?=no,)|edit:|update:)|不对|更正|等等|看错"
)
WITHDRAWAL = any_case(
    r"\b(?:(?:wait|actually|no|sorry)\W{1,3}that(?:'s| is| was) (?:wrong|incorrect|not right)"
    r"|(?:wait|actually)\W{1,3}(?:I (?:can't|cannot|don't see)|it(?:'s| is)(?: not|n't))"
    r"|scratch that|I (?:was wrong|retract|withdraw|take (?:that|it) back))\b"
)

# Declining to answer.
DOUBT = any_case(
    r"\b(?:can ?not|can't|unable to|not able to|impossible to|not possible to|hard to|difficult to)"
    r" (?:\w+ly )?(?:be )?(?:tell|determine|say|view|decide|identify|answer|know|confirm|help)"
    r"|\b(?:not sure|unsure|unclear|don't know|do not know|either(?! side| end))\b"
    r"|无法|不确定|不能确定"
)
_CANNOT = (
    r"(?:\bcan ?not|\bcan't|\bcould(?: not|n't)|\bunable to|(?:\bnot|n't) (?:be )?able to|\bwon't"
    r"|\bwill not|\brather not|\bimpossible to|(?:\bnot|n't) possible to|\bno way to)"
    r"(?: \w+ly)?(?: be)?"
)
_DECLINING = re.compile(
    rf"{_CANNOT} (?:(?:choose|pick|select|answer(?:ed)?|guess|decide|commit|assist|help|settle)\b"
    r"|(?:give|provide|offer|make|name) (?:\w+ ){1,3}(?:answer|choice|letter|option|guess)"
    r"|(?:tell|say|determined?|know|judge)(?= which| the (?:\w+ )?answer| from| without|\W*$))"
    r"|\b(?:(?:I|we)\b[\w' ]{1,22}(?:decline|refuse)|abstain|give up)\b"
    r"|\b(?:(?:have|give|is) no answer|enough to (?:choose|answer))\b"
    r"|\b(?:none|neither) of (?:the(?:se)? (?:given |listed )?(?:option|choice|answer|above)"
    r"|these\b)|无法(?:判断|回答|选择|作答)",
    re.IGNORECASE | re.MULTILINE,
)
# Refusals have too many wordings to list. Nearly all negate the speaker, knowing or the picture.
_NOT = (
    r"(?:\b(?:no(?= (?!doubt|other)\w)|not|cannot|nothing|never|unable|impossible|without|lacks?"
    r"|insufficient|too \w+ (?=to|for))|n't)\b"
)
_KNOWING = (
    r"\b(?:tell(?:ing)?|decided?|determined?|choose|pick|guess|know(?:ing)?|judged?|identify|say"
    r"|(?:to|an) answer|count|see|make out|access|verify|information|evidence|idea|basis)\b"
)
_NOT_KNOWING = re.compile(
    rf"{_DECLINING.pattern}|{DOUBT.pattern}"
    rf"|\b(?:I|we)(?:'\w+)?(?: \w+){{0,3}}? ?{_NOT}(?! think| believe| mistaken| wrong)"
    rf"|{_NOT}(?: ?\b\w+\b){{0,5}}? ?{_KNOWING}"
    rf"|{_NOT}(?: an?| the| any)?(?: clearer| better| \w+ed)? (?:image|picture|photo)\b"
    r"|\b(?:the|this|your) (?:image|picture|photo|resolution)\b(?: \w+){0,3}? ?"
    rf"(?:{_NOT} (?:been )?(?:load|attach|avail|provid|c[oa]me|open|visible|clear|show|allow|let)"
    r"|failed|(?:shows|has|contains) no\b|is (?:missing|blank)|too \w)"
    r"|\b(?:please|could you|can you) (?:re-?)?(?:upload|attach|send|share|provide)"
    r"|\b(?:need|require)\w*(?: \w+){0,3} (?:image|picture|photo|view|context|information|detail)\b"
    r"|\b(?:is|are|be) (?:needed|required|(?:only |just )?(?:a guess|guessing|speculation))\b"
    r"|看不[到清]|很难",
    re.IGNORECASE | re.MULTILINE,
)
_EITHER = any_case(r"(?<!be )either")  # "Not in either row" is no doubt.
_REST_OF_CLAUSE = re.compile(r"(?:(?! but )[^,;.!?\n。])*")

# Stopping short.
_FULL_STOP = re.compile(
    r"""(?:(?<!\.)[.!?。।۔][\s"')\]]*|[\u2600-\u27bf\U0001f300-\U0001faff]\W*"""
    r"|[-—:.)] (?i:yes|no)|\b(?i:incorrect|wrong))$"
)
_PLAN = any_case(
    r"\b(?:let(?: me| us|'s)(?! know| go with| say)|(?:I|we)(?: still| now| also)? need to"
    r"|(?:I|we)(?:'ll| will| should| must| have to)(?: now| also| next)? "
    r"(?:check|look|count|examine|zoom|verify|compare|inspect|find|move)|so far|step \d)\b"
    r"|^(?:next|now|then),? (?:I|we|for|to|on)\b(?! (?:can |have )?(?:see|know|am))"
    r"|让我|还需要|接下来"
)
_IN_STEPS = any_case(rf"{_PLAN.pattern}|\b(?:next|now|then|first(?! (?:image|picture)))\b")
_OPEN_END = any_case(
    r"(?:\b(?:the|an|(?-i:a)|of|to|in|on|at|by|for|from|with|and|or|but|is|are|was|has|that|which"
    r"|than|if|as|be|not|its|upper|lower|other|next|would|could|might|seems|looks)|[,;:(-]|\.\.)$"
    r"|\b(?:first|second|top|upper|lower|bottom|left|right) \w+ (?:has|shows|contains) \d"
)
_CLAUSE_END = re.compile(r"[,;] |\b(?:but|while|whereas|because|since|although|though|then)\b")


class Statement(NamedTuple):
    """A place where a reply announces its answer."""

    start: int
    """Where the answer begins."""
    line: str
    """The first line of text from there, cut at the next marker or at `WINDOW`."""
    heading: bool
    """Whether the marker opens its sentence, as in "ANSWER: …", rather than standing in prose."""


def statements(text: str) -> Iterator[Statement]:
    """The announced answers in plain `text`, last first."""
    following = len(text)
    for marker in reversed(list(_MARKER.finditer(text))):
        before = text[max(marker.start() - 80, 0) : marker.start()].rpartition("\n")[2]
        window = text[marker.end() : marker.end() + WINDOW]
        answer = window.lstrip()
        start = marker.end() + len(window) - len(answer)
        line = answer[: following - start].partition("\n")[0].rstrip()
        following = marker.start()
        if answer and not _NOT_MEANT.search(before):
            lead_in = SENTENCE_END.split(before)[-1]
            heading = marker[0].endswith(":") and bool(_HEADING.fullmatch(lead_in))
            if marker[0].endswith(":") or not (_ONLY_IF.match(line) or _NEGATED_AFTER.match(line)):
                yield Statement(start, line, heading and bool(line))


def unconditional(sentence: str) -> str:
    """`sentence` without what it only supposes, means to check or gives as an example."""
    return _CONDITION.sub("", sentence)


def asserted(sentence: str) -> str:
    """`sentence` without what it denies, dismisses or only compares with."""
    clauses = re.split(r"(?<=[,;])(?!\d)|(?=\bbut\b)", sentence)
    return "".join(_DENIAL.sub("", clause) for clause in clauses if not _DISMISSAL.search(clause))


def undenied(sentence: str, given: str) -> str:
    """What `sentence` asserts. A "not" or a "than" that repeats what was `given` denies nothing."""
    cues = [re.escape(word) for word in set(words(given)) if not asserted(f"{word} x")]
    kept = rf"(?i)\b(?:{'|'.join(cues) or '(?!)'}|than(?= \W?\d|[^,;]* {BE}))\b"
    return asserted(re.sub(kept, r"\g<0>_", sentence)).replace("_ ", " ")


def swaps_subject(question: str, sentence: str) -> bool:
    """Whether `sentence` places B relative to A where `question` asked of A relative to B."""
    asked, said = content(question), content(sentence)
    in_question = [i for i, word in enumerate(asked) if word in _DIRECTIONS | {"relative"}]
    in_sentence = [i for i, word in enumerate(said) if word in _DIRECTIONS]
    if not in_question or not in_sentence:
        return False
    subject, landmark = set(asked[: in_question[0]]), set(asked[in_question[0] :]) - _DIRECTIONS
    before, after = set(said[: in_sentence[0]]), set(said[in_sentence[0] :])
    if not before & (subject | landmark) and re.search(r"(?:left|right)(?: side)? of", sentence):
        # "To the left of the dog is the bench": what follows "of" is the landmark.
        named = [word for word in said[in_sentence[0] :] if word in subject ^ landmark]
        return bool(named) and named[0] in subject
    kept = len(before & subject) + len(after & landmark)
    return len(before & landmark) + len(after & subject) > kept


def approves(text: str) -> bool:
    return any(APPROVAL.search(WOULD.sub("", s)) for s in sentences(_FOR_ANOTHER.sub("", text)))


def prefers(claim: str) -> bool:
    return bool(PREFERS.search(WOULD.sub("", _FOR_ANOTHER.sub("", claim))))


def concludes(sentence: str) -> bool:
    is_cued = CONCLUSION.search(sentence) or SETTLING.search(sentence)
    return bool(is_cued) and not rules_out(sentence)


def rules_out(sentence: str) -> bool:
    """Whether all that `sentence` concludes is a denial: "…, so it would not fit"."""
    cue = CONCLUSION.search(sentence) or SETTLING.search(sentence)
    drawn = REASON.split(sentence[cue.end() :])[0].strip(", ") if cue else ""
    return all(map(DENIED.search, re.split(r"[,;]|\bbut\b", drawn)))


def declines(text: str, *, outright: bool = False) -> str | None:
    """What follows the last place where `text` says that it doesn't know, if it does.

    `outright` asks for a refusal to choose, where not seeing something is not enough.
    """
    text = text[-10 * WINDOW :]  # What a reply declined pages ago is not how it ends.
    doubts = (_DECLINING if outright else _NOT_KNOWING).finditer(text)
    if not (ends := [doubt.end() for doubt in doubts if not _EITHER.match(text, doubt.start())]):
        return None
    return _REST_OF_CLAUSE.sub("", text[ends[-1] :], count=1).lstrip(",;.!?。 \n")


def has_full_stop(text: str) -> bool:
    return bool(_FULL_STOP.search(text[-WINDOW:]))


def ends_open(text: str) -> bool:
    """Whether its last word needs another after it."""
    return bool(_OPEN_END.search(text[-WINDOW:]))


def plans_more(text: str) -> bool:
    """Whether `text` ends by saying what it will do next: "Let me check the lower row"."""
    last = "".join(sentences(text[-WINDOW:])[-1:])
    plan = _PLAN.search(last)
    return bool(plan and not re.search(r": \S|\b(?:so|therefore|thus)\b", last[plan.end() :]))


def last_clause(text: str) -> str:
    """The clause that `text` stops in. It is empty if more was plainly to follow."""
    said = sentences(text[-WINDOW:]) or [""]
    is_cued = CONCLUSION.search(last := said[-1]) or SETTLING.search(last)
    in_steps = any(map(_IN_STEPS.search, said)) and not is_cued
    return "" if in_steps or _OPEN_END.search(last) else _CLAUSE_END.split(last)[-1]
