"""Two releases differ in their settings, their wiki, their corrections and the links that they give."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, chunks_of, distinct, find_all, pick, text_keys
from mentionary.artefacts.artefact import Artefact
from mentionary.artefacts.builds import Build
from mentionary.corpus.changed_corpus import ChangedCorpus
from mentionary.errors import Damaged, MentionaryError
from mentionary.kb.aliases import ALIASES
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.catalogue.given_rows import compare_rows
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import open_snapshot
from mentionary.mention_models.shards import model_shard
from mentionary.records import Document
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Example, Release
from mentionary.registry.rule_sets import active_rules
from mentionary.releases.mention_names import most_used_names
from mentionary.updates.catching_up.page_store import PageStore
from mentionary.updates.preview import Versions, altered_links

SHOWN = 10
_CHUNK = 1 << 16


def compare(
    registry: Registry, first: int | None, second: int | None, documents: Iterable[Document] | None = None
) -> dict[str, Any]:
    """Returns the document of `diff --format json`. One release is compared with the one that it was made from."""
    new = registry.release(first if second is None else second)
    if second is None and new.parent is None:
        raise MentionaryError(f"Release {new.id} is the first. Give two releases to compare.")
    old = registry.release(new.parent if second is None else first)
    before, after = open_snapshot(registry, old), open_snapshot(registry, new)
    keys = _keys_to_compare(before.kb, after.kb, "entities", ENTITIES)
    tables = [each.kb.base[ENTITIES] if keys is None else _titled(each.kb, keys) for each in (before, after)]
    gone, come = _unmatched(*tables), _unmatched(*tables[::-1])
    changes = [
        *_entities(gone, come),
        *_mentions(gone, come, before.kb, after.kb),
        *_edited(gone.entities, come.entities, before.kb, after.kb),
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


def withdrawals(registry: Registry, current: Release, target: Release) -> list[str]:
    """Returns a line for each kind of correction that a release has, and that making another current takes away."""
    changes = [*_taught(registry, current, target), *_rules(registry, current, target)]
    lines = [
        f"{name.capitalize()}: {listing({'count': count, 'some': some})}"
        for name, count, some in changes
        if count and name in ("examples withdrawn", "chosen versions withdrawn", "rules removed")
    ]
    if current.catalogue != target.catalogue:
        home = registry.settings.home
        try:
            both = (Catalogue(home, each.catalogue) if each.catalogue else None for each in (current, target))
            rows = [each for each in _catalogue(*both) if each[1]]
            lines += [f"{name.capitalize()}: {listing({'count': count, 'some': some})}" for name, count, some in rows]
        except Damaged:  # which may be why the user rolls back
            lines.append(f"The catalogue is as in release {target.id}.")
    return lines + (["The calibration is withdrawn."] if current.adapted and current.adapted != target.adapted else [])


def listing(change: dict[str, Any]) -> str:
    """Returns the samples of one kind of change as a line, which says how many it leaves out."""
    more = change["count"] - len(change["some"])
    return "; ".join([*change["some"], *([f"and {more:,} more"] if more and change["some"] else [])])


Difference = tuple[str, int, list[str]]


def _settings(build: Build) -> dict[str, Any]:
    inputs = build.inputs
    given = {"corpus": inputs and inputs.corpus, "word_vectors": inputs and inputs.word_vectors}
    return (
        vars(build.recipe) | given | {"basis": build.basis_id, "document_model": bool(inputs), "dump_date": build.dated}
    )


def _keys_to_compare(before: KnowledgeBase, after: KnowledgeBase, name: str, artefact: Artefact[Any]) -> Array | None:
    """Returns the keys of the `entities` or the `aliases` that may differ, or None if the bases' own tables will do."""
    if not (before.build.caught_up or after.build.caught_up):
        return None
    of_bases = [] if before.build.id == after.build.id else [each.base[artefact].keys for each in (before, after)]
    return distinct(before.wiki.changed_keys(name), after.wiki.changed_keys(name), *of_bases)


def _titled(kb: KnowledgeBase, keys: Array) -> EntityTable:
    """Has just the columns that are compared, since it may be all of a wiki."""
    stack = kb.wiki.stack("entities", kb.base[ENTITIES].columns()).only(
        "title", "title_offsets", "page_id", "popularity"
    )
    return EntityTable.from_columns(EntityTable.empty().columns() | stack.take(keys))


class _Unmatched(NamedTuple):
    """The rows of a table whose keys the other lacks. A page that goes lives on under its title's key."""

    entities: EntityTable
    rows: Array
    title_keys: Array

    def by_title(self, keys: Array) -> Array:
        """Returns some keys, with their titles' in the place of those that are unmatched."""
        places = find_all(self.entities.keys[self.rows], keys)
        return np.where(places >= 0, pick(self.title_keys, places), keys)


def _unmatched(own: EntityTable, other: EntityTable) -> _Unmatched:
    rows = np.flatnonzero(other.rows_of(own.keys) < 0)
    keys = [text_keys(own.titles(part)) for part in chunks_of(rows, _CHUNK)]
    return _Unmatched(own, rows, np.concatenate(keys))


