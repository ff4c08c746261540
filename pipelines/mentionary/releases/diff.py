"""This module finds what differs between two releases."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.builds import Build
from mentionary.errors import MentionaryError
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.entities import EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import open_snapshot
from mentionary.records import Document
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Example, Release
from mentionary.registry.rule_sets import active_rules
from mentionary.scoring.mention_models.shards import model_shard
from mentionary.updates.catalogues.loading import compare_rows
from mentionary.updates.preview import Versions, altered_links

SHOWN = 10
_CHUNK = 1 << 16
_NAMES_LOOKED_UP = 2000


def compare(
    registry: Registry, first: int | None, second: int | None, documents: Iterable[Document] | None = None
) -> dict[str, Any]:
    """Returns the document of `diff --format json`. One release is compared with the one that it was made from."""
    new = registry.release(first if second is None else second)
    if second is None and new.parent is None:
        raise MentionaryError(f"Release {new.id} is the first. Give two releases to compare.")
    old = registry.release(new.parent if second is None else first)
    before, after = open_snapshot(registry, old), open_snapshot(registry, new)
    changes = [
        *_entities(before.kb.wiki.entities, after.kb.wiki.entities),
        *_mentions(registry, before.kb, after.kb),
        *_taught(registry, old, new),
        *_rules(registry, old, new),
        *_catalogue(before.kb.catalogue, after.kb.catalogue),
    ]
    settings = [
        _settings(each.build)
        | {
            "encoder": each.kb.catalogue and each.kb.catalogue.encoder_name,
            "threshold": each.threshold,
            "calibration": each.adapted and each.adapted["methods"],
        }
        for each in (before, after)
    ]
    links = {} if documents is None else {"links": altered_links(Versions(lambda: before, lambda: after), documents)}
    return {
        "from": old.id,
        "to": new.id,
        "settings": {
            name: [value, settings[1][name]] for name, value in settings[0].items() if value != settings[1][name]
        },
        "changes": {name: {"count": count, "some": some} for name, count, some in changes},
        **links,
    }


Difference = tuple[str, int, list[str]]


def _settings(build: Build) -> dict[str, Any]:
    inputs = build.inputs
    given = {"corpus": inputs and inputs.corpus, "word_vectors": inputs and inputs.word_vectors}
    return (
        vars(build.recipe) | given | {"basis": build.basis_id, "document_model": bool(inputs), "dump_date": build.dated}
    )


def _entities(old: EntityTable, new: EntityTable) -> Iterator[Difference]:
    """The most popular are the ones shown."""
    for name, own, other in ("entities added", new, old), ("entities removed", old, new):
        rows = np.flatnonzero(other.rows_of(own.keys) < 0)
        best = rows[np.argsort(-own.popularity[rows], kind="stable")[:SHOWN]]
        yield name, len(rows), own.titles(best)
    sources, moves = old.rows_of(new.keys), list[str]()
    pages = np.flatnonzero((sources >= 0) & (new.page_ids > 0))
    for rows in np.array_split(pages, 1 + len(pages) // _CHUNK):
        pairs = zip(old.titles(sources[rows]), new.titles(rows), strict=True)
        moves += [f"{was} -> {now}" for was, now in pairs if was != now]
    yield "pages moved", len(moves), moves[:SHOWN]


def _mentions(registry: Registry, before: KnowledgeBase, after: KnowledgeBase) -> Iterator[Difference]:
    """Only a mention that has had a model has its text stored, so only those are shown."""
    old, new = before.wiki.aliases, after.wiki.aliases
    sources = old.rows_of(new.keys)
    shared = np.flatnonzero(sources >= 0)
    usual = old.usual_senses(sources[shared]), new.usual_senses(shared)
    (old_keys, old_prints), (new_keys, new_prints) = _models(before.build), _models(after.build)
    for name, keys in {
        "mentions added": new.keys[sources < 0],
        "mentions removed": old.keys[new.rows_of(old.keys) < 0],
        "mentions with another usual sense": new.keys[shared[usual[0] != usual[1]]],
        "models changed": np.union1d(
            new_keys[~np.isin(new_keys ^ new_prints, old_keys ^ old_prints)], np.setdiff1d(old_keys, new_keys)
        ),
    }.items():
        named = np.intersect1d(keys, np.append(old_keys, new_keys))[:_NAMES_LOOKED_UP]
        yield name, len(keys), registry.mention_texts(named.tolist())[:SHOWN]


def _models(build: Build) -> tuple[Array, Array]:
    shards = [model_shard(shard).read(build) for shard in range(build.model_shards)]
    return np.concatenate([shard.mentions for shard in shards]), np.concatenate(
        [shard.fingerprints for shard in shards]
    )


def _taught(registry: Registry, old: Release, new: Release) -> Iterator[Difference]:
    overrides = [registry.overrides(release) for release in (old, new)]
    before, after = ({mention: each.fingerprint for mention, each in found.items()} for found in overrides)
    keys = [mention for mention in before | after if before.get(mention) != after.get(mention)]
    yield "mentions retrained", len(keys), registry.mention_texts(keys[:_NAMES_LOOKED_UP])[:SHOWN]
    was, now = ({number for each in found.values() for number in each.examples} for found in overrides)
    for name, ids in ("examples added", now - was), ("examples withdrawn", was - now):
        yield name, len(ids), _described(registry.examples(list(islice(sorted(ids), SHOWN))))


def _rules(registry: Registry, old: Release, new: Release) -> Iterator[Difference]:
    was, now = ({rule.id: rule for rule in active_rules(registry, release)} for release in (old, new))
    for name, own, other in ("rules added", now, was), ("rules removed", was, now):
        rules = [rule for number, rule in own.items() if number not in other]
        yield name, len(rules), [f"{rule.id}: {rule}" for rule in rules[:SHOWN]]


def _catalogue(old: Catalogue | None, new: Catalogue | None) -> Iterator[Difference]:
    is_same = old and new and old.fingerprint == new.fingerprint
    changes = compare_rows(None if is_same else old, list(new.entries()) if new and not is_same else [])
    for name, entries in changes._asdict().items():
        yield f"catalogue rows {name}", len(entries), [f"{each.id}: {each.name}" for each in entries[:SHOWN]]


def _described(examples: Sequence[Example]) -> list[str]:
    return [f"{each.id}: {each.text[each.start : each.end]} -> {each.title or '(NIL)'}" for each in examples]
