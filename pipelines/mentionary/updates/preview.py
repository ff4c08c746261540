"""A preview lists the links in a user's own texts that differ between two releases, or after a change."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from mentionary.core.options import Options, methods_of
from mentionary.io.documents import in_batches
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document, Link, Reference

_CONTEXT = 60
_USES_SHOWN = 3


class Versions(NamedTuple):
    """Two functions, which open the linker as it is before a change, and after it."""

    before: Callable[[], Snapshot]
    after: Callable[[], Snapshot]


def altered_links(versions: Versions, documents: Iterable[Document]) -> dict[str, Any]:
    """Returns the number of documents, and each way in which links differ with its count and a few uses.

    The commonest comes first. A title of None is no link.
    """
    both, count, changed = (versions.before(), versions.after()), 0, 0
    groups: dict[tuple[str, str | None, str | None], dict[str, Any]] = {}
    linked = (
        each
        for batch in in_batches(documents)
        for each in zip(batch, *(_titles(own, batch) for own in both), strict=True)
    )
    for count, (document, old, new) in enumerate(linked, 1):
        spans = sorted(span for span in old | new if old.get(span) != new.get(span))
        changed += bool(spans)
        for start, end in spans:
            mention, before, after = (
                " ".join(document.text[start:end].split()),
                old.get((start, end)),
                new.get((start, end)),
            )
            group = groups.setdefault(
                (mention.lower(), before, after),
                {"mention": mention, "before": before, "after": after, "count": 0, "uses": []},
            )
            group["count"] += 1
            if len(group["uses"]) < _USES_SHOWN:
                place = count if document.id is None else document.id
                group["uses"].append(
                    {"id": place, "start": start, "end": end, "context": in_context(document.text, start, end)}
                )
    changes = sorted(groups.values(), key=lambda group: -group["count"])
    return {"documents": count, "documents_changed": changed, "changes": changes}


def in_context(text: str, start: int, end: int, width: int = _CONTEXT) -> str:
    """Returns a span in brackets, with the whole words among some characters on each side, on one line."""
    before, after = text[max(0, start - width) : start], text[end : end + width]
    before = before.partition(" ")[2] or before if start > width else before
    after = after.rpartition(" ")[0] or after if end + width < len(text) else after
    return " ".join(f"{before}[{text[start:end]}]{after}".split())


def answer_of(link: Link) -> str | None:
    """Returns a link's title, with its catalogue id if it has one, since a catalogue's entities may share a name."""
    return f"{link.title} [{Reference.to(link).catalogue_id}]" if link.catalogue_id else link.title


def default_options(snapshot: Snapshot) -> Options:
    """Returns the options with which a release links unless it is told otherwise."""
    return Options(methods_of(snapshot.build)[-1], threshold=snapshot.threshold)


def _titles(snapshot: Snapshot, batch: list[Document]) -> Iterator[dict[tuple[int, int], str | None]]:
    for links in snapshot.run(batch, default_options(snapshot)).links:
        yield {(link.start, link.end): answer_of(link) for link in links}
