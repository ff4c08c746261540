"""The commands that change a release print what that does to a user's own texts."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mentionary.cli.output import counted, note, print_table, say
from mentionary.records import Document

if TYPE_CHECKING:
    from mentionary.build.adopting.adopt import AdoptOutcome
    from mentionary.build.catch_up import CatchUpOutcome
    from mentionary.releases.rollback import RolledBack
    from mentionary.updates.catalogues.loading import CatalogueChanged
    from mentionary.updates.retrain import Retrained
    from mentionary.updates.rules import RulesChanged

_CHANGES_SHOWN = 50


def documents_on(path: Path | None, encoding: str | None) -> Iterator[Document] | None:
    """Returns the documents of `--on`. The first is read now, so that a bad file is found before anything changes."""
    from mentionary.io.document_files import DocumentFile, read_documents

    if path is None:
        return None
    documents = read_documents(DocumentFile(path, encoding=encoding), note)
    return chain(list(islice(documents, 1)), documents)


def print_outcome(
    done: "Retrained | RulesChanged | CatalogueChanged | RolledBack | CatchUpOutcome | AdoptOutcome",
    summary: str,
    documents: Iterator[Document] | None,
) -> None:
    """Prints a change's notes, what became of it, and its preview."""
    from mentionary.updates.preview import altered_links

    for line in done.notes:
        note(line)
    if done.release:
        say(f"Release {done.release.id} is current: {summary}.")
    else:
        say(
            f"Dry run, so nothing was published: {summary}."
            if done.is_change
            else "Nothing changed: the current release has all of this already."
        )
    if documents is not None:
        print_altered_links(altered_links(done.versions, documents))


def print_altered_links(found: dict[str, Any]) -> None:
    """Prints each way in which links differ, with its count and a few uses in context."""
    changes = found["changes"]
    total = counted(sum(each["count"] for each in changes), "link")
    say(f"\n{total} changed, in {found['documents_changed']:,} of {counted(found['documents'], 'document')}.")
    rows = [
        (
            each["count"],
            each["mention"],
            each["before"] or "(no link)",
            each["after"] or "(no link)",
            "\n".join(use["context"] for use in each["uses"]),
        )
        for each in changes[:_CHANGES_SHOWN]
    ]
    if rows:
        print_table(("count", "mention", "before", "after", "such as"), rows)
    if len(changes) > _CHANGES_SHOWN:
        say(f"and {len(changes) - _CHANGES_SHOWN:,} rarer changes")
