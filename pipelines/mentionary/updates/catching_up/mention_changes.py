"""Changed pages alter the rows of the alias table, and the models of the mentions whose evidence has changed."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, distinct, find_all, owners, pair_keys, pick
from mentionary.corpus.page_rows import ANNOTATIONS, PAGE_NAMES
from mentionary.kb.aliases import ALIASES, AliasTable
from mentionary.kb.changed.changed_pages import ChangedPages
from mentionary.kb.compiling.alias_compiler import revise_aliases
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import NO_MODEL
from mentionary.linking.wiki_models import train_models
from mentionary.mention_models.model_format import with_senses
from mentionary.mention_models.shards import StoredModel, shard_table, wiki_model
from mentionary.tables import Table, concatenate, where
from mentionary.updates.catching_up.contributions import Delta, drifted
from mentionary.updates.catching_up.entity_changes import entity_names
from mentionary.updates.catching_up.heirs import Heirs, mentions_of
from mentionary.updates.catching_up.page_store import PageStore

MODEL_DRIFT = "model-drift"


class MentionChanges(NamedTuple):
    """The rows of the mentions that a change touches."""

    old: AliasTable
    new: AliasTable

    @property
    def keys(self) -> Array:
        return distinct(self.old.keys, self.new.keys)


def changed_aliases(
    wiki: ChangedPages, now: ChangedPages, store: PageStore, uses: Delta, names: Sequence[Delta], heirs: Heirs
) -> MentionChanges:
    """Returns the mentions whose annotations or names have changed. `now` and the store are the new ones."""
    mentions, entities = (np.concatenate([each.both(column) for each in names]) for column in ("mention", "entity"))
    before = wiki.aliases_for(np.concatenate([uses.both("mention"), mentions, mentions_of(wiki, heirs.gone)]))
    old, renamed = before._replace(senses=heirs.of(before.senses)), distinct(pair_keys(mentions, entities))
    rows = owners(old.sense_offsets)
    kept = {"mention": old.keys[rows], "entity": old.senses, "head": old.heads[rows], "length": old.lengths[rows]}
    kept = where(
        kept | {"names": old.name_kinds},
        (old.name_kinds > 0) & (find_all(renamed, pair_keys(old.keys[rows], old.senses)) < 0),
    )
    # Several pages may give one name, so a sense that has lost one is named anew from all that are left.
    given = concatenate(
        [entity_names(store.build, now.entities_for(entities), entities), store.rows_of(PAGE_NAMES, distinct(mentions))]
    )
    given = where(given, find_all(renamed, pair_keys(given["mention"], given["entity"])) >= 0)
    return MentionChanges(before, revise_aliases(old, *uses, concatenate([kept, given]), now.popularity_of))


class ModelChanges(NamedTuple):
    """The models that a change has trained or removed."""

    table: Table  # as a shard has them
    versions: Table
    growth: int  # of the number of models
    waiting: Table  # what a source notes of the mentions that are not due yet


def changed_models(
    kb: KnowledgeBase,
    now: ChangedPages,
    store: PageStore,
    uses: Delta,
    mentions: MentionChanges,
    urgent: Array,
    heirs: Heirs,
) -> ModelChanges:
    """Trains the mentions that are due. That is at once where a sense is among the `urgent` entities."""
    (keys, changes), new = uses.articles_by("mention"), mentions.new
    senses, senses_before = (pick(each.used_sense_counts(), each.rows_of(keys)) for each in (new, mentions.old))
    is_open = (senses > 1) | (senses_before > 1)
    if kb.build.adopted:  # it would learn from the few pages at hand, and forget the rest
        is_open &= kb.base[ALIASES].articles_of(kb.base[ALIASES].rows_of(keys)) == 0
    keys, changes, senses = keys[is_open], changes[is_open], senses[is_open]
    is_forced = (senses < 2) | np.isin(keys, uses.both("mention")[find_all(urgent, uses.both("entity")) >= 0])
    is_due, waiting = drifted(store, MODEL_DRIFT, keys, changes, new.articles_of(new.rows_of(keys)), is_forced)
    earlier = {key: stored for key in keys[is_due].tolist() if (stored := wiki_model(kb, key))}
    annotations = store.rows_of(ANNOTATIONS, keys[is_due & (senses > 1)])
    models, versions = train_models(
        kb.base, store.corpus, now.entities_for(annotations["entity"]), annotations, earlier.get
    )
    changed = {key: stored for key, stored in models if stored is not earlier.get(key)}
    changed |= dict.fromkeys(earlier.keys() - dict(models).keys(), StoredModel(0, NO_MODEL))
    for key in mentions.old.keys.tolist() if len(heirs.gone) else ():
        if key not in changed and (stored := wiki_model(kb, key)):
            model = with_senses(stored.model, heirs.of)
            changed |= {} if np.array_equal(model, stored.model) else {key: stored._replace(model=model)}
    return ModelChanges(
        shard_table(sorted(changed.items(), key=itemgetter(0))), versions, len(models) - len(earlier), waiting
    )
