"""A user can choose an earlier version of a mention. It then stands in for the wiki's, in every later build too."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.builds import Build
from mentionary.errors import Damaged
from mentionary.kb.aliases import AliasTable
from mentionary.kb.changed.changed_pages import wiki_of
from mentionary.kb.entities import EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import Override
from mentionary.kb.segments import joined_by_key
from mentionary.mention_models.model_format import senses_of, split_off
from mentionary.registry.rows import Choice

_TITLES_NAMED = 3


class ChosenVersion(NamedTuple):
    """A mention's row of the alias table, the entities of all its senses, and its model, as some base had them."""

    choice: Choice
    aliases: AliasTable
    entities: EntityTable
    model: Array


def version_in(choice: Choice, aliases: AliasTable, entities: EntityTable, model: Array) -> ChosenVersion:
    """Returns a version with just the entities of its own senses."""
    return ChosenVersion(choice, aliases, entities.take(entities.rows_of(np.unique(aliases.senses))), model)


def stored_version(build: Build, choice: Choice, fingerprint: str) -> ChosenVersion:
    """Returns the version that an override holds, without what its examples taught."""
    override = Override.load(build.home, fingerprint)
    return version_in(choice, override.aliases, override.entities, override.model)


def carried(
    kb: KnowledgeBase, before: Build, choice: Choice, fingerprint: str
) -> tuple[ChosenVersion | None, str | None]:
    """Returns a chosen version as another base sees it, or None if it cannot hold there; and a note on any loss."""
    subject = f"The version that was chosen for {choice.phrase!r}"
    ended = f"{subject} gives way to this build's, since"
    if before.normaliser.word_rules != kb.build.normaliser.word_rules:
        return None, f"{ended} this build reads words differently."
    try:
        version = stored_version(before, choice, fingerprint)
    except Damaged:
        return None, f"{ended} its file is missing or damaged."
    senses, is_gone = version.aliases.senses, np.zeros(len(version.aliases.senses), bool)
    with suppress(Damaged):  # a sense that was chosen although its base lacked it is the user's own, and stays
        is_gone = ~kb.are_of_wiki(_keys_now(kb, version)) & wiki_of(Base(before)).has(senses)
    titles = version.entities.titles(version.entities.rows_of(senses[is_gone][:_TITLES_NAMED]))
    lost = f"this dump does not have {', '.join(map(repr, titles))}."
    if is_gone[:1].any():
        return None, f"{ended} {lost}"
    return with_todays_keys(kb, version, ~is_gone), f"{subject} stays, but {lost}" if titles else None


def with_todays_keys(kb: KnowledgeBase, version: ChosenVersion, is_kept: Array) -> ChosenVersion:
    """Returns some of a version's senses, followed to the pages that their titles have gained, or lost."""
    old, new = version.aliases.senses, _keys_now(kb, version)
    is_first = np.isin(np.arange(len(new)), np.unique(new, return_index=True)[1])
    aliases = version.aliases._replace(senses=new).with_senses(is_kept := is_kept & is_first)
    model, renamed = version.model.copy(), dict(zip(old[is_kept].tolist(), new[is_kept].tolist(), strict=True))
    if len(model):
        modelled = senses_of(split_off(model)[0])
        modelled[:] = [renamed.get(key, key) for key in modelled.tolist()]
    return version_in(version.choice, aliases, joined_by_key(kb.wiki_entities(aliases.senses), version.entities), model)


def _keys_now(kb: KnowledgeBase, version: ChosenVersion) -> Array:
    """Returns the key of each sense in a base. One that the base lacks keeps its own."""
    entities, senses = version.entities, version.aliases.senses
    rows = entities.rows_of(senses)
    keys = np.array(list(map(kb.entity_key, entities.titles(rows), entities.page_ids[rows].tolist())), np.int64)
    return np.where(kb.are_of_wiki(keys), keys, senses)
