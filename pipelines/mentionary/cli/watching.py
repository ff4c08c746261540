"""Finding the entities that the rows of `--only FILE` mean."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mentionary.cli.output import note
from mentionary.errors import MentionaryError
from mentionary.io.documents import naming
from mentionary.io.watch_lists import Watched, read_watch_list
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.browsing import Browser


def watched_names(kb: KnowledgeBase, path: Path, encoding: str | None) -> list[str]:
    """Returns a title or a catalogue id for each row of a watch list."""
    browser, rows, names = Browser(kb), read_watch_list(path, encoding, note), []
    if rows[0].cells:
        rows = _with_columns(kb, browser, rows)
    for row in rows:
        with naming(row.place):
            if is_listed := _is_id(kb, row.id):
                _expect_agreement(kb, browser, row)
            names.append(row.id if is_listed or not row.names else row.names[0])
            browser.key_of(names[-1])
    if unused := [row for row, name in zip(rows, names, strict=True) if row.id and row.id != name]:
        note(f"Warning: {unused[0].place}: {unused[0].id!r:.80} is no catalogue id, so such rows go by their names.")
    return names


def _with_columns(kb: KnowledgeBase, browser: Browser, rows: Sequence[Watched]) -> list[Watched]:
    """With no header, a row is a title that has commas, an id and its name, or a name and then remarks."""
    is_ragged, found, unused = len({len(row.cells) for row in rows}) > 1, [], []
    for place, _, _, cells in rows:
        first, *rest = filled = list(filter(None, cells))
        if rest and _is_id(kb, first):
            found.append(Watched(place, first, (rest.pop(0),)))
        elif not rest or is_ragged or _key(browser, ", ".join(filled)) is not None:
            found.append(Watched(place, names=(", ".join(filled),)))
            continue
        elif len(rows) == 1 or first.isdecimal():
            raise MentionaryError(
                f"{place}: it is not clear which of {filled!r:.200} to watch. "
                "Give one entity on each line, or a header with a column title or id."
            )
        else:
            found.append(Watched(place, names=(first,)))
        unused += [(place, cell) for cell in rest]
    for place, cell in unused[:1]:
        note(f"Warning: {place}: with no header, the columns from {cell!r:.80} on are not used.")
    return found


def _expect_agreement(kb: KnowledgeBase, browser: Browser, row: Watched) -> None:
    """A list with its own numbering may well have an id of the catalogue's."""
    assert kb.catalogue
    name, *aliases = kb.catalogue.names_of(listed := kb.catalogue.row_given(row.id))
    own = {each.casefold() for each in (name, kb.catalogue.cell("wikipedia", listed) or "", *aliases)}
    if row.names and not any(
        each.casefold() in own or _key(browser, each) == browser.key_of(row.id) for each in row.names
    ):
        raise MentionaryError(
            f"the catalogue's id {row.id!r:.80} is {name!r:.80}, not {row.names[-1]!r:.80}. "
            "Correct the row, or leave out the ids or the names."
        )


def _is_id(kb: KnowledgeBase, text: str) -> bool:
    return bool(text and kb.catalogue and kb.catalogue.rows_given(text))


def _key(browser: Browser, name: str) -> int | None:
    with suppress(MentionaryError):
        return browser.key_of(name)
    return None
