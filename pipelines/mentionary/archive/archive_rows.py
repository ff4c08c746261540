"""The archive has a row for each document. This module says what that holds, and makes it by linking."""

import datetime
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, groupby
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa

from mentionary.archive.footprints import Footprint, footprints
from mentionary.archive.name_forms import form_of, short_forms, unknown_id
from mentionary.arrays import offsets_of
from mentionary.core.batch import Subject
from mentionary.core.options import Options
from mentionary.io.documents import in_batches
from mentionary.io.tabular.archived_texts import given_id
from mentionary.linking.snapshot import Snapshot
from mentionary.phases.document_entities import subjects_of
from mentionary.records import Candidate, Document, DocumentEntity, Explanation, Link, Markup, Result
from mentionary.spotting.learned_spotter import SPOTTER_MODEL

_TEXT, _WHOLE, _SMALL, _REAL = pa.string(), pa.int64(), pa.int32(), pa.float64()


def _list_of(kind: pa.DataType) -> pa.DataType:
    return pa.list_(pa.field("element", kind))  # as Parquet reads it back


_KNOWN_AS = {"page_id": _WHOLE, "qid": _TEXT, "url": _TEXT}
_LINK = {"start": _SMALL, "end": _SMALL, "mention": _TEXT, "title": _TEXT, **_KNOWN_AS, "score": _REAL}
_LINK |= dict.fromkeys(("type", "catalogue_id", "catalogue"), _TEXT)
_ENTITY = {"title": _TEXT, "name": _TEXT, **_KNOWN_AS, "type": _TEXT, "catalogue_id": _TEXT, "count": _SMALL}
_ENTITY |= {"salience": _REAL, "catalogue": _TEXT}
# Its first use, and for an unknown name the key of its form, negated.
_SUBJECT = {"unknown_id": _TEXT, "start": _SMALL, "end": _SMALL, "key": _WHOLE, "short_forms": _list_of(_WHOLE)}
_GIVEN = {
    "id": _TEXT,
    "id_is_number": pa.bool_(),
    "date": pa.date32(),
    "text": _TEXT,
    "spans": _list_of(_list_of(_SMALL)),
    "context": _TEXT,
    "markup": _TEXT,
    "options": _TEXT,
    "digest": _WHOLE,  # of all the above
}
_LINKED = {
    "links": _list_of(pa.struct(_LINK)),
    "details": _TEXT,  # each link's candidates and explanation as JSON, if they were asked for
    "entities": _list_of(pa.struct(_ENTITY | _SUBJECT)),
    "footprint": pa.binary(),
    "queries": _list_of(_TEXT),
}
SCHEMA = pa.schema(_GIVEN | _LINKED | dict.fromkeys(("release", "release_digest", "version", "sequence"), _WHOLE))
GIVEN_COLUMNS, LINKED_COLUMNS = list(_GIVEN), list(_LINKED)


class GivenDocument(NamedTuple):
    """The columns of a row that no release changes."""

    id: str
    id_is_number: bool
    date: datetime.date | None
    text: str
    spans: Sequence[Sequence[int]] | None
    context: str | None
    markup: Markup | None
    options: str
    digest: int

    def document(self) -> Document:
        spans = None if self.spans is None else tuple((start, end) for start, end in self.spans)
        return Document(self.id, self.text, spans, self.context)


class _Linked(NamedTuple):
    links: tuple[Link, ...]
    subjects: list[Subject]
    footprint: Footprint


