"""Marked-up text is linked by its prose. A parser is imported only when a text needs it."""

from mentionary.records import Markup
from mentionary.text.plain.edits import PlainText


def without_markup(text: str, markup: Markup | None) -> PlainText:
    """Returns a text without its tags, scripts and code, and with its entities read."""
    if markup == "html":
        from mentionary.text.plain.html_prose import html_replacements

        return PlainText(text).replaced(html_replacements(text))
    if markup == "markdown":
        from mentionary.text.plain.markdown_prose import markdown_replacements

        return PlainText(text).replaced(markdown_replacements(text))
    return PlainText(text)
