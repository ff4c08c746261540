"""The wiki's entity for a catalogue's rows: the one that a row names, or one that it looks like."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mentionary.arrays import NO_ROWS, Array, lengths_of, pick
from mentionary.errors import MentionaryError
from mentionary.evaluation.gold import title_in
from mentionary.kb.aliases import BARE_TITLE, EXACT
from mentionary.kb.catalogue.catalogue_compiler import Placement
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.catalogue.given_rows import GivenRows
from mentionary.kb.entities import WEIGHT_SCALE
from mentionary.kb.entity_names import EntityNamer
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.records import Entity
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text.phrases import analyze_each, describe

_QID = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:wiki|entity)/)?Q(\d{1,15})", re.IGNORECASE).fullmatch
_SENSES_COMPARED = 8
_DESCRIPTION_WEIGHT, _TYPE_WEIGHT = 30, 3  # beside the logarithm of a sense's articles


def place_rows(
    kb: KnowledgeBase, given: GivenRows, pages: Mapping[tuple[str, str], int], loaded: str | None
) -> tuple[Placement, list[str]]:
    """Returns the entity of each row, and a note on each whose `wikipedia` gives it none.

    `pages` has the page that a qualified id and its `wikipedia` led to before, which is followed through a move.
    A catalogue that is being `loaded` may not take an entity from another, and only its rows get notes.
    """
    keys, notes, owners = given.table["key"].copy(), [], dict[int, tuple[str, str]]()
    rows = np.flatnonzero(lengths_of(given.table["wikipedia_offsets"]) * kb.has_wiki)
    catalogues, titles = (
        [given.names[each] for each in given.table["catalogue"][rows]],
        given.strings("wikipedia", rows),
    )
    claims = list(zip(catalogues, given.qualified_ids(rows), titles, rows.tolist(), strict=True))
    claims.sort(key=lambda claim: 2 if claim[0] == loaded else claim[1:3] not in pages)
    namer, by_qid = EntityNamer(kb), _keys_by_qid(kb, titles)
    for catalogue, id, title, row in claims:
        key = kb.entity_key(title, pages[id, title]) if (id, title) in pages else by_qid.get(title, 0)
        if not kb.has_entity(key):
            key = _key_of_title(kb, namer, title)
        if key and owners.setdefault(key, (catalogue, id))[1] == id:
            keys[row] = key
        elif key and catalogue == loaded != owners[key][0]:
            raise MentionaryError(
                f"{title!r:.80} is one entity of the wiki, and a link has one id, but two catalogues claim it: "
                f"{owners[key][0]} as {owners[key][1]:.80}, and {catalogue} as {id:.80}. "
                "Take it out of one's `wikipedia`."
            )
        elif loaded in (None, catalogue):
            notes.append(
                f"{id}: {title!r:.80} already has the id {owners[key][1]}, so this is a new entity."
                if key
                else f"{id}: the wiki has no article {title!r:.80}, so it is a new entity."
            )
    entities = kb.wiki_entities(keys)
    return Placement(keys, pick(entities.page_ids, entities.rows_of(keys))), notes


def unplaced_rows(catalogue: Catalogue) -> Array:
    """Marks the rows whose `wikipedia` gives them no entity of the wiki."""
    return catalogue.is_new & (lengths_of(catalogue.given.table["wikipedia_offsets"]) > 0)


def why_unplaced(wiki: KnowledgeBase, catalogue: Catalogue, titles: Sequence[str]) -> list[str]:
    """Says for the `wikipedia` of some unplaced rows why it gives them no entity. `wiki` is without the catalogue."""
    namer, by_qid, reasons = EntityNamer(wiki), _keys_by_qid(wiki, titles), []
    for title in titles:
        key = by_qid.get(title) or _key_of_title(wiki, namer, title)
        if key and (owner := catalogue.entities.row_of(key)) >= 0:
            reasons.append(f"{title!r:.80} already has the id {catalogue.qualified_id(owner)}.")
        else:
            reasons.append(f"The wiki has no article {title!r:.80}.{namer.hint(title)}")
    return reasons


def pages_of(catalogue: Catalogue) -> dict[tuple[str, str], int]:
    """Returns the pages that a catalogue's rows led to, as `place_rows` takes them."""
    page_ids = catalogue.entities.page_ids
    return {
        (catalogue.qualified_id(row), catalogue.cell("wikipedia", row) or ""): page_ids.item(row)
        for row in np.flatnonzero(page_ids).tolist()
    }


