"""What can be asked of an archive. The answers are plain rows, which each face shows in its own way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, Literal, get_args

import numpy as np

from mentionary.archive import TOP_K
from mentionary.archive.archive_index import ROW_BITS, SCORE_BINS, ArchiveIndex
from mentionary.archive.name_forms import form_named, unknown_id
from mentionary.errors import MentionaryError
from mentionary.io.documents import is_offset
from mentionary.io.tabular.archived_texts import given_id
from mentionary.io.tabular.written_dates import bound_of
from mentionary.linking.browsing import Browser
from mentionary.linking.snapshot import Snapshot
from mentionary.phases.document_entities import checked_types
from mentionary.records import Markup
from mentionary.text.plain.markup import without_markup
from mentionary.updates.preview import in_context

Row = dict[str, Any]
Day = date | str | None
Period = Literal["day", "week", "month", "year"]
FOUND = "id", "date", "count", "salience", "snippet"
_ENTITY = "title", "name", "page_id", "qid", "url", "type", "catalogue_id", "catalogue"
RANKED = *_ENTITY, "description", "popularity", "unknown_id", "documents", "mentions"
_MAX_ENTITIES = 60
_RISING_DAYS = 7
_MOST_DAYS = {"day": 60, "week": 420, "month": 2200, "year": date.max.toordinal()}
_FILES_HELD, _GIVEN = 128, ["id", "id_is_number", "text", "markup"]


class Questions:
    """Answers from one version of an archive. One release says what the names of entities mean."""

    def __init__(self, index: ArchiveIndex, snapshot: Snapshot) -> None:
        self._index, self._kb, self._browser = index, snapshot.kb, Browser(snapshot.kb)
        self._given_in = lru_cache(_FILES_HELD)(lambda file: index.table.read(index.version.files[file], _GIVEN))
        ((self.documents, self.first_day, self.last_day),) = index.select(
            "SELECT count(*), min(date), max(date) FROM documents"
        )

    def find(
        self,
        entities: Sequence[str],
        exact: bool = False,
        since: Day = None,
        until: Day = None,
        limit: int | None = None,
    ) -> list[Row]:
        """Returns the documents that mention all of some entities, the newest first."""
        query, values = self._mentioning(entities, exact, since, until)
        found = self._index.select(
            f"""SELECT document, date::TEXT, count, salience, start, "end" FROM ({query})
            ORDER BY date DESC NULLS LAST, sequence DESC LIMIT $limit""",
            limit=_checked_count("limit", limit),
            **values,
        )
        rows: list[Row] = [{}] * len(found)
        for place, id, text, markup in self._given([row[0] for row in found]):
            _, day, count, salience, start, end = found[place]
            snippet = _snippet(text, markup, start, end)
            rows[place] = {"id": id, "date": day, "count": count, "salience": salience, "snippet": snippet}
        return rows

    def top(
        self,
        type: str | Iterable[str] | None = None,
        with_: Sequence[str] = (),
        unknown: bool = False,
        rising: bool = False,
        since: Day = None,
        until: Day = None,
        top_k: int | None = TOP_K,
    ) -> list[Row]:
        """Returns the entities, or the unknown names, that most documents mention."""
        first, last = _bounds(since, until)
        values: Row = {"unknown": unknown, "top_k": _checked_count("top-k", top_k)}
        among, expected, order = "", "NULL", "documents"
        if rising:
            first, last, values["scale"] = self._recent(first, last)
            expected, order = "$scale * count(*) FILTER (date < $first)", "(documents - expected) / sqrt(expected + 1)"
        within, bounds = _within(first, last)
        if with_:
            query, more = self._mentioning(with_, False, None, None)
            among = f"document IN (SELECT document FROM ({query})) AND entity NOT IN $entities AND"
            values |= more
        if types := checked_types(self._kb, type):
            values["types"] = sorted(types)
        # What is rising is set against the mentions before the period, so those are read too.
        read, counted = ("true", f"FILTER ({within})") if rising else (within, "")
        found = self._index.select(
            f"""SELECT key, {", ".join(_ENTITY)}, documents, mentions, expected FROM (
                SELECT entity, count(*) {counted} AS documents, sum(count) {counted} AS mentions, {expected} AS expected
                FROM mentions WHERE {among} {read} AND entity IN (
                    SELECT entity FROM entities WHERE (key < 0) = $unknown {"AND lower(type) IN $types" * bool(types)}
                ) GROUP BY entity HAVING documents > coalesce(expected, 0)
                ORDER BY {order} DESC, mentions DESC, entity LIMIT $top_k
            ) JOIN entities USING (entity) ORDER BY {order} DESC, mentions DESC, entity""",
            **values | bounds,
        )
        return list(map(self._ranked, found))

    def timeline(self, entities: Sequence[str], by: Period | None = None, exact: bool = False) -> list[Row]:
        """Returns, for each period that has documents, how many mention all of some entities, and how often."""
        query, values = self._mentioning(entities, exact, None, None)
        found = self._index.select(
            f"""SELECT date_trunc($by, date)::DATE AS period, count(count), coalesce(sum(count), 0), count(*)
            FROM documents LEFT JOIN ({query}) USING (document, date)
            WHERE date IS NOT NULL GROUP BY ALL ORDER BY period""",
            by=self.period(by),
            **values,
        )
        names = "period", "documents", "mentions", "all_documents"
        return [dict(zip(names, (_iso(period), *counts), strict=True)) for period, *counts in found]

    def quality(self, by: Period | None = None) -> list[Row]:
        """Returns each period's share of NIL names, links by type and histogram of scores. The undated come last."""
        self._index.load_scores()
        queries = (
            "count(*) FROM documents",
            "key < 0, type, sum(count) FROM mentions JOIN entities USING (entity)",
            "bin, sum(links), sum(total) FROM scores",
        )
        documents, types, scores = (
            self._index.select(
                f"SELECT date_trunc($by, date)::DATE, {each} GROUP BY ALL ORDER BY ALL", by=self.period(by)
            )
            for each in queries
        )
        periods = {period: _Quality(count) for period, count in documents}
        for period, is_unknown, kind, count in types:
            periods[period].count(None if is_unknown else kind or "untyped", count)
        for period, bin, count, total in scores:
            periods[period].scores[bin] = count
            periods[period].total += total
        return [{"period": _iso(period)} | each.row() for period, each in periods.items()]

    def document(self, id: str, entity: str | None = None) -> Row | None:
        """Returns a document's text, and where it first mentions an entity."""
        for number, day in self._index.select("SELECT document, date FROM documents WHERE id = $id", id=id):
            spans = self._index.select(
                'SELECT start, "end" FROM mentions WHERE document = $number AND entity IN $entities ORDER BY start',
                number=number,
                entities=self._entity_numbers(entity, False) if entity else [0],
            )
            ((_, given, text, markup),), (start, end) = self._given([number]), spans[0] if spans else (None, None)
            return {"id": given, "date": _iso(day), "text": text, "markup": markup, "start": start, "end": end}
        return None

    def unknown_name(self, id: str) -> tuple[str, str | None, list[str]]:
        """Returns the id that an unknown name is listed under, its type, and its spellings with the usual one first."""
        if not (found := self._unknown(id)):
            raise MentionaryError(
                f"The archive has no unknown name with the id {id!r:.80}. `top --unknown` lists them."
            )
        ((key, name, kind),) = self._index.select("SELECT key, name, type FROM entities WHERE entity IN $of", of=found)
        query = "SELECT name FROM spellings WHERE key = $key GROUP BY name ORDER BY sum(documents) DESC, name"
        others = (each for (each,) in self._index.select(query, key=key) if each != name)
        return unknown_id(-key), kind, [name, *others]

    def period(self, given: Period | None) -> Period:
        """Returns the period that a user asks for, or else one that makes a readable plot."""
        if given not in (None, *get_args(Period)):
            raise MentionaryError(f"There is no period {given!r:.40}. Use {', '.join(get_args(Period))}.")
        days = (self.last_day - self.first_day).days if self.last_day else 0
        return given or next(each for each in get_args(Period) if days <= _MOST_DAYS[each])

    def _mentioning(self, entities: Sequence[str], exact: bool, since: Day, until: Day) -> tuple[str, Row]:
        """Returns the query for the documents that mention all of some entities, and its values."""
        if not 0 < len(entities) <= _MAX_ENTITIES:
            raise MentionaryError(f"Give from 1 to {_MAX_ENTITIES} entities.")
        within, values = _within(*_bounds(since, until))
        groups = {f"of_{number}": self._entity_numbers(name, exact) for number, name in enumerate(entities)}
        query = f"""
            SELECT document, date, sequence, sum(count) AS count, max(salience) AS salience, min(start) AS start,
                arg_min("end", start) AS "end"
            FROM mentions WHERE entity IN $entities AND {within} GROUP BY document, date, sequence"""
        if len(groups) > 1:
            query += f" HAVING {' AND '.join(f'bool_or(entity IN ${name})' for name in groups)}"
            values |= groups
        return query, values | {"entities": sorted({number for own in groups.values() for number in own})}

    def _entity_numbers(self, name: str, exact: bool) -> list[int]:
        """Returns those of an entity and of all under it. No entity has 0, which keeps a list from being empty."""
        found = self._unknown(name)
        try:
            key = self._browser.key_of(name)
        except MentionaryError:
            # Until the next relink, the archive may have an entity that the release no longer has.
            query = "SELECT entity FROM entities WHERE catalogue_id = $name OR (title = $name AND catalogue_id IS NULL)"
            if found := found or [each for (each,) in self._index.select(query, name=name)]:
                return found
            if form_named(name):
                raise MentionaryError(
                    f"The archive has no unknown name {name.strip()}. It may be linked by now."
                ) from None
            raise
        keys = [key] if exact else self._kb.with_descendants(key)
        query = "SELECT entity FROM entities WHERE key IN (SELECT unnest($keys))"
        return [*found, *(each for (each,) in self._index.select(query, keys=keys))] or [0]

    def _unknown(self, name: str) -> list[int]:
        if not (form := form_named(name)):
            return []
        query = "SELECT entity FROM entities WHERE key = coalesce((SELECT leader FROM forms WHERE form = $key), $key)"
        return [each for (each,) in self._index.select(query, key=-form)]

    def _recent(self, first: date | None, last: date | None) -> tuple[date, date, float]:
        """Returns the period in which names may be rising, and its number of documents for each one before it."""
        if not self.last_day:
            raise MentionaryError("No document has a date, so nothing can be rising. Add them with --date-column.")
        last = min(last or self.last_day, self.last_day)
        first = first or last - timedelta(_RISING_DAYS - 1)
        query = "SELECT count(*) FILTER (date BETWEEN $first AND $last), count(*) FILTER (date < $first) FROM documents"
        ((recent, earlier),) = self._index.select(query, first=first, last=last)
        return first, last, recent / max(earlier, 1)

    def _ranked(self, row: tuple[Any, ...]) -> Row:
        key, *fields, documents, mentions, expected = row
        (entity,) = self._kb.entities([key]) if key > 0 else (None,)
        more = entity and entity.description, entity and entity.popularity, unknown_id(-key) if key < 0 else None
        ranked = dict(zip(RANKED, (*fields, *more, documents, mentions), strict=True))
        return ranked if expected is None else ranked | {"expected": round(expected, 2)}

    def _given(self, documents: list[int]) -> Iterator[tuple[int, str | int, str, Any]]:
        """Yields the place of each of some documents among them, with its id, text and markup; a file at a time."""
        files, rows = np.divmod(np.array(documents, np.int64), 1 << ROW_BITS)
        for file in np.unique(files).tolist():
            places = np.flatnonzero(files == file)
            ids, are_numbers, *rest = (each.to_pylist() for each in self._given_in(file).take(rows[places]).columns)
            yield from zip(places.tolist(), map(given_id, ids, are_numbers), *rest, strict=True)


