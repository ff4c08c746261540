"""A text defines an abbreviation by putting it in brackets after its long form: `magnetic resonance imaging (MRI)`.

The long form is the name before the bracket whose capitals are the abbreviation. Failing that, it is the shortest run
of words that has the abbreviation's letters in order, with the first at the start of a word, which is the rule of
Schwartz and Hearst (2003). Failing that too, it is the words with those initials in another order, as abbreviations
from another language have them: `Coordinated Universal Time (UTC)`.
"""

import re

_IN_BRACKETS = re.compile(r"\(\s?([^\W_][\w/-]{1,9})\s?[);,]")
_CLAUSE_END = re.compile(r"[.;:!?]\s|[()]")
_WORD = re.compile(r"\w+")
_LOOK_BACK = 150


def defined_abbreviations(text: str) -> dict[str, tuple[int, int]]:
    """Returns, by abbreviation, the offsets of the long form that a text first gives it."""
    defined: dict[str, tuple[int, int]] = {}
    for bracket in _IN_BRACKETS.finditer(text):
        short = bracket[1]
        if short not in defined and short != short.lower():
            clause = _CLAUSE_END.split(text[max(0, bracket.start() - _LOOK_BACK) : bracket.start()])[-1]
            start, words = bracket.start() - len(clause), clause.rstrip()
            starts = (rule(short, words) for rule in (_start_of_name, _start_of_long_form, _start_of_initials))
            if (first := next((each for each in starts if each is not None), None)) is not None:
                defined[short] = start + first, start + len(words)
    return defined


def _start_of_name(short: str, words: str) -> int | None:
    capitals = [word for word in _WORD.finditer(words) if word[0][0].isupper()][-len(short) :]
    is_name = "".join(word[0][0] for word in capitals) == short and capitals[-1].end() == len(words)
    return capitals[0].start() if is_name and len(words[capitals[0].start() :].split()) <= 2 * len(short) else None


def _start_of_long_form(short: str, words: str) -> int | None:
    letters, place = [each.lower() for each in short if each.isalnum()], len(words)
    for number in reversed(range(len(letters))):
        place -= 1
        while place >= 0 and (
            words[place].lower() != letters[number] or (not number and words[place - 1 : place].isalnum())
        ):
            place -= 1
        if place < 0:
            return None
    long = words[place:]
    is_plausible = len(long) > len(short) and len(long.split()) <= min(len(letters) + 5, 2 * len(letters))
    return place if is_plausible and short not in long.split() else None


def _start_of_initials(short: str, words: str) -> int | None:
    last = list(_WORD.finditer(words))[-len(short) :]
    return last[0].start() if sorted(word[0][0].upper() for word in last) == sorted(short) else None
