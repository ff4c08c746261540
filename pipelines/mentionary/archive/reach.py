"""Which documents could have other links in one release than in another? Their footprints tell."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from mentionary.archive.footprints import KEY_TYPE, SYMBOLS, phrase_keys, searched_keys
from mentionary.arrays import NO_ROWS, Array, array_digest, distinct, find_all
from mentionary.errors import Damaged
from mentionary.kb.catalogue.name_index import NameIndex
from mentionary.kb.changed.changed_pages import ChangedPages
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.segments import rows_with
from mentionary.linking.snapshot import Snapshot
from mentionary.ranking.name_ranker import may_claim
from mentionary.storage.stacks import Layer, Stack, layers_in
from mentionary.tables import Table, equal_rows, take

_BY_MENTION, _BY_ENTITY = ("aliases", "lexicon", "models"), ("facts", "vectors", "edges", "nodes")
_FILTER_BITS = 20
_QUERIES_AT_ONCE, _ALL_MATCHES = 4096, 1 << 30


@dataclass(frozen=True, eq=False)
class ChangeReach:
    """All that differs between two releases on one base."""

    keys: Array  # sorted, as footprints have them
    names: NameIndex | None  # the newer release's, if they are not the older one's
    has_other_merges: bool  # which may alter what is under an entity

    def meets(self, keys: Array, offsets: Array) -> Array:
        """Marks the footprints that have one of its keys. Footprint i is `keys[offsets[i]:offsets[i + 1]]`."""
        may_have, mask = np.zeros(1 << _FILTER_BITS, bool), np.uint32((1 << _FILTER_BITS) - 1)
        may_have[self.keys & mask] = True
        places = np.flatnonzero(may_have.take(keys & mask))
        places = places[find_all(self.keys, keys[places].astype(np.int64)) >= 0]
        return np.diff(places.searchsorted(offsets)) > 0

    def is_like(self, queries: Sequence[str]) -> Array:
        """Marks the phrases that one of its names could now claim."""
        assert self.names
        pieces = (list(queries[first : first + _QUERIES_AT_ONCE]) for first in range(0, len(queries), _QUERIES_AT_ONCE))
        return np.concatenate([np.zeros(0, bool), *(may_claim(self.names.match(own, _ALL_MATCHES)) for own in pieces)])


def reach_between(old: Snapshot, new: Snapshot) -> ChangeReach | None:
    """Returns what differs, or None if that could bear on any document."""
    bases = [replace(each.build, caught_up=None, adopted=None) for each in (old, new)]
    if bases[0] == bases[1] and old.adapted == new.adapted:
        with suppress(Damaged):  # a cleanup may have taken the older one's files
            return _reach(old.kb, new.kb)
    return None


def _reach(old: KnowledgeBase, new: KnowledgeBase) -> ChangeReach | None:
    taught = _differing(old.overrides.references, new.overrides.references)
    catalogues = [each.catalogue and each.catalogue.fingerprint for each in (old, new)]
    has_other_names = catalogues[0] != catalogues[1] or any(_teach_a_name(kb, taught) for kb in (old, new))
    # Marks are counted over all examples. With no wiki, a phrase gets the likest name, however unlike it that is.
    if (taught or has_other_names) and (old.overrides.count_marks or new.overrides.count_marks):
        return None
    if has_other_names and not new.has_wiki:
        return None
    merged = _differing(_entity_rules(old), _entity_rules(new))
    keys = [NO_ROWS, np.array(merged, np.int64), *_of_phrase_rules(old, new), *_of_pages(old, new)]
    for kb in old, new:
        keys += _of_examples(kb, taught)
        keys += _of_catalogue(kb) if has_other_names else ()
    found = distinct(*(each.astype(KEY_TYPE) for each in keys)).astype(np.int64)
    if len(found) and new.build.normaliser.prefixes:  # a known phrase may start inside any word
        return None
    return ChangeReach(found, new.name_index if has_other_names else None, bool(merged))


def _differing(old: Any, new: Any) -> list[Any]:
    return [key for key in {*old, *new} if old.get(key) != new.get(key)]


def _entity_rules(kb: KnowledgeBase) -> dict[int, object]:
    """Returns what the rules say of each entity that they block, merge, or name although the wiki lacks it."""
    if not kb.rules:
        return {}
    table, (absent,) = kb.rules.table, kb.rules.named_entities()
    titles = dict(zip(absent.keys.tolist(), absent.titles(np.arange(len(absent.keys))), strict=True))
    rules = zip(table.replacements.tolist(), map(table.description, table.entity_rules.tolist()), strict=True)
    ruled = dict(zip(table.entities.tolist(), rules, strict=True))
    return {key: (ruled.get(key), titles.get(key)) for key in {*ruled, *titles}}


def _of_phrase_rules(old: KnowledgeBase, new: KnowledgeBase) -> Iterator[Array]:
    if changed := _differing(_phrase_rules(old), _phrase_rules(new)):
        yield phrase_keys(*np.array(changed, np.int64).T)


def _phrase_rules(kb: KnowledgeBase) -> dict[tuple[int, ...], object]:
    """Returns the rules of each phrase, by its mention, its head and its length."""
    if not kb.rules:
        return {}
    table, offsets = kb.rules.table, kb.rules.table.rule_offsets.tolist()
    descriptions = map(table.description, table.phrase_rules.tolist())
    rules = list(zip(table.spellings.tolist(), table.answers.tolist(), descriptions, strict=True))
    phrases = zip(table.mentions.tolist(), table.heads.tolist(), table.lengths.tolist(), strict=True)
    return {phrase: rules[offsets[row] : offsets[row + 1]] for row, phrase in enumerate(phrases)}


def _of_examples(kb: KnowledgeBase, mentions: Sequence[int]) -> Iterator[Array]:
    for mention in mentions:
        if override := kb.overrides.get(mention):
            yield phrase_keys(override.aliases.keys, override.aliases.heads, override.aliases.lengths)
            yield override.entities.keys


def _teach_a_name(kb: KnowledgeBase, mentions: Sequence[int]) -> bool:
    """An example of a catalogue's entity makes its phrase a name, which phrases like it may match too."""
    overrides = filter(None, map(kb.overrides.get, mentions))
    return bool(kb.catalogue and any((kb.catalogue.entities.rows_of(each.taught) >= 0).any() for each in overrides))


