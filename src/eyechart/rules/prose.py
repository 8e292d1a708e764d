"""What the answer readers share: plain text, its sentences, and what they assert.

Replies can be a megabyte of repetition, so every pattern here has bounded look-around.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

_SPECIAL_TOKEN = re.compile(
    r"</?s>|<\|?[\w▁]{1,30}\|>|<end_of_\w{1,20}>|<eos>|\[END FINAL RESPONSE\]"
    r"|</?(?:b|strong|em|p|code)>|<br ?/?>|(?<!\S)/(?:no_)?think$"
)
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,200}~~")
_LATEX_TEXT = re.compile(r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]{0,300})\}")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac ?\{ ?([^{}]{1,30}?) ?\} ?\{ ?([^{}]{1,30}?) ?\}")
_DEGREES = re.compile(r"\^(?:\\circ|\{\\circ\})")
_BOX = re.compile(
    r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,60}\}){0,60}\}){0,300})\}"
    r"|<(?:answer|final_answer|conclusion)>(.{0,300}?)</(?:answer|final_answer|conclusion)>"
    r"|<\|begin_of_box\|>(.{0,300}?)<\|end_of_box\|>"
    r"|[\"'](?:(?:final|correct|selected)[_ ]?(?:answer|option|choice)|answer|choice)[\"'] ?: ?"
    r"(?:\"([^\"\n]{0,300})\"|'([^'\n]{0,300})')",
    re.IGNORECASE | re.DOTALL,
)
_JOINED_BOXES = re.compile(r"\x03([ $]{0,6}(?:or|and|,|/|或)[ $]{0,6})\x02")
_MARKUP = re.compile(
    r"\\[()\[\]]|[`$\u200b\u200e\u200f\ufeff]|\\(?=%)|(?<!\d)\*|\*(?!\d)|(?<!\w)_{1,3}|_{1,3}(?!\w)"
    r"|^[ \t]{0,8}(?:#{1,6}|>|[-•](?= ))[ \t]{0,8}",
    re.MULTILINE,
)
_TYPOGRAPHY = str.maketrans("‘’“”「」【】−–⁄\r", '\'\'""""[]--/\n')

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
_MARKER = re.compile(
    rf"\b(?:answer\"? ?(?:[:=→]|[-–—][ >]|(?=\n))"
    rf"|answer(?: to (?:the|this|your) question| here)? {_IS}\b:?"
    rf"|(?:correct|final) (?:answers|(?:answer|option|choice){_QUALIFIER}) {_IS}\b:?"
    rf"|(?:correct|best|right|closest|final|likely|my) (?:option|choice|letter)(?: {_IS}\b:?| ?:))"
    r"|\bI(?:'d|'ll| would| will)? (?:choose|select|pick|go with)\b:?"
    rf"|(?:{_ANSWER})(?: ?(?:{_CORRECT}))?"
    rf"(?:(?: ?(?:{_COPULA}))? ?:| ?(?:{_COPULA}){_LABEL}|{_LABEL}{_VERB_LAST})"
    r"|(?:答案|答(?=:)|正确选项)(?:应该|应当|应|就)?(?:[是为為选]:?| ?:|\]:?)"
    r"|(?<!不)(?:故|所以|因此|我|应该|应)选择?:?",
    re.IGNORECASE,
)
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
# A remark set off inside a sentence leaves the sentence's claim as it is.
_ASIDE = re.compile(
    r"(?<=\w)(?:, | ?\(| ?[-—]{1,2} ?)(?:if|unless|whether|even|(?:al)?though|hard|difficult|not"
    r"|which at first)\b(?:(?!were|had)[^,.;()\n]){1,80}?(?:,|\)| ?[-—]{1,2}) ?"
    r"(?=(?:is|are|has|must|comes|looks|appears|seems|sits|stands|lies)\b|\([A-Z]\))"
    r"|(?<=\b[A-Z]), which (?!is the)[^,.;\n]{1,150}, (?=is|appears|seems|looks)"
)
_WRONG = r"wrong|incorr?ec?t+[ae]?|falsche|mauvaise|errada|не(?:правиль|вер)ный|오답"
_NOT_MEANT = re.compile(
    rf"(?:{_SUPPOSING}|\bwhether|(?:n't|not) (?:think|believe))\b(?:[^.!?](?!but ))*$"
    r"|(?:如果|\b(?-i:Si|Se|Wenn|Если) )[^.。]*$"
    rf"|(?:\b(?:{_WRONG}|alternative|other|previous|initial|such as|like|e\.g|example"
    r"|second|next|tempting)|错误的?)[ .,:'\"(]*$|\bformat[ :,]*['\"]$",
    re.IGNORECASE,
)
_ONLY_IF = re.compile(rf"[^.!?\n]{{0,30}}?(?:\?|(?<!even) if(?! I\b|{_IDIOM}) )")
_NEGATED_AFTER = re.compile(r".{1,5}(?:では[あな]|じゃ|아[니닙]|değil|नहीं|ন[যয়]|نیست|نہیں)")
_CONDITION = re.compile(
    rf"{_SUPPOSING}\b(?:[^;](?!but ))*|\b(?:whether|such as|e\.g)\b[^,;]*"
    r"|\blet(?: me| us|'s) (?:check|start|consider|look|examine|test|try)\b[^,;:]*",
    re.IGNORECASE,
)
_HEADING = re.compile(r"\W*(?:(?:the|my|final|correct|so)\W+)*|最终|正确", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)|\n+")
_DENIAL = re.compile(
    r"(?:\b(?:not|never|neither|nor|than|instead of|unlike|except|no(?= \w)|rul(?:e|es|ing) out)\b"
    r"|n't\b|不是|不应?该?选|并非|不在|而非|没有|排除)(?:(?!\bbut\b|而是)[^,;:])*",
    re.IGNORECASE,
)
_DISMISSAL = re.compile(
    rf"\b(?:{_WRONG}|ruled out|unlikely|eliminated|tempting|is out(?! of| in| on))\b"
    r"|错误|不对",
    re.IGNORECASE,
)

