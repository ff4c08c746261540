"""Marked-up text is linked by its prose. A parser is imported only when a text needs it."""

import re
from collections.abc import Iterable

from mentionary.records import Markup
from mentionary.text.plain.edits import PlainText, Replacement

# What plain prose hardly ever has.
_HTML = re.compile(
    r"</[a-z][a-z\d]{0,15}+>|<(?:!doctype|br|p|li)\b[^<>@]{0,200}+>"
    r"|&(?:amp|nbsp|quot|[lg]t|[lr][sd]quo|#x?[\da-f]{2,6}+);",
    re.I,
)
_MARKDOWN = re.compile(
    r"^(?:#{1,6}+ +\S|```|~~~)|\]\([^()\s]{1,500}+[ ()]"
    r"|\[\[[^\[\]\n]{1,300}+\]\]|\*\*\w[^*\n]{0,300}+\*\*|\A---\r?\n",
    re.M,
)
_OPENS_WITH_A_TAG = re.compile(r"[\s\ufeff]*+<")


def without_markup(text: str, markup: Markup | None) -> PlainText:
    """Returns a text without its tags, scripts and code, and with its entities read."""
    return PlainText(text).replaced(markup_replacements(text, markup)) if markup else PlainText(text)


def markup_replacements(text: str, markup: Markup | None) -> Iterable[Replacement]:
    """Yields, in order, what a reader sees in place of each piece of markup."""
    if markup == "html":
        from mentionary.text.plain.html_prose import html_replacements

        return html_replacements(text)
    if markup == "markdown":
        from mentionary.text.plain.markdown_prose import markdown_replacements

        return markdown_replacements(text)
    return ()


def guessed_markup(text: str) -> Markup | None:
    """Returns the markup that a pasted text seems to have. Markdown may hold HTML, but seldom starts with it."""
    has_html = bool(_HTML.search(text))
    if _MARKDOWN.search(text) and not (has_html and _OPENS_WITH_A_TAG.match(text)):
        return "markdown"
    return "html" if has_html else None
