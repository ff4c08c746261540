"""This module finds the templates of a page, and reads their names and arguments."""

import re
from collections.abc import Callable, Iterator

from mentionary.sources.wikipedia.site import TEMPLATE_NAMESPACE, Site

# MediaWiki itself stops expanding at this depth.
MAX_NESTING = 100
# No template's name can hold this, so it stands between those of a page.
NAME_SEPARATOR = "|"
# A link's label may hold single brackets. One that is opened there is closed before the link is.
LINK_LABEL = r"(?:[^\[\]]++|\[[^\[\]]*+\](?!\](?!\]))|\[(?!\[)|\](?!\]))*+"

_ARGUMENT = re.compile(rf"\|((?:[^|\[]++|\[\[{LINK_LABEL}\]\]|\[)*+)")
_NAMED = re.compile(r"([^=\[\]<]*+)=")


class NestedTooDeep(Exception):
    """A page nests its templates deeper than MediaWiki expands them."""


def template_name(written: str, site: Site) -> str:
    """Returns the one name of a template, however a page writes it. Only the case of its first letter is free."""
    name = written.strip()
    if ":" in name and site.namespace_of(name) == TEMPLATE_NAMESPACE:
        name = name.partition(":")[2]
    return site.capitalised(" ".join(name.replace("_", " ").split()))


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