def _entities(gone: _Unmatched, come: _Unmatched) -> Iterator[Difference]:
    """The most popular are the ones shown. An article that has gone is still an entity while others link to it."""
    for verb, own, other in ("added", come, gone), ("removed", gone, come):
        has_page, other_has_page = (each.entities.page_ids[each.rows] > 0 for each in (own, other))
        for name, rows in {
            f"articles {verb}": own.rows[has_page & ~np.isin(own.title_keys, other.title_keys[other_has_page])],
            f"entities {verb}": own.rows[~np.isin(own.title_keys, other.title_keys)],
        }.items():
            best = rows[np.argsort(-own.entities.popularity[rows], kind="stable")[:SHOWN]]
            yield name, len(rows), own.entities.titles(best)
    old, new = gone.entities, come.entities
    sources, moves = old.rows_of(new.keys), list[str]()
    pages = np.flatnonzero((sources >= 0) & (new.page_ids > 0))
    for rows in chunks_of(pages, _CHUNK):
        pairs = zip(old.titles(sources[rows]), new.titles(rows), strict=True)
        moves += [f"{was} -> {now}" for was, now in pairs if was != now]
    yield "pages moved", len(moves), moves[:SHOWN]


def _edited(old: EntityTable, new: EntityTable, before: KnowledgeBase, after: KnowledgeBase) -> Iterator[Difference]:
    """Two dumps differ in too many to tell."""
    if before.build.id == after.build.id and (before.build.caught_up or after.build.caught_up):
        kept = np.intersect1d(old.keys, new.keys[new.page_ids > 0])
        texts = (
            PageStore(each.build, ChangedCorpus.of(each.build)).states_of(kept)["text_hash"] for each in (before, after)
        )
        edited = new.rows_of(kept[np.not_equal(*texts)])
        yield (
            "articles edited",
            len(edited),
            new.titles(edited[np.argsort(-new.popularity[edited], kind="stable")[:SHOWN]]),
        )


def _mentions(gone: _Unmatched, come: _Unmatched, before: KnowledgeBase, after: KnowledgeBase) -> Iterator[Difference]:
    compared = _keys_to_compare(before, after, "aliases", ALIASES)
    old, new = (each.base[ALIASES] if compared is None else each.wiki_aliases(compared) for each in (before, after))
    sources = old.rows_of(new.keys)
    shared = np.flatnonzero(sources >= 0)
    usual = gone.by_title(old.usual_senses(sources[shared])), come.by_title(new.usual_senses(shared))
    (old_keys, old_prints), (new_keys, new_prints) = _models(before), _models(after)
    for name, keys in {
        "mentions added": new.keys[sources < 0],
        "mentions removed": old.keys[new.rows_of(old.keys) < 0],
        "mentions with another usual sense": new.keys[shared[usual[0] != usual[1]]],
        "models changed": np.union1d(
            new_keys[~np.isin(new_keys ^ new_prints, old_keys ^ old_prints)], np.setdiff1d(old_keys, new_keys)
        ),
    }.items():
        names = most_used_names(after, keys, SHOWN) + most_used_names(before, keys[new.rows_of(keys) < 0], SHOWN)
        yield name, len(keys), names[:SHOWN]


def _models(kb: KnowledgeBase) -> tuple[Array, Array]:
    """Returns the mentions that have a model, and its fingerprint. That of a removed model is 0."""
    shards = [model_shard(shard).read(kb.build) for shard in range(kb.build.model_shards)]
    parts = [(each["key"], each["fingerprint"]) for each in kb.wiki.changed_models]
    parts += [(NO_ROWS, NO_ROWS), *((shard.mentions, shard.fingerprints) for shard in shards)]
    mentions, fingerprints = map(np.concatenate, zip(*parts, strict=True))
    newest = np.unique(mentions, return_index=True)[1]
    return mentions[kept := newest[fingerprints[newest] != 0]], fingerprints[kept]


def _taught(registry: Registry, old: Release, new: Release) -> Iterator[Difference]:
    overrides = [registry.overrides(release) for release in (old, new)]
    before, after = ({mention: each.fingerprint for mention, each in found.items()} for found in overrides)
    keys = [mention for mention in before | after if before.get(mention) != after.get(mention)]
    firsts = (found[key].examples[:1] for key in keys for found in overrides if key in found)
    examples = registry.examples([number for own in islice(firsts, 2 * SHOWN) for number in own])
    chosen, chosen_now = (
        {mention: choice.phrase for mention, (choice, _) in registry.choices(release).items()} for release in (old, new)
    )
    phrases = {each.mention: each.phrase for each in examples} | chosen | chosen_now
    yield "mentions retrained", len(keys), [phrases[key] for key in keys if key in phrases][:SHOWN]
    for name, own, other in ("versions chosen", chosen_now, chosen), ("chosen versions withdrawn", chosen, chosen_now):
        named = [phrase for mention, phrase in own.items() if mention not in other]
        yield name, len(named), named[:SHOWN]
    was, now = ({number for each in found.values() for number in each.examples} for found in overrides)
    for name, ids in ("examples added", now - was), ("examples withdrawn", was - now):
        yield name, len(ids), described_examples(registry.examples(list(islice(sorted(ids), SHOWN))))


def _rules(registry: Registry, old: Release, new: Release) -> Iterator[Difference]:
    was, now = ({rule.id: rule for rule in active_rules(registry, release)} for release in (old, new))
    for name, own, other in ("rules added", now, was), ("rules removed", was, now):
        rules = [rule for number, rule in own.items() if number not in other]
        yield name, len(rules), [f"{rule.id}: {rule}" for rule in rules[:SHOWN]]


def _catalogue(old: Catalogue | None, new: Catalogue | None) -> Iterator[Difference]:
    is_same = old and new and old.fingerprint == new.fingerprint
    changes = compare_rows(*(each.given if each and not is_same else None for each in (old, new)))
    for kind, rows in changes._asdict().items():
        yield f"catalogue rows {kind}", rows.total, list(map(str, rows.first[:SHOWN]))


def described_examples(examples: Sequence[Example]) -> list[str]:
    """Returns each example's id, phrase and answer."""
    return [f"{each.id}: {each.phrase} -> {each.title or '(NIL)'}" for each in examples]
