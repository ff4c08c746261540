"""Excel keeps an id such as P-0007 as the number 7 and a format. This module puts the two together."""

import re
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

_EXACT_DIGITS = 15
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|e[+-]|.', re.IGNORECASE | re.DOTALL)
_DIGITS = "0", "#", "?"
_WHOLE_VALUE = "general", "@"
_NOT_FOLLOWED = re.compile(r"e[+-]|/|\[[<>=].*", re.IGNORECASE)  # exponents, fractions and conditions
# What other date formats show depends on the reader's country.
_DATES = {"yyyy-mm-dd": "%F", "yyyy-mm-dd h:mm:ss": "%F %-H:%M:%S", "yyyy-mm-dd hh:mm:ss": "%F %T"}


def shown(value: Any, number_format: str) -> str:
    """Returns a value as its cell shows it, or raises a ValueError that says why that is not known."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        tokens = _sections(number_format)[-1] if "@" in number_format else []
        return "".join(value if each == "@" else _literal(each) for each in tokens) if "@" in tokens else value
    if isinstance(value, int | float):
        return _shown_number(value, number_format)
    if isinstance(value, date) and (pattern := _DATES.get(number_format.lower().replace("\\", "").removesuffix(";@"))):
        return value.strftime(pattern)
    raise ValueError("which Excel took for a date or a time")


def _shown_number(value: float, number_format: str) -> str:
    if not abs(value) < 10**_EXACT_DIGITS:
        raise ValueError(f"of which Excel keeps only {_EXACT_DIGITS} digits")
    sections, number = _sections(number_format), Decimal(f"{abs(value):.{_EXACT_DIGITS}g}")
    own = 1 if value < 0 else 2 if value == 0 else 0
    has_own = own < len(sections) and "@" not in sections[own]
    tokens, sign = sections[own if has_own else 0], "-" if value < 0 and not has_own else ""
    is_scaled = re.search(r"[0#?],(?![0#?])", "".join(each for each in tokens if len(each) == 1))
    if is_scaled or any(map(_NOT_FOLLOWED.fullmatch, (each for section in sections for each in section))):
        raise ValueError(f"in the format {number_format!r:.60}, which is not understood")
    if not set(tokens).intersection(_DIGITS):
        return sign + "".join(f"{number:f}" if each.lower() in _WHOLE_VALUE else _literal(each) for each in tokens)
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = tokens[:point], tokens[point + 1 :]
    step = Decimal(10) ** -sum(each in _DIGITS for each in after)
    rounded = (number * 100 ** tokens.count("%")).quantize(step, ROUND_HALF_UP, Context(prec=1000))
    whole, _, fraction = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0")
    if "," in before:
        whole, before = whole and f"{int(whole):,}", [each for each in before if each != ","]
    left, right = _placed(whole[::-1], before[::-1])[::-1], _placed(fraction.rstrip("0"), after)
    return (sign + "".join(left) + "." * (point < len(tokens)) + "".join(right)).strip()


def _placed(digits: str, tokens: list[str]) -> list[str]:
    """Fills in digits from the point outwards. Those that are left over go to the last place for one."""
    pieces, places = list[str](), sum(each in _DIGITS for each in tokens)
    for token in tokens:
        if token in _DIGITS:
            places -= 1
            taken, digits = (digits[:1], digits[1:]) if places else (digits, "")
            pieces += taken or ("0" if token == "0" else "")
        else:
            pieces.append(_literal(token))
    return [*digits, *pieces]


def _sections(number_format: str) -> list[list[str]]:
    """A format has up to four: for numbers above, below and at zero, and for text."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # a currency, and then its country
        return token[2:-1].partition("-")[0]
    return token[1:-1] if token[0] == '"' else token[1] if token[0] == "\\" else ""
