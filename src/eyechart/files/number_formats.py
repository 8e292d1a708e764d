"""A workbook's numbers and dates as text: in a plain form, and as Excel's formats show them."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

# Quoted or escaped text, a currency, padding, and a colour or a locale.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|[_*].|\[(?![<>=])[^]]*\]')
_SECTION = re.compile(r'((?:"[^"]*"|\\.|[^;])*);')
_CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)\]")
_FRACTION = re.compile(r"(?:([#0?,]+)[ \0]+)?[#0?]+/([1-9]\d*|[#0?]+)")
_DATE_PART = re.compile(r"(?i)am/pm|y+|m+|d+|h+|s+")
_BARE_NUMBER = re.compile(r"[-(]?[\d,.]+(?:E[-+]\d+)?%?\)?")


def written_forms(value: object, format: str) -> tuple[str, list[str]]:
    """The value with whatever unit or pattern its format adds, and all the ways to write it."""
    plain = in_plain_form(value, format)
    shown = _as_shown(value, format) or plain
    if not isinstance(value, int | float):
        return plain, [plain, shown]
    exact, is_bare = in_plain_form(value, ""), _BARE_NUMBER.fullmatch(shown)
    digits, unsigned = plain.lstrip("-"), _as_shown(abs(value), format).replace(",", "")
    forms = [plain, shown, exact]
    if unsigned != digits and digits in unsigned and not is_bare:
        # Each form keeps the unit or the currency, or any other would be accepted too.
        forms = [shown, "-" * (value < 0) + unsigned.replace(digits, exact.lstrip("-"))]
    percent = [f"{Decimal(exact).scaleb(2):f}%"] if plain.endswith("%") else []
    return plain if is_bare else shown, forms + percent


def in_plain_form(value: object, format: str) -> str:
    """Such as 1234.50 or 2024-01-02: rounded as it is shown, but with no currency or locale."""
    # Without its literal text, colours and locale, and its forms for negative numbers.
    codes = re.sub(r'"[^"]*"|\[(?![hms]+\])[^]]*\]|[\\_*].', "", format.lower()).split(";")[0]
    if isinstance(value, datetime):
        return _plain_date(value, codes)
    if isinstance(value, time):
        if "h" not in codes and "s" in codes:
            return f"{60 * value.hour + value.minute}:{value:%S}"
        clock = ("hh:mm" if "hh" in codes else "h:mm") + ":ss" * bool(value.second)
        return _date(value, clock + " am/pm" * ("am/pm" in codes))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in codes)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _plain_number(Decimal(value if isinstance(value, int) else f"{value:.15g}"), codes)
    # Excel stores a carriage return by its code.
    return str(value).replace("_x000D_", "").replace("\r\n", "\n")


def _plain_date(value: datetime, codes: str) -> str:
    """Excel completes "2 Jan" with this year, and "Jan 2024" with a day. Neither was meant."""
    if "d" in codes and "y" not in codes and "h" not in codes:
        return _date(value, "d mmm")
    if "y" in codes and "d" not in codes:
        return _date(value, "mmm yyyy" if "m" in codes else "yyyy")
    return value.isoformat(" ").removesuffix(" 00:00:00")


def _plain_number(number: Decimal, codes: str) -> str:
    if fraction := re.search(r"/(\?+)", codes):
        return str(Fraction(number).limit_denominator(10 ** len(fraction[1]) - 1))
    if not (digits := re.fullmatch(r"[^0e]*(0+(?:\.0*#*)?)[^0e]*", codes)):
        return f"{number:f}"
    # A sign takes the place of a leading zero.
    places = "-" + re.sub("^00", "0", digits[1]) if number.is_signed() else digits[1]
    return _number(abs(number), places + "%" * ("%" in codes))


def _as_shown(value: object, format: str) -> str:
    """Empty where the format is beyond us, or shows nothing."""
    sections = _SECTION.findall(f"{format};")
    section, sign = _section(value, sections)
    literals = ("".join(filter(None, each.groups())) for each in _LITERAL.finditer(section))
    codes = _LITERAL.sub("\0", section)
    if isinstance(value, int | float):
        shown = _number(Decimal(f"{abs(value):.15g}"), _CONDITION.sub("", codes))
    else:
        shown = _date(value, codes) if isinstance(value, datetime | time) else ""
    shown = " ".join(re.sub("\0", lambda _: next(literals), shown).split())
    return sign + shown if re.search(r"\w", shown) else ""


def _section(value: object, sections: list[str]) -> tuple[str, str]:
    """The part of a format that applies, and the sign that it leaves to be written."""
    if not isinstance(value, int | float):
        return sections[0], ""
    if condition := _CONDITION.search(sections[0]):
        limit = float(condition[2])
        holds = ("<" if value < limit else ">" if value > limit else "=") in condition[1]
        return sections[0] if holds else sections[-1], "-" * (value < 0)
    index = 0 if value > 0 else 1 if value < 0 else 2
    is_own = index < len(sections) and "@" not in sections[index]
    return (sections[index], "") if is_own else (sections[0], "-" * (value < 0))


def _number(size: Decimal, codes: str) -> str:
    if "general" in codes.lower():
        return re.sub("(?i)general", f"{size:f}", codes)
    if fraction := _FRACTION.search(codes):
        shown = _fraction(size, bool(fraction[1]), fraction[2])
        return codes.replace(fraction[0], shown + "\0" * fraction[0].count("\0"))
    if scientific := re.fullmatch(r"0\.?(0*)E\+00", codes):
        return f"{float(size):.{len(scientific[1])}E}"
    if re.search("[A-Za-z@]", codes):
        return ""
    thousands = re.search(r"(?<=[0#?]),+(?![0#?,])", codes)
    size = size * 100 ** codes.count("%") / 1000 ** len(thousands[0] if thousands else "")
    head, point, tail = re.split(r"(\.(?=[0#?]*[^0#?.]*$)|$)", codes.replace(",", ""), maxsplit=1)
    with localcontext(rounding=ROUND_HALF_UP):
        whole, _, decimals = f"{size:.{len(re.findall('[0#?]', tail))}f}".partition(".")
    whole = whole.lstrip("0").zfill(head.count("0"))
    if re.search("[0#?],[0#?]", codes):
        whole = re.sub(r"\B(?=(?:\d{3})+$)", ",", whole)
    decimals = decimals.rstrip("0").ljust(tail.count("0"), "0")
    return _filled(head, whole) + point * bool(decimals) + re.sub("[0#?]+", decimals, tail)


def _filled(codes: str, digits: str) -> str:
    """A digit in each place from the right. The first place takes all that are left."""
    before, *after = re.split("[0#?]", codes)
    shown = ""
    for literal in reversed(after[1:]):
        digits, shown = digits[:-1], digits[-1:] + literal + shown
    return before + (digits + after[0] + shown if after else "")


def _fraction(size: Decimal, is_mixed: bool, below: str) -> str:
    if below[0] in "#0?":
        nearest = Fraction(size).limit_denominator(10 ** len(below) - 1)
        count, parts = nearest.numerator, nearest.denominator
    else:
        count, parts = int(size * int(below) + Decimal("0.5")), int(below)
    whole, rest = divmod(count, parts) if is_mixed else (0, count)
    return f"{whole or ''} {rest}/{parts}" if rest else str(whole)


def _date(value: datetime | time, codes: str) -> str:
    if re.search(r"[0A-Za-z]", _DATE_PART.sub("", codes)):
        return ""
    moment = value if isinstance(value, datetime) else datetime.combine(date.min, value)
    hour = (moment.hour % 12 or 12) if "am/pm" in codes.lower() else moment.hour

    def part(found: re.Match[str]) -> str:
        code, before, after = found[0].lower(), codes[: found.start()], codes[found.end() :]
        names = {"am/pm": "%p", "yy": "%y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
        if code in names:
            return moment.strftime(names[code])
        is_minute = re.search(r"(?i)h\W*$", before) or re.match(r"(?i)\W*s", after)
        numbers = {"y": moment.year, "d": moment.day, "h": hour, "s": moment.second}
        return f"{numbers.get(code[0], moment.minute if is_minute else moment.month):0{len(code)}}"

    return _DATE_PART.sub(part, codes)
