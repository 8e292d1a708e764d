"""Which options a reply names or echoes by their words, and which of those it settles on."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from string import ascii_uppercase

from eyechart.rules import stance
from eyechart.rules.stance import PREFERS
from eyechart.rules.text import any_case, distinct, plain, readable_sentences
from eyechart.rules.words import COLOURS, content, find, signed, stem, with_digits, words

ANOTHER = "another"
"""In a set of letters, a rival that has no letter: "maybe not", or a colour that isn't offered."""
Naming = Callable[[str], set[str]]

# Echoes of the prompt.
_FILLED_PLACEHOLDER = re.compile(r"\[LETTER\][ :=]{1,3}(?=\(?[A-Z](?:[.)]|$))", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(?i:answer: ?)?[\[<]?\bLETTER\b[\]>]?")
# A letter with no mark is a label only where an answer may begin.
_LABEL = re.compile(
    r"(?<![A-Za-z0-9])(?<![A-Za-z][.'])[(\[]?"
    r"(?:([A-Z]|[a-z](?=[)\].]))(?:[)\].:、]| ?[-—,]| (?=[(\"]))"
    r"|(?:(?<![^\n:(是为。])|(?<=[:,.!] )|(?<=is )|(?<=[Oo]ption ))(?P<bare>[A-Z]))"
)
_ALNUM = re.compile(r"[^\W_]")
_GOES_ON = re.compile(r"[A-Za-z0-9]|[.,/:-]\d| or [A-Z]\d|(?<=\b[Nn]o) (?:idea|one|way|clue)")
_NEW_SENTENCE = re.compile(r" (?=[A-Z][a-z]* [a-z])")
_ENDS = re.compile(r" *(?:[.;!。(\n]|[-—] |$|,? ?(?:(?:because|since|as|which)\b|因为))")

# Naming an option.
_CLAUSE_END = re.compile(r";|,? (?:but|while|whereas|although|though) |, and (?=the |an? |it)")
_REFERS_BACK = any_case(
    r"(?:\W{0,3}(?:so|therefore|thus|no|hmm|I think|I'd say|I believe)\b)?"
    r"(?:[^,]{0,60},)?\W{0,3}(?:it|its|they|this|that|he|she|his|her)\b"
)
_NOT_A_PLACE = any_case(
    r"\bright (?=answer|option|choice|next|now|there|here|by|beside|behind|in front|above|below)"
    r"|(?:\ball|\byou're|\byou are|\bthat's) right\b|^right(?=, (?:so|let|I)\b)"
    r"|\b(?:the|as|see|question|options?|analysis|shown|stated) (?:above|below)\b(?! (?:the|a) )"
)
_IN_THE_FRAME = any_case(
    r"\b(?:left|right)(?:[- ]hand)?(?: \w+)? (?:of|in) the (?:image|frame|picture|photo)"
)
_NOTHING = any_case(r"\b(?:none|neither|unknown|undetermined|does not|no \w+)\b|都不")
_NOTHING_SEEN = any_case(
    r"(?:\bnot|n't) (?:\w+ly )?(?:see|find|visible)\b|\bnone of the\b|\btoo \w+ to\b"
    r"|\bthere(?: is|'s) no\b|看不[到清]"
)
_FARTHER = any_case(r"\b(?:f[au]rther|behind|distant|background)\b")
# This comes between the words of an option such as "A is closer".
_SEEMS = re.compile(r"\b(?:appears|seems|looks)(?: to be)?(?= \w+er\b)")
_OWN_LABEL = re.compile(r"^\([A-Z]\) (?!.*\([A-Z]\))")
_LONE = re.compile("[a-z]?")
_ASKING = set(content("what which how many color material kind type or 什么颜色"))
_DETERMINERS = {"a", "an", "the", "some", "its", "with"}
# What may follow an option without being a thing that the option describes.
_NOT_A_THING = {"color", "colored", "coloured", "hue", "shade", "tone", "finish", "material"}
_NOT_A_THING |= {"or", "but", "because", "since", "which", "near", "next", "relative", "around"}
_OPERATORS = {"+", "minus", "×", "*", "/", "^", "√", "\\", "frac", "π"}
_PRAISE = set(content("correct best right most likely fits matches option choice me"))

# Preferring one to the others.
_GIVES_REASON = re.compile(
    r"(?:This|That|You can tell)\b[\w ']{0,25}\b(?:because|by|from)\b|(?:The r|R)eason|Here's why"
)
_SETS_ASIDE = re.compile(r"\b(?:less|too|not|no|lacks|differ\w+)\b|n't")
_CONTRASTS = any_case(r"\b(?:while|whereas|other hand|(?:in|by) contrast)\b")
_TURNS = re.compile(r"(?:But|However|Yet|Still|Or|Then|Although)\b")
_PREDICATE = re.compile(r"\b(?:is|be) ((?:\S+ ){0,2}[^\s,.]+)[,. ]*$")


class OptionSet:
    """A question's options, and the words that name each."""

    def __init__(self, options: Sequence[str], question: str) -> None:
        self.texts = dict(zip(ascii_uppercase, map(plain, options), strict=False))
        unlabelled = {letter: _OWN_LABEL.sub("", text) for letter, text in self.texts.items()}
        self._words = {letter: signed(text) for letter, text in unlabelled.items()}
        keys = _distinguishing({letter: _said(text) for letter, text in unlabelled.items()})
        # "White and red" is "red and white", unless both are offered.
        turned = [(n, key[::-1]) for n, key in keys.items() if key[1:-1] == ["and"]]
        names = [*keys.items(), *(name for name in turned if name[1] not in keys.values())]
        self._names = sorted(names, key=lambda name: -len(name[1]))
        self._key_words = {word for key in keys.values() for word in key}
        self._question, self._question_words = question, _said(question)
        self._subject = set(content(question)) - _ASKING - self._key_words
        self._asks_closer = "closer" in " ".join([question, *options])
        self._asks_of_landmark = "side of" in question and not _IN_THE_FRAME.search(question)

    def spelled(self, text: str) -> set[str]:
        """The options that `text` is, with nothing added. "2" is "2 people"."""
        said = signed(text)
        exact = {letter for letter, option in self._words.items() if option and option == said}
        if not exact and len(said) == 1 and (said := _said(text)) and said[0].isdigit():
            return {letter for letter, key in self._names if key[:1] == said and len(key) < 3}
        return exact

    def decline(self, letters: set[str]) -> bool:
        """Whether these options decline too, so that a reply which declines agrees with them."""
        text = "\n".join(self.texts.get(letter, "") for letter in sorted(letters))
        return stance.declines(text) is not None or bool(_NOTHING.search(text))

    def is_asked_about(self, text: str) -> bool:
        shared = self._subject.intersection(content(text))
        # One Chinese character is only part of a word.
        return len(shared) > 1 or any(not re.match(r"[\u3400-\u9fff]", word) for word in shared)

    def has_words(self, said: Sequence[str]) -> bool:
        """Whether the question uses all of these words itself."""
        return set(words(" ".join(said))) <= set(self._question_words)

    def ends_on(self, letter: str, clause: str) -> bool:
        """Whether `clause` names that option, and then adds only the question's own words."""
        said = _said(clause)
        names = [key for name, key in self._names if name == letter]
        ends = [start + len(key) for key in names for start in find(key, said)]
        if label := re.match(rf"(?s).*(?<![A-Za-z]){letter}(?![A-Za-z])", clause):
            ends.append(len(_said(label[0])))
        added = set(content(" ".join(said[max(ends, default=0) :]))) - _PRAISE
        if not self._question:  # One more word is allowed for: "4 birds".
            return bool(ends) and len(added) <= 1
        return bool(ends) and added <= {*content(self._question), *_NOT_A_THING}

    def put_forward(self, text: str, *, any_subject: bool = True) -> set[str]:
        """The options that `text` asserts of the thing asked about.

        With `any_subject`, a text of one clause is taken to be about that thing, by any name.
        """
        sentences = readable_sentences(text)
        text = " ".join(sentences)
        if (spelled := self.spelled(text)) or not sentences or stance.DOUBT.search(text):
            return spelled
        # "Point A is on the roof. Point B is on the door" leads with an option only to describe it.
        leading = self.leading(sentences[0])
        lead = {*leading, ANOTHER}
        rivals = (s for s in sentences[1:] if not _sets_aside(s) and self.named(s) - lead)
        if leading and not (self.opens(sentences[0]) and any(rivals)):
            return leading
        mentions = list(self._mentions(sentences, any_subject))
        found, settled = set().union(*mentions), settled_on(sentences, mentions, self)
        # In the middle of a comparison, what isn't seen is only a detail of the scene.
        compared = settled and len(found) > 1
        if any(map(_NOTHING_SEEN.search, [sentences[0], sentences[-1]] if compared else sentences)):
            return set()
        letters = settled or found
        return letters if letters - {ANOTHER} else set()

    def leading(self, sentence: str) -> set[str]:
        """An option that the reply leads with: "No, it is…", "Box B fits better than box A"."""
        clause = re.split(r"[,;:]", sentence)[0]
        if words(clause) in (["yes"], ["no"]):
            return self.spelled(clause)
        named = self.named(sentence)
        own = self._words.get(min(named), []) if len(named) == 1 else []
        # "Green is the plant's colour" opens with an option, but not as an answer.
        answers = self.spelled(clause) or len(own) > 1
        return named if answers and 0 in find(own, signed(clause)) else set()

    def opens(self, sentence: str) -> bool:
        """Whether `sentence` opens with an option, and goes on to say something of it."""
        said = signed(re.split(r"[,;:]", sentence)[0])[:-1]
        return any(0 in find(option, said) for option in self._words.values())

    def _mentions(self, sentences: list[str], any_subject: bool) -> Iterator[set[str]]:
        """What each sentence names, in its clauses on the thing that was asked about."""
        on_subject = True
        for sentence in sentences:
            clauses = _CLAUSE_END.split(sentence)
            lone = any_subject and len(sentences) == len(clauses) == 1
            letters: set[str] = set()
            for clause in distinct(clauses):
                said = set(content(stance.asserted(clause))) - self._key_words - _ASKING
                if lone or not self._subject or said & self._subject:
                    on_subject = True
                elif not _REFERS_BACK.match(clause):
                    on_subject = not said
                if on_subject and not sentence.endswith("?"):
                    letters |= self.named(clause)
            is_ruled_out = letters and self.opens(sentence) and stance.rules_out(sentence)
            yield letters | {ANOTHER} if is_ruled_out else letters

    def named(self, clause: str) -> set[str]:
        """The options that `clause` asserts. "Dark red" does not also name "red"."""
        clause = _NOT_A_PLACE.sub(" ", clause)
        if clause.endswith("?") or stance.swaps_subject(self._question, clause):
            return set()
        asserted = stance.asserted(stance.unconditional(clause))
        if self._asks_closer and _FARTHER.search(asserted):
            return set()
        if self._asks_of_landmark:  # Left in the picture may still be right of the bench.
            asserted = _IN_THE_FRAME.sub(" ", asserted)
        said = _said(asserted)
        glossed = {word.lower() for word in re.findall(r"\b(\w+) \(", asserted)}
        # "Point C does not" is no choice of C, even where no other option is named.
        denied = {word.lower() for word in re.findall(rf"\b(\w+) {stance.DENIED.pattern}", clause)}
        named: set[str] = set()
        for letter, key in self._names:
            for start in find(key, said):
                end = start + len(key)
                beside = {*said[start - 1 : start], *said[end : end + 1]}
                if key[-1][0].isdigit() and beside & _OPERATORS:  # Part of a formula.
                    continue
                # "The right (clockwise)" is explained by the next word, and doesn't describe it.
                is_adjective = self._subject and self._describes_another(said, start, end)
                if key[-1] in glossed or not is_adjective:
                    named |= {letter, ANOTHER} if key[-1] in denied and start < 2 else {letter}
                said[start:end] = [""] * len(key)
        others = (n for n, word in enumerate(said) if word in COLOURS and self._key_words & COLOURS)
        if not all(self._describes_another(said, n, n + 1) for n in others):
            named.add(ANOTHER)
        return named

    def _describes_another(self, said: list[str], start: int, end: int) -> bool:
        """Whether these words only pick something out: "a red handle", "the yellow bag"."""
        following = said[end] if end < len(said) else ""
        if following in _NOT_A_THING or following.endswith("ing") or not content(following):
            return False
        if find(said[start : end + 1], self._question_words):
            return True
        determined = _DETERMINERS.intersection(said[max(start - 2, 0) : start])
        return bool(determined) and stem(following) not in self._subject


def without_echoes(text: str, options: Mapping[str, str]) -> str:
    """`text` with "B. cotton" as "(B)", and without the placeholder or the list of options.

    So an option's "none of these" or "A or B" is not taken for the reply's own doubt or choice.
    """
    pieces, done = [], 0
    for label in _LABEL.finditer(text):
        given = (label[1] or label["bare"]).upper()
        # Where a question gives two options one label, the second keeps that label in its text.
        twins = [(n, own[4:]) for n, own in options.items() if own.startswith(f"({given}) ")]
        meant = [(given, options.get(given, "")), *twins]
        end, letter = max((_echo_end(label, option), n) for n, option in meant)
        if end and label.start() >= done:
            stop = "." * bool(text[end - 1] in ".!?。" or _NEW_SENTENCE.match(text, end))
            pieces.append(f"{text[done : label.start()]}({letter}){stop}")
            done = end
    text = _PLACEHOLDER.sub("", _FILLED_PLACEHOLDER.sub("Answer: ", "".join(pieces) + text[done:]))
    listed = r"[\s.,;]{1,8}".join(rf"\({letter}\)" for letter in options)
    return re.sub(rf"{listed}(?! [a-z])", "", text) if len(options) > 1 else text


def _echo_end(label: re.Match[str], option: str) -> int:
    """Where `option` ends, or 0 unless it follows `label`, however it is spaced or typeset."""
    text, end = label.string, label.end()
    for char in _ALNUM.findall(option):
        found = _ALNUM.search(text, end, end + 40)
        if not found or found[0].casefold() != char.casefold():
            cut_short = not label.start() and label[1] and label.end() < end == len(text)
            return end if cut_short else 0
        end = found.end()
    tail = _ALNUM.split(option)[-1]
    closing = f"{tail})]\"'" + ' ("' * (tail == option)
    while end < len(text) and text[end] in closing:
        end += 1
    echo = text[label.end() : end].rstrip()
    end = label.end() + len(echo)
    if not (option and echo) or _GOES_ON.match(text, end) or echo.count("=") > option.count("="):
        return 0
    # "A red plate", "Bright", "B = 5" and a sentence on the next line only start alike.
    doubtful = (label["bare"] and (label["bare"] in "AI" or echo[0].isalpha())) or "\n" in echo
    return end if not doubtful or _ENDS.match(text, end) or _NEW_SENTENCE.match(text, end) else 0


def _said(text: str) -> list[str]:
    return signed(_SEEMS.sub("is", with_digits(text)))


def _distinguishing(options: dict[str, list[str]]) -> dict[str, list[str]]:
    """Options without the sentence that they share: "The cup is red." is named by "red"."""
    keys = dict(options)
    if len(keys) > 1 and min(map(len, keys.values())) > 3:
        for edge, rest in ((0, slice(1, None)), (-1, slice(-1))):
            while min(map(len, keys.values())) > 1 and len({k[edge] for k in keys.values()}) == 1:
                keys = {letter: key[rest] for letter, key in keys.items()}
    # A lone letter is too common a word to name an option in prose.
    whole = {n: options[n] for n, key in keys.items() if _LONE.fullmatch("".join(key))}
    return {n: key for n, key in (keys | whole).items() if not _LONE.fullmatch("".join(key))}


def _sets_aside(sentence: str) -> bool:
    """Whether `sentence` finds fault with what it names, and takes nothing back."""
    return bool(_SETS_ASIDE.search(sentence)) and not _TURNS.match(sentence)


def settled_on(
    sentences: list[str], mentions: list[set[str]], options: OptionSet, labels: Naming | None = None
) -> set[str]:
    """The options that `sentences` settle on, of those that each mentions by words or by `labels`.

    Later talk of another option unsettles a verdict, unless it is part of the verdict's reason,
    or a contrast with an option that was preferred.
    """
    settled: set[str] = set()
    seen: set[str] = set()
    preferred = in_reason = False
    only_described, named = True, labels or options.named
    for sentence, letters, after in zip(sentences, mentions, [*sentences[1:], ""], strict=False):
        in_reason = in_reason and not _TURNS.match(sentence)
        if not letters:
            continue
        describes = not labels and options.opens(sentence)  # "Point C is on the roof".
        asserted = stance.asserted(claim := stance.REASON.split(sentence)[0])
        prefers = stance.prefers(asserted)
        praises = stance.approves(stance.asserted(sentence) if labels else asserted)
        explained = bool(_GIVES_REASON.match(after))
        if describes:  # "Point A is too high. This is because…" chooses nothing.
            explained = (prefers and not seen) or (explained and bool(PREFERS.search(asserted)))
        # After "Point A is… Point B is…", "the matching point is Point B" picks one of them.
        predicate = _PREDICATE.search(claim)
        picks = only_described and len(seen) > 1 and predicate and named(predicate[1]) & seen
        claimed = (letters & named(claim) if praises or prefers or picks else None) or letters
        contrasts = _CONTRASTS.search(sentence) and not _TURNS.match(sentence)
        set_aside = preferred and (contrasts or _sets_aside(sentence))
        if stance.concludes(sentence) or (explained and not seen):
            settled, preferred, in_reason = claimed, prefers or praises, explained
        elif prefers or (not in_reason and (picks or (praises and (labels or only_described)))):
            settled, preferred = settled | claimed, prefers
        elif not (letters <= settled or in_reason or set_aside):
            settled, preferred = set(), False
        seen |= letters
        only_described = only_described and describes
    return settled