def _snippet(text: str, markup: Markup | None, start: int, end: int) -> str:
    if markup:
        plain = without_markup(text, markup)
        text, ((start,), (end,)) = plain.text, plain.from_given(np.array([start]), np.array([end]))
    return in_context(text, start, end)


@dataclass
class _Quality:
    documents: int
    nil_names: int = 0
    types: dict[str, int] = field(default_factory=dict)
    scores: list[int] = field(default_factory=lambda: [0] * SCORE_BINS)
    total: float = 0  # of the scores

    def count(self, type: str | None, mentions: int) -> None:
        if type is None:
            self.nil_names += mentions
        else:
            self.types[type] = mentions

    def row(self) -> Row:
        links = sum(self.types.values())
        names = self.nil_names + links - self.types.get("concept", 0)
        return {
            "documents": self.documents,
            "links": links,
            "nil_share": round(self.nil_names / names, 4) if names else None,
            "mean_score": round(self.total / links, 4) if links else None,
            "types": self.types,
            "scores": self.scores,
        }


def _bounds(since: Day, until: Day) -> tuple[date | None, date | None]:
    first, last = (None if each is None else bound_of(each, is_end) for each, is_end in ((since, False), (until, True)))
    if first and last and first > last:
        raise MentionaryError(f"The period would end on {last}, before it starts on {first}.")
    return first, last


def _within(first: date | None, last: date | None) -> tuple[str, Row]:
    values = {name: day for name, day in {"first": first, "last": last}.items() if day}
    conditions = {"first": "date >= $first", "last": "date <= $last"}
    return " AND ".join(map(conditions.__getitem__, values)) or "true", values


def _checked_count(name: str, given: int | None) -> int | None:
    if given is not None and not (is_offset(given) and 0 < given < 1 << 62):
        raise MentionaryError(f"{name} is a number of rows, 1 or more, not {given!r:.40}.")
    return given


def _iso(day: date | None) -> str | None:
    return day.isoformat() if day else None
