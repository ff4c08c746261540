"""This module finds the prose of HTML and Markdown. Parsers give no offsets, so patterns do that, in linear time."""

import html
import re
from collections.abc import Iterator

from mentionary.records import Markup
from mentionary.text.plain.edits import PlainText, Replacement

_PARAGRAPH, _GAP = "\n\n", " | "  # no phrase runs through either
_INLINE_TAGS = {
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "data", "del", "dfn", "em", "font", "i", "ins", "mark", "nobr", "q",
    "s", "small", "span", "strike", "strong", "time", "u", "wbr",
}  # fmt: skip
_SPACING_TAGS = {"br": "\n", "img": " ", "sub": " ", "sup": " "}

_ATTRIBUTES = r"""(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>=]++|=){0,200}+"""
_HTML = rf"""
    (?P<hidden> <!--.*?(?:-->|\Z) | <!\[CDATA\[ | \]\]> | <[!?][^<>]*+> )
  | (?P<code> <(?P<element>script|style|code|pre|kbd|samp|template|svg|math)(?=[\s>]){_ATTRIBUTES}(?<!/)>
              .*?(?:</(?P=element)\s*+>|\Z) )
  | (?P<tag> </?(?P<name>[a-z][\w:-]*+)(?=[\s/>]){_ATTRIBUTES}> )
  | (?P<entity> &(?:\#\d{{1,7}}|\#x[\da-f]{{1,6}}|[a-z]\w{{1,30}}); )
"""
_MARKDOWN = r"""
    (?P<block> ^[ \t>]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ \t>]*+(?P=fence)|\Z)
             | (?:\A|(?<=\n\n)|(?<=\n\r\n))(?:(?:[ ]{4}|\t)(?![ \t]*+(?:[-*+]|\d++\.)[ ])[^\n]*+\n?)++
             | ^[ ]{0,3}\[[^\]\n^]{1,200}+\]:[^\n]*+
             | ^[ \t]*+(?:[-*+]|\d{1,9}[.)])[ ] )
  | (?P<heading> ^\#{1,6}[ ] )
  | (?P<inline_code> (?<!`)(?P<ticks>`{1,2})(?!`)(?:(?!\n\n).){1,500}?(?<!`)(?P=ticks)(?!`) )
  | (?P<escape> \\[!-/:-@\[-`{-~] )
  | (?P<mark> !?\[(?=[^\[\]]{0,500}+\][(\[])
            | \](?:\((?:[^()\n]|\([^()\n]{0,200}+\)){0,2000}+\)|\[[^\[\]\n]{0,200}+\])
            | (?<![\w*~])(?:\*{1,3}+|_{1,3}+|~~)(?=\w) | (?<=[^\W_]{2})(?:\*{1,3}+|_{1,3}+|~~)(?!\w) )
  | (?P<quote> ^(?:>[ ]?)++ )
"""
_FLAGS = re.VERBOSE | re.DOTALL | re.IGNORECASE | re.MULTILINE
_PATTERNS = {"html": _HTML, "markdown": f"{_MARKDOWN} | {_HTML}"}


def without_markup(text: str, markup: Markup | None) -> PlainText:
    """Returns a text without its tags, scripts and code, and with its entities read."""
    return PlainText(text).replaced(_replacements(text, markup) if markup else ())


def _replacements(text: str, markup: Markup) -> Iterator[Replacement]:
    for found in re.finditer(_PATTERNS[markup], text, _FLAGS):
        yield Replacement(*found.span(), _shown_as(found))


def _shown_as(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "tag":
            name = found["name"].lower()
            if found[0].lower() == "</a>" and found.string.startswith("<a", found.end()):  # a menu
                return _GAP
            return "" if name in _INLINE_TAGS else _SPACING_TAGS.get(name, _PARAGRAPH)
        case "entity":
            return html.unescape(found[0])
        case "code" | "inline_code":
            return _GAP
        case "block" | "heading":
            return _PARAGRAPH
        case "escape":
            return found[0][1]
    return ""
