"""The prose of HTML, by a tokenizer that follows the standard. Python's own is quadratic on unfinished tags."""

from collections.abc import Iterator

from turbohtml import Token, TokenType, tokenize

from mentionary.text.plain.edits import Replacement

PARAGRAPH_BREAK, PHRASE_BREAK = "\n\n", " | "  # no phrase runs through either
INLINE_TAGS = {
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "data", "del", "dfn", "em", "font", "i", "ins", "mark", "nobr", "q",
    "s", "small", "span", "strike", "strong", "time", "u", "wbr",
}  # fmt: skip
_SPACING_TAGS = {"br": "\n", "img": " ", "sub": " ", "sup": " "}
NOT_PROSE = {
    "code", "iframe", "kbd", "math", "noembed", "noframes", "noscript", "pre", "samp", "script", "style", "svg",
    "template", "xmp",
}  # fmt: skip


def html_replacements(text: str) -> Iterator[Replacement]:
    """Yields, in order, what a reader sees in place of each piece of markup."""
    _, tokens = html_tokens(text)
    for token in tokens:
        if token.type == TokenType.TEXT:
            continue
        if token.type == TokenType.START_TAG and token.tag in NOT_PROSE and not token.self_closing:
            closing = _closing_tag(token.tag, tokens)
            yield Replacement(token.col, end_of(closing) if closing else len(text), PHRASE_BREAK)
        else:
            yield Replacement(token.col, end_of(token), _shown_as(token, text))


def html_tokens(text: str, with_attributes: bool = False) -> tuple[str, Iterator[Token]]:
    """Returns a text on a single line, where a token's column is its offset, and the tokens of that."""
    line = text.replace("\r", " ").replace("\n", " ")
    return line, tokenize(line, resolve_references=False, capture_source=True, capture_attributes=with_attributes)


def end_of(token: Token) -> int:
    """Returns the offset after a token that is not text."""
    return token.col + len(token.source or "")


def _closing_tag(name: str, tokens: Iterator[Token]) -> Token | None:
    depth = 1
    for token in tokens:
        if token.tag == name and not token.self_closing:
            depth += 1 if token.type == TokenType.START_TAG else -1
            if not depth:
                return token
    return None


def _shown_as(token: Token, text: str) -> str:
    if token.type == TokenType.CHARACTER_REFERENCE:
        return token.data or ""
    if token.tag == "a" and token.type == TokenType.END_TAG and text.startswith("<a", end_of(token)):  # a menu
        return PHRASE_BREAK
    return "" if not token.tag or token.tag in INLINE_TAGS else _SPACING_TAGS.get(token.tag, PARAGRAPH_BREAK)
