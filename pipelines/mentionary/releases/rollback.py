"""A rollback takes the whole linker back to an earlier release, or one mention back to what it was in one."""

from contextlib import suppress

import numpy as np

from mentionary.errors import MentionaryError
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import Correction, Override
from mentionary.linking.inventory import expect_files
from mentionary.linking.opening import build_of, open_entities
from mentionary.registry.publishing import Superseded, move_pointer
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Change, Release
from mentionary.scoring.coherence.vectors import WORD_VECTORS
from mentionary.scoring.mention_models.shards import stored_model
from mentionary.updates.examples import ExampleReader
from mentionary.updates.model_versions import holders
from mentionary.updates.retrain import publish_changes
from mentionary.updates.teaching import spotting_of, teach


def roll_back(registry: Registry, number: int | None, seen: int | None = None) -> Release:
    """Makes an earlier release current again: by default, the one that the current one was made from."""
    while True:
        current = registry.expecting(seen)
        if number is None and current.parent is None:
            raise MentionaryError(f"Release {current.id} is the first, so there is nothing to roll back to.")
        with registry.no_cleanup(), suppress(Superseded):
            target = _not_refused(registry.release(current.parent if number is None else number))
            expect_files(build_of(registry, target))
            move_pointer(registry, current, target)
            return target


def roll_back_mention(registry: Registry, phrase: str, number: int | None, seen: int | None = None) -> Release | None:
    """Publishes a release that differs in one mention alone. Returns None if that is as it was already."""
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            return _roll_back_mention(registry, registry.expecting(seen), phrase, number)


def use_version(registry: Registry, phrase: str, fingerprint: str, seen: int | None = None) -> Release | None:
    """Publishes a release in which one mention has a certain version. Returns None if it has that already."""
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            current = registry.expecting(seen)
            mention = open_entities(registry, current).mention_key(phrase)
            if not (holder := holders(registry, current, mention).get(fingerprint)):
                raise MentionaryError(f"No release that is published and kept has that version of {phrase!r}.")
            return _roll_back_mention(registry, current, phrase, holder.release.id, holder.is_override)


def _not_refused(release: Release) -> Release:
    if release.status == "refused":
        raise MentionaryError(f"The gate refused release {release.id}. `mentionary promote {release.id}` overrides it.")
    return release


def _roll_back_mention(
    registry: Registry, current: Release, phrase: str, number: int | None, with_examples: bool = True
) -> Release | None:
    kb = open_entities(registry, current)
    mention = kb.mention_key(phrase)
    undo_to = registry.undo_targets(current, mention).get(mention)
    if (wanted := number if number is not None else undo_to or registry.founding_build(current).parent) is None:
        raise MentionaryError(f"{phrase!r} has no earlier version. `mentionary show` lists its versions.")
    target = _not_refused(registry.release(wanted))
    now = registry.overrides(current, [mention]).get(mention)
    then = registry.overrides(target, [mention]).get(mention) if with_examples else None
    next_undo = registry.undo_targets(target, mention).get(mention) if with_examples else current.id
    examples = registry.examples(then.examples if then else [])

    if target.base == current.base and target.status != "removed":
        change = Change(mention, then and then.fingerprint, then and then.spotting, examples, undo_to=next_undo)
    elif number is None and undo_to is not None:
        # What is undone is a user's update, not the refreshes that have come since.
        change = teach(kb, mention, ExampleReader(kb).place(examples).get(mention, []), next_undo)
    else:
        old = KnowledgeBase(build_of(registry, target), {mention: then} if then else {}, None, target.catalogue)
        if not old.knows(np.array([mention]))[0]:
            raise MentionaryError(
                f"Release {target.id} does not know {phrase!r}, so there is no version to go back to."
            )
        spotting = then.spotting if then else spotting_of(old, mention, [])
        change = Change(
            mention, _self_contained(old, kb, mention).save(kb.build.home), spotting, examples, None, next_undo
        )
    if change.leaves_as_is(now):
        return None
    note = f"{phrase} as in release {target.id}" + ("" if with_examples else ", without examples")
    return publish_changes(registry, current, kb, "rollback", [change], note)


def _self_contained(old: KnowledgeBase, current: KnowledgeBase, mention: int) -> Override:
    """Returns the mention as it was, with all its entities, since the current base may lack some."""
    (aliases, entities), override = old.look_up(np.array([mention])), old.overrides.get(mention)
    own = aliases.take(np.array([aliases.row_of(mention)]))
    correction, taught = (override.correction, override.taught) if override else (Correction(), np.zeros(0, np.int64))
    if WORD_VECTORS.path(old.build) != WORD_VECTORS.path(current.build):
        correction = Correction(correction.model)
    rows = entities.rows_of(np.union1d(own.senses, taught))
    return Override(own, entities.take(rows[rows >= 0]), stored_model(old, mention), correction, taught)