def look_alikes(kb: KnowledgeBase, catalogue: Catalogue, name: str) -> tuple[int, Iterator[tuple[str, str, Entity]]]:
    """Counts a catalogue's rows with no `wikipedia` whose name the wiki has, and yields what each looks like."""
    given, rows = catalogue.given, catalogue.given.rows_of(name) if kb.has_wiki else NO_ROWS
    rows = rows[lengths_of(given.table["wikipedia_offsets"])[rows] == 0]
    entries = sorted(zip(given.strings("id", rows), given.strings("name", rows), rows.tolist(), strict=True))
    tokens, starts, ends, _ = analyze_each(kb.analyzer, [each[1] for each in entries], [0] * len(entries))
    whole, shorter = (describe(tokens, starts, bounds).mentions for bounds in (ends, ends - 1))
    is_known = kb.wiki_knows(whole)
    has_suffix = np.zeros(len(entries), bool)
    if len(long := np.flatnonzero(~is_known & (ends - starts > 1))):
        has_suffix[long] = kb.base[WORD_STATISTICS].are_suffixes(tokens, ends[long] - 1)
    mentions = np.where(has_suffix, shorter, whole)
    found = np.flatnonzero(kb.wiki_knows(mentions)).tolist()
    return len(found), (
        (*entries[number][:2], _likeliest(kb, catalogue, entries[number][2], mentions.item(number))) for number in found
    )


def _likeliest(kb: KnowledgeBase, catalogue: Catalogue, row: int, mention: int) -> Entity:
    """The row's type and description choose among the senses."""
    senses = kb.wiki_senses(mention)[:_SENSES_COMPARED]
    entities, described = kb.wiki_entities(np.array([each.entity for each in senses])), catalogue.entities.profile(row)
    merits = {}
    for sense in senses:
        entity = kb.entity_at(entities, own := entities.row_of(sense.entity))
        shared = sum(weight * described.get(term, 0) for term, weight in entities.profile(own).items())
        merits[entity] = np.log1p(sense.articles) + bool(sense.name_kinds & (EXACT | BARE_TITLE))
        merits[entity] += _DESCRIPTION_WEIGHT * shared / WEIGHT_SCALE**2 + _TYPE_WEIGHT * (
            entity.type == catalogue.type_of(row)
        )
    return max(merits, key=merits.__getitem__)


def _keys_by_qid(kb: KnowledgeBase, given: Sequence[str]) -> dict[str, int]:
    numbers = {each: int(qid[1]) for each in given if (qid := _QID(each))}
    if not numbers:
        return {}
    entities, _, qids = kb.wiki.wikidata_ids()
    keys = {qids.item(row): entities.item(row) for row in np.flatnonzero(np.isin(qids, list(numbers.values())))}
    return {each: keys[number] for each, number in numbers.items() if number in keys}


def _key_of_title(kb: KnowledgeBase, namer: EntityNamer, given: str) -> int:
    """Returns 0 for what is no article of this wiki."""
    try:
        reference, is_known = namer.named((title_in(given) or ("", given))[1])
    except MentionaryError:
        return 0
    return kb.entity_key(*reference) if is_known else 0


def is_misplaced(kb: KnowledgeBase, catalogue: Catalogue, changed: Array) -> bool:
    """Tells whether a row's entity is among some that have come, gone or moved, or its `wikipedia` now gives it one."""
    if (catalogue.entities.rows_of(changed) >= 0).any():
        return True
    given = [title for row in np.flatnonzero(catalogue.is_new).tolist() if (title := catalogue.cell("wikipedia", row))]
    namer, by_qid = EntityNamer(kb), _keys_by_qid(kb, given)
    keys = np.array([by_qid.get(each) or _key_of_title(kb, namer, each) for each in given], np.int64)
    return bool((kb.are_of_wiki(keys) & (catalogue.entities.rows_of(keys) < 0)).any())
