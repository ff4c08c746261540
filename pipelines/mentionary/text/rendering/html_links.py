"""Links in HTML. One may only hold text and whole inline elements, and may not lie in a link or a control."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from operator import attrgetter
from typing import Literal, NamedTuple

from turbohtml import Token, TokenType

from mentionary.text.plain.edits import Replacement
from mentionary.text.plain.html_prose import INLINE_TAGS, NOT_PROSE, end_of, html_tokens

_TAKES_NO_LINK = {*NOT_PROSE, "a", "button", "datalist", "frameset", "plaintext", "select", "textarea", "title"}
_MAY_CLOSE_ITSELF = "math", "svg"
_PAIRS_IN_A_LINK, _ALONE_IN_A_LINK = (INLINE_TAGS | {"sub", "sup"}) - {"wbr"}, {"br", "img", "wbr"}
_SPECIAL = re.compile("[&<>\"']")


class Piece(NamedTuple):
    """A part of a page that a link may hold. Only "text" can be cut."""

    kind: Literal["text", "whole", "opening", "closing"]
    start: int
    end: int
    tag: str | None = None


class TextAsHtml:
    """A plain text, in which a link may stand anywhere."""

    def __init__(self, text: str) -> None:
        self._text, self.addresses = text, set[str]()

    def room_for(self, start: int, end: int) -> tuple[int, int] | None:
        return start, end

    def around(self, address: str) -> tuple[str, str]:
        return f'<a href="{escape(address)}">', "</a>"

    def escapes(self, link_starts: Sequence[int]) -> Iterable[Replacement]:
        return (Replacement(*found.span(), escape(found[0])) for found in _SPECIAL.finditer(self._text))


class HtmlPage(TextAsHtml):
    """A page, or a part of one."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._pieces = list(self._read())

    def room_for(self, start: int, end: int) -> tuple[int, int] | None:
        """`Bill</b> Gates` takes the `<b>` right before it along. With other words in between, there is no room."""
        first, last = (bisect_right(self._pieces, at, key=attrgetter("start")) - 1 for at in (start, end - 1))
        if first < 0 or end > self._pieces[last].end or not all(map(self._touches_next, range(first, last))):
            return None
        head, tail = self._pieces[first], self._pieces[last]
        if (head.kind != "text" and start != head.start) or (tail.kind != "text" and end != tail.end):
            return None
        unopened, unclosed = list[str | None](), list[str | None]()
        for piece in self._pieces[first : last + 1]:
            if piece.kind == "opening":
                unclosed.append(piece.tag)
            elif piece.kind == "closing" and not unclosed:
                unopened.append(piece.tag)
            elif piece.kind == "closing" and unclosed.pop() != piece.tag:
                return None
        before = self._pieces[max(0, first - len(unopened)) : first]
        after = self._pieces[last + 1 : last + 1 + len(unclosed)]
        wanted = [*(("opening", tag) for tag in unopened[::-1]), *(("closing", tag) for tag in unclosed[::-1])]
        if [(each.kind, each.tag) for each in (*before, *after)] != wanted:
            return None
        wider = before[0].start if before else start, after[-1].end if after else end
        is_snug = wider[1] - wider[0] == end - start + sum(each.end - each.start for each in (*before, *after))
        return wider if is_snug else None

    def escapes(self, link_starts: Sequence[int]) -> Iterable[Replacement]:
        return ()

    def _touches_next(self, number: int) -> bool:
        return self._pieces[number].end == self._pieces[number + 1].start

    def _read(self) -> Iterator[Piece]:
        """Yields the pieces that a link may hold, and notes the page's addresses."""
        line, tokens = html_tokens(self._text, with_attributes=True)
        # The open elements that take no link. An end tag does not reach out of a table, so each has its own count.
        scopes = [Counter[str]()]
        for token in tokens:
            is_outside, is_end = len(scopes) == 1 and not scopes[0], token.type == TokenType.END_TAG
            if token.tag == "table" and not is_outside:
                if not is_end:
                    scopes.append(Counter())
                elif len(scopes) > 1:
                    scopes.pop()
            elif token.tag not in _TAKES_NO_LINK:
                if is_outside and (piece := _piece_of(token, line)):
                    yield piece
            elif is_end:
                scopes[-1] -= Counter([token.tag])
            elif token.tag == "a":  # it ends the one before
                scopes[-1]["a"] = 1
                self.addresses.add(token.attr("href") or "")
            elif not (token.self_closing and token.tag in _MAY_CLOSE_ITSELF):
                scopes[-1][token.tag] += 1


def _piece_of(token: Token, line: str) -> Piece | None:
    if token.type == TokenType.TEXT:
        # The tokenizer drops `</>`, and a tag that is never finished.
        data = token.data or ""
        return Piece("text", token.col, token.col + len(data)) if line.startswith(data, token.col) else None
    if token.tag in _PAIRS_IN_A_LINK:
        return Piece("opening" if token.type == TokenType.START_TAG else "closing", token.col, end_of(token), token.tag)
    is_comment = token.type == TokenType.COMMENT and line.endswith("-->", 0, end_of(token))
    is_whole = is_comment or token.type == TokenType.CHARACTER_REFERENCE or token.tag in _ALONE_IN_A_LINK
    return Piece("whole", token.col, end_of(token)) if is_whole else None