DOUBT = re.compile(
    r"\b(?:can ?not|can't|unable to|not able to|impossible to|not possible to|hard to|difficult to)"
    r" (?:\w+ly )?(?:be )?(?:tell|determine|say|view|decide|identify|answer|know|confirm|help)"
    r"|\b(?:not sure|unsure|unclear|don't know|do not know|either(?! side| end))\b"
    r"|无法|不确定|不能确定",
    re.IGNORECASE,
)
CONCLUSION = re.compile(
    r"\b(?:so|therefore|thus|hence|(?:that|this|which)(?: \w+)? leaves)\b|所以|因此", re.IGNORECASE
)
SETTLING = re.compile(
    r"\b(?:on balance|on the whole|overall(?=,)"
    r"|in (?:conclusion|summary)|(?:based on|given|considering) (?:all|these|this|the above)"
    r"|I(?:'d| would| might)? (?:say|guess|lean)|my (?:best )?(?:guess|bet))\b",
    re.I,
)
# A "No," that opens a sentence is left in the text, since it may also be the new answer.
CHANGE_OF_MIND = re.compile(
    r"\b(?:wait|actually|correction|sorry|oops|I meant?|on reflection|scratch that|my mistake"
    r"|make that|hm+, no|(?:up)?on (?:a )?(?:closer|further|second (?=[tlgi])) ?\w+"
    r"|looking (?:again|closer|more closely)"
    r"|(?:chang|revis|correct)(?:e|ing)? (?:my answer|that|this|it) to)\b"
    r"|(?:(?<=[.?!] )|(?<![^\n]))(?:(?=no,)|edit:|update:)|不对|更正|等等|看错",
    re.IGNORECASE,
)
WITHDRAWAL = re.compile(
    r"\b(?:(?:wait|actually|no|sorry)\W{1,3}that(?:'s| is| was) (?:wrong|incorrect|not right)"
    r"|(?:wait|actually)\W{1,3}(?:I (?:can't|cannot|don't see)|it(?:'s| is)(?: not|n't))"
    r"|scratch that|I (?:was wrong|retract|withdraw|take (?:that|it) back))\b",
    re.IGNORECASE,
)
WINDOW = 400


def plain(text: str) -> str:
    """`text` without markup. A boxed, tagged or JSON answer becomes an "Answer:" line."""
    text = unicodedata.normalize("NFKC", text).replace("\r\n", "\n").translate(_TYPOGRAPHY)
    text = _LATEX_FRACTION.sub(r"\1/\2", _LATEX_TEXT.sub(r"\1", text))
    text = _STRUCK_OUT.sub("", _DEGREES.sub("°", text))
    text = _BOX.sub(lambda box: f"\x02{''.join(box.groups('')).strip()}\x03", text)
    text = _JOINED_BOXES.sub(r"\1", text).replace("\x02", "\nAnswer: ").replace("\x03", "\n")
    return _MARKUP.sub("", _SPECIAL_TOKEN.sub("", text)).strip()


@dataclass(frozen=True)
class Statement:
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
            lead_in = _SENTENCE_END.split(before)[-1]
            heading = marker[0].endswith(":") and bool(_HEADING.fullmatch(lead_in))
            if marker[0].endswith(":") or not (_ONLY_IF.match(line) or _NEGATED_AFTER.match(line)):
                yield Statement(start, line, heading and bool(line))


def sentences(text: str) -> list[str]:
    return [sentence for piece in _SENTENCE_END.split(text) if (sentence := piece.strip())]


def distinct(pieces: list[str]) -> list[str]:
    """`pieces` without the repeats of a model that loops. The last stays last."""
    kept = list(dict.fromkeys(pieces))
    return kept if kept[-1:] == pieces[-1:] else kept + pieces[-1:]


def readable_sentences(text: str) -> list[str]:
    """The distinct sentences of `text`. One that runs on for pages is a loop, and says nothing."""
    return [sentence for sentence in distinct(sentences(text)) if len(sentence) <= 10 * WINDOW]


def without_asides(text: str) -> str:
    """ "The cup, if that is what it is, is blue" becomes "The cup is blue"."""
    return _ASIDE.sub(" ", text)


def unconditional(sentence: str) -> str:
    """`sentence` without what it only supposes, means to check or gives as an example."""
    return _CONDITION.sub("", sentence)


def asserted(sentence: str) -> str:
    """`sentence` without what it denies, dismisses or only compares with."""
    clauses = re.split(r"(?<=[,;])(?!\d)|(?=\bbut\b)", sentence)
    return "".join(_DENIAL.sub("", clause) for clause in clauses if not _DISMISSAL.search(clause))