def storable(text: str) -> str:
    """Replaces any half of a surrogate pair, which is no UTF-8. All offsets stay as they are."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def link_rows(snapshot: Snapshot, options: Mapping[str, Options], given: Sequence[GivenDocument]) -> bytes:
    """Returns the given and the linked columns of some documents, as an Arrow stream. A worker may run this."""
    linked = [
        each
        for (name, markup), own in groupby(given, attrgetter("options", "markup"))
        for batch in in_batches(each.document() for each in own)
        for each in _link(snapshot, options[name]._replace(markup=markup), batch)
    ]
    links, subjects = [each.links for each in linked], [each.subjects for each in linked]
    language, flat = snapshot.build.site.language, list(chain.from_iterable(subjects))
    of_subjects = _columns(_ENTITY, [each.entity for each in flat])
    of_subjects += list(zip(*(_subject_cells(each, language) for each in flat), strict=True)) or [()] * len(_SUBJECT)
    columns = [
        *zip(*given, strict=True),
        _lists("links", links, _columns(_LINK, list(chain.from_iterable(links)))),
        list(map(_details, links)),
        _lists("entities", subjects, of_subjects),
        *zip(*(each.footprint for each in linked), strict=True),
    ]
    table, content = pa.table(columns, pa.schema(_GIVEN | _LINKED)), pa.BufferOutputStream()
    with pa.ipc.new_stream(content, table.schema) as stream:
        stream.write_table(table)
    return content.getvalue().to_pybytes()


def result_of(row: Mapping[str, Any], release: int, has_entities: bool) -> Result:
    """Returns what linking gave for a row."""
    details = json.loads(row["details"]) if row["details"] else [(None, None)] * len(row["links"])
    links = (
        Link(**link, candidates=_candidates(candidates), explanation=why and _explanation(why))
        for link, (candidates, why) in zip(row["links"], details, strict=True)
    )
    entities = (DocumentEntity(*map(each.get, _ENTITY)) for each in row["entities"])
    return Result(
        given_id(row["id"], row["id_is_number"]), release, tuple(links), tuple(entities) if has_entities else None
    )


def _link(snapshot: Snapshot, options: Options, documents: list[Document]) -> Iterator[_Linked]:
    kb, batches = snapshot.kb, [snapshot.run(documents, options._replace(entities=True))]
    links, subjects = batches[0].links, batches[0].subjects
    # Where a wiki is too small to learn a spotter, looking for unknown names alters the links.
    if kb.has_wiki and not (kb.base[SPOTTER_MODEL] or options.entities) and options.spot == "all" and batches[0].is_raw:
        batches.append(snapshot.run(documents, options))
        links = batches[1].links
        subjects = [
            [*subjects_of(own, list(map(kb.key_of, own))), *(each for each in found if each.entity.title is None)]
            for own, found in zip(links, subjects, strict=True)
        ]
    return map(_Linked, links, subjects, footprints(kb, batches))


def _subject_cells(subject: Subject, language: str) -> tuple[Any, ...]:
    entity, first = subject.entity, min(subject.links, key=attrgetter("start"))
    if entity.title is not None:
        return None, first.start, first.end, subject.key, None
    form, others = form_of(entity.name, language), {link.mention for link in subject.links} - {entity.name}
    return unknown_id(form), first.start, first.end, -form, short_forms(entity.name, entity.type, others, language)


def _columns(fields: Mapping[str, Any], records: Sequence[Any]) -> list[Sequence[Any]]:
    return [list(map(attrgetter(name), records)) for name in fields]


def _lists(name: str, rows: Sequence[Sequence[Any]], columns: list[Sequence[Any]]) -> pa.Array:
    kind = _LINKED[name]
    arrays = [pa.array(column, field.type) for column, field in zip(columns, kind.value_type, strict=True)]
    items = pa.StructArray.from_arrays(arrays, fields=list(kind.value_type))
    return pa.ListArray.from_arrays(pa.array(offsets_of(list(map(len, rows))), _SMALL), items, kind)


def _details(links: Sequence[Link]) -> str | None:
    if not links or (links[0].candidates is None and links[0].explanation is None):
        return None
    return json.dumps([(link.candidates, link.explanation) for link in links], default=asdict)


def _candidates(stored: list[dict[str, Any]] | None) -> tuple[Candidate, ...] | None:
    return None if stored is None else tuple(Candidate(**each) for each in stored)


def _explanation(stored: dict[str, Any]) -> Explanation:
    words, supporters = tuple(map(tuple, stored["words"])), tuple(stored["supporters"])
    return replace(Explanation(**stored), words=words, supporters=supporters)
