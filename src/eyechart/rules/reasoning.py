"""Removing reasoning from a reply, so that it is never read as the answer."""

import re
from functools import lru_cache

_GAP = r"(?:[_▁ -]|\ufffd{0,3})"
_NAME = rf"(?:[a-z]{{1,12}}:)?(?:think(?:ing)?|thoughts?|reasoning|scratchpad)(?:{_GAP}process)?"
_BEGIN = rf"(?:(?:begin|start){_GAP}(?:of{_GAP})?)?{_NAME}(?:{_GAP}(?:begin|start))?"
_END = rf"[/\\]/?[|｜ ]?{_NAME}|(?:end|stop){_GAP}(?:of{_GAP})?{_NAME}|{_NAME}{_GAP}(?:end|stop)"
# "ANSWER: [thinking]" is a guess, and "[reasoning]" is a judge's heading.
_SQUARE = r"\[(?=think\])|(?<![^\n])\[(?!reasoning)"
# Gemma 4, MedGemma, Apertus and Apriel have marks that don't name what they enclose.
_OTHER_BEGIN = r"<\|channel>|<unused94>|<\|inner_prefix\|>"
_OTHER_END = r"<channel\|>|<unused95>|<\|inner_suffix\|>|\[BEGIN FINAL RESPONSE\]"
_OTHER_END += r"|\.\.\.done thinking\."  # Ollama's command line.
# A server that mishandles "◁" or "｜" leaves U+FFFD, question marks, or its bytes as Latin letters.
_BROKEN = r"\ufffd{1,3}|\?{1,3}|[âï][^\x00-\x7f]{2}"
_BAR = rf"(?:[|｜]|{_BROKEN})?"
_RIGHT = rf"(?:{_BAR} ?>|[|｜ ]?(?:[▷＞\]]|{_BROKEN}))"
# Broken quotation marks look the same, so these must hold one word, and an opening starts a line.
_TAG = re.compile(
    rf"(?P<close>(?:< ?|[◁＜\[]|(?:{_BROKEN})(?![a-z]+ )){_BAR}(?:{_END}){_RIGHT}|</{_NAME}\n"
    rf"|{_OTHER_END})|{_OTHER_BEGIN}|<{_BEGIN} [^<>\[\]]{{0,200}}>"
    rf"|(?:[<◁＜]|{_SQUARE}|(?<![^\n])(?:{_BROKEN})(?-i:(?=[tbs]))){_BAR}{_BEGIN}{_RIGHT}",
    re.IGNORECASE,
)
_ESCAPED = re.compile(
    r"(?:&(?:amp;)?(?:lt|#60);|\\u003c)([\w/|]{1,30})(?:&(?:amp;)?#?\w\w;|\\u003e)"
)
# Any other brackets, or none, are marks only as a pair that opens the reply and has text after it.
_PAIR = re.compile(
    rf"\W{{0,4}}({_NAME})[^\w:].*?(?<!\w)/\1 ?(?:\\?[>〉〉›»》】)}}]+|\n)(?=\s*\S)", re.DOTALL
)
# gpt-oss on a server that doesn't parse its channels, with or without the special tokens.
_ANALYSIS_CHANNEL = re.compile(
    r"\s*(?:(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|thought)|analysis[A-Z])"
)
_FINAL_CHANNEL = re.compile(r"<\|channel\|>final<\|message\|>|assistantfinal")


@lru_cache(1)  # Marking one reply asks for its text several times.
def strip_reasoning(reply: str) -> str:
    """`reply` without reasoning blocks, whether closed, never closed or never opened."""
    *analysis, reply = _FINAL_CHANNEL.split(reply.strip())
    if not analysis and _ANALYSIS_CHANNEL.match(reply):
        return ""
    if "<" not in reply or _ESCAPED.match(reply):  # Otherwise the reply only quotes a mark.
        reply = _ESCAPED.sub(lambda m: f"<{m[1]}>" if _TAG.match(f"<{m[1]}>") else m[0], reply)
    if (pair := _PAIR.match(reply)) and not _TAG.search(reply):
        reply = reply[pair.end() :]
    kept: list[str] = []
    start: int | None = 0  # None inside a block
    for tag in _TAG.finditer(reply):
        if tag["close"]:
            if start and tag.end() == len(reply):  # A stray mark after the answer.
                kept.append(reply[start : tag.start()])
            elif start is not None:  # The chat template opened this block.
                kept.clear()
            start = tag.end()
        elif start is not None:
            kept.append(reply[start : tag.start()])
            start = None
    if start is not None:
        kept.append(reply[start:])
    return "\n".join(piece for piece in kept if piece.strip()).strip()
