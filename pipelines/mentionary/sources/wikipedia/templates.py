"""Dumps do not expand templates, so the common ones that put words in a sentence are listed here."""

import re
from collections.abc import Callable, Iterator

# MediaWiki itself stops expanding at this depth.
MAX_NESTING = 100

_ARGUMENT = re.compile(r"\|((?:[^|\[]++|\[\[[^\[\]]*+\]\]|\[)*+)")
_NAMED = re.compile(r"([^=\[\]<]*+)=")


def _table(**groups: str) -> dict[str, str]:
    return {name: kind for kind, names in groups.items() for name in names.split(",")}


_SHOWS = _table(
    first="nowrap,nobr,nobreak,small,smaller,big,larger,em,strong,abbr,tooltip,nihongo,smallcaps,sc,aut,unicode,"
    "polytonic,sic,not a typo,as of,nowrap begin,citation,abréviation,abréviation discrète,petites capitales,japonais",
    last="lang,langue,langx,transl,transliteration,script,linktext",
    all="unité,nombre,date,date-,date sport,heure,numéro,frac,sortname,val",
    measure="convert,cvt",
    ship="uss,hms,sms,hmas,hmcs,rms,ss,mv",
    link="ill,interlanguage link,lien",
    century="s,s-,-s,-s-,siècle",
)
_CONSTANT = {
    "'": "&#39;", "'s": "&#39;s", "!": "&#124;", "=": "&#61;", "nbsp": " ", "spaces": " ", "ndash": "–", "mdash": "—",
    "snd": " – ", "spaced ndash": " – ", "okina": "ʻ", "e": "e", "er": "er", "re": "re", "ier": "Ier", "1er": "1er",
    "1re": "1re", "2e": "2e", "3e": "3e", "4e": "4e", "n°": "n° ",
}  # fmt: skip
_RANGE_WORDS = frozenset(["to", "and", "or", "by", "x", "-", "–"])
_DISAMBIGUATION = re.compile(
    r"(?:[\w -]+ )?disambig(?:uation)?(?:[ -]cleanup)?|dab|disamb|hndis|geodis|numberdis|[234]la|tladisambig|homonymie"
    r"|begriffsklärung|desambiguación|desambiguação|disambigua|dp|aimai|пояснение|неоднозначность|ujednoznacznienie"
)


class NestedTooDeep(Exception):
    """A page nests its templates deeper than MediaWiki expands them."""


def is_disambiguation_template(name: str) -> bool:
    """Tells whether a template marks a disambiguation page."""
    return len(name) < 60 and bool(_DISAMBIGUATION.fullmatch(name))


def replace_templates(text: str, render: Callable[[str], str]) -> str:
    """Replaces each template, innermost first, by what `render` makes of its body. Stray braces are dropped."""
    braces = sorted([(place, mark == "{{") for mark in ("{{", "}}") for place in _places_of(mark, text)])
    paired, waiting = set[int](), []
    for position, opens in braces:
        if opens:
            waiting.append(position)
        elif waiting:
            paired.update((waiting.pop(), position))
    levels: list[list[str]] = [[]]
    copied = 0
    for position, opens in braces:
        levels[-1].append(text[copied:position])
        copied = position + 2
        if position not in paired:
            continue
        if not opens:
            body = "".join(levels.pop())
            levels[-1].append(render(body))
        elif len(levels) > MAX_NESTING:
            raise NestedTooDeep
        else:
            levels.append([])
    return "".join(levels[0]) + text[copied:]


def _places_of(mark: str, text: str) -> Iterator[int]:
    """A search for the first character alone is ten times as fast as a regular expression."""
    place = text.find(mark[0])
    while place >= 0:
        if is_mark := text.startswith(mark, place):
            yield place
        place = text.find(mark[0], place + 1 + is_mark)


def arguments(body: str) -> Iterator[tuple[str, str]]:
    """Yields the name and value of each argument after the first pipe. A positional one has no name."""
    for argument in _ARGUMENT.findall(body):
        named = _NAMED.match(argument)
        yield (named[1].strip(), argument[named.end() :].strip()) if named else ("", argument.strip())


def inline_text(name: str, body: str) -> str | None:
    """Returns the wikitext that a template shows inside a sentence, or None if it is not known to show any."""
    if name in _CONSTANT:
        return _CONSTANT[name]
    if name.startswith("formatnum:"):
        return name.removeprefix("formatnum:")
    kind = "first" if name.startswith("lang-") else _SHOWS.get(name)
    if kind is None:
        return None
    values = [value for key, value in arguments(body) if value and (not key or key.isdigit() or key == "text")]
    if not values:
        return None
    match kind:
        case "first":
            return values[0]
        case "last":
            return values[-1]
        case "measure":
            return " ".join(values[: 4 if len(values) > 3 and values[1] in _RANGE_WORDS else 2])
        case "ship":
            return f"{name.upper()} {values[0]}"
        case "link":
            return f"[[{values[0]}]]"
        case "century":
            return f"{values[0]}e siècle"
    return " ".join(values)