def _of_catalogue(kb: KnowledgeBase) -> Iterator[Array]:
    """One row shifts the weights of all, so every name and entity counts."""
    if catalogue := kb.catalogue:
        heads, lengths = (catalogue.stored[f"lexicon/{name}"] for name in ("heads", "lengths"))
        yield from (phrase_keys(catalogue.names.mentions, heads, lengths), catalogue.entities.keys)


def _of_pages(old: KnowledgeBase, new: KnowledgeBase) -> Iterator[Array]:
    files = _changed_pages(old), _changed_pages(new)
    if not (unshared := [(files[0] | files[1])[name] for name in files[0].keys() ^ files[1].keys()]):
        return

    def changed(name: str) -> Array:
        keys = (keys for layer in layers_in(unshared, name) for keys in (layer.table["key"], layer.removed))
        return _with_other_rows(distinct(NO_ROWS, *keys), *(layers_in(own.values(), name) for own in files))

    mentions, entities = distinct(*map(changed, _BY_MENTION)), changed("entities")
    yield from (entities, *map(changed, _BY_ENTITY))
    if len(entities) or len(changed("titles")):
        yield SYMBOLS
    titles = []
    for kb in old, new:
        aliases, rows = rows_with(kb.wiki.aliases_for(mentions), mentions), kb.wiki_entities(entities)
        yield from (phrase_keys(aliases.keys, aliases.heads, aliases.lengths), searched_keys(rows.words))
        titles.append(dict(zip(rows.keys.tolist(), rows.titles(np.arange(len(rows.keys))), strict=True)))
    # Where case says nothing, a word is spelt as in a title.
    moved = (set(titles[0][key].split()) ^ set(titles[1][key].split()) for key in titles[0].keys() & titles[1].keys())
    yield new.analyzer.analyze(" ".join(chain.from_iterable(moved))).tokens.terms
    indexes = [{array_digest(*own): own for own, _ in kb.wiki.retitled()} for kb in (old, new)]
    yield from (searched_keys((indexes[0] | indexes[1])[name].words) for name in indexes[0].keys() ^ indexes[1].keys())


def _changed_pages(kb: KnowledgeBase) -> dict[str, Table]:
    if isinstance(kb.wiki, ChangedPages) and kb.build.caught_up:
        return dict(zip(kb.build.caught_up.segments, kb.wiki.layers, strict=True))
    return {}


def _with_other_rows(keys: Array, old: list[Layer], new: list[Layer]) -> Array:
    """Returns those of some keys that two stacks do not treat alike. A merged file has many that they do."""
    if not (old and new and len(keys)):
        return keys
    tables = [Stack(layers).take(keys) for layers in (old, new)]
    shared, *rows = np.intersect1d(tables[0]["key"], tables[1]["key"], return_indices=True)
    removed = [
        np.setdiff1d(np.concatenate([layer.removed for layer in layers]), table["key"])
        for layers, table in zip((old, new), tables, strict=True)
    ]
    alike = shared[equal_rows(*map(take, tables, rows))]
    return np.setdiff1d(keys, np.concatenate((alike, np.intersect1d(removed[0], removed[1]))))
