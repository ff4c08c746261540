"""A rollback returns to an earlier release, undoes the last build alone, or takes one mention back."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mentionary.errors import MentionaryError
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.inventory import expect_files
from mentionary.linking.opening import build_of, open_entities, open_snapshot
from mentionary.mention_models.shards import stored_model, wiki_model
from mentionary.registry.publishing import Draft, Superseded, move_pointer, publish
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Change, Choice, Release
from mentionary.releases.diff import described_examples, withdrawals
from mentionary.spotting.taught_shapes import wiki_spotting
from mentionary.updates.carrying import carry_over
from mentionary.updates.catching_up.replaying import carry_pages
from mentionary.updates.chosen_versions import ChosenVersion, stored_version, version_in, with_todays_keys
from mentionary.updates.examples import ExampleReader
from mentionary.updates.model_versions import holders
from mentionary.updates.preview import Versions
from mentionary.updates.retrain import publish_changes, snapshot_after
from mentionary.updates.teaching import teach


@dataclass(frozen=True)
class RolledBack:
    """What a rollback did or, in a dry run, would do."""

    release: Release | None  # the one that is now current; None if nothing changed, or in a dry run
    is_change: bool
    summary: str
    notes: list[str]  # on the corrections that it withdraws, or cannot honour
    versions: Versions


class BuildToUndo(NamedTuple):
    """What undoing the last build goes back to."""

    earlier: Release  # the last before that build, which need not be a build itself
    note: str  # names the releases that made the two builds


def build_to_undo(registry: Registry, current: Release) -> BuildToUndo | None:
    """Returns what undoing a release's build goes back to, unless nothing came before it."""
    if not ((undone := registry.last_build(current)) and undone.parent):
        return None
    built = registry.last_build(earlier := registry.release(undone.parent))
    back = f"the build of release {built.id}" if built else "no wiki"
    return BuildToUndo(earlier, f"{back} in place of the build of release {undone.id}")


def roll_back(registry: Registry, number: int | None, seen: int | None = None, dry_run: bool = False) -> RolledBack:
    """Makes an earlier release current again: by default, the one that the current one was made from."""
    while True:
        current = registry.expecting(seen)
        if number is None and current.parent is None:
            raise MentionaryError(f"Release {current.id} is the first, so there is nothing to roll back to.")
        with registry.no_cleanup(), suppress(Superseded):
            target = _not_refused(registry.release(current.parent if number is None else number))
            expect_files(build_of(registry, target))
            notes = withdrawals(registry, current, target)
            if notes and target.base != current.base:
                notes.append("`mentionary rollback --build` undoes a build alone, and keeps later corrections.")
            if not dry_run:
                move_pointer(registry, current, target)
            versions = Versions(*(partial(open_snapshot, registry, each) for each in (current, target)))
            return RolledBack(None if dry_run else target, True, f"back from release {current.id}", notes, versions)


def roll_back_build(registry: Registry, seen: int | None = None, dry_run: bool = False) -> RolledBack:
    """Publishes today's corrections on the base that was current before the last build."""
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            current = registry.expecting(seen)
            if not (undoing := build_to_undo(registry, current)):
                raise MentionaryError(f"No build came before that of release {current.id}, so there is none to undo.")
            expect_files(build := build_of(registry, earlier := undoing.earlier))
            build = (pages := carry_pages(registry, current, build, earlier.position)).build
            corrections, note = carry_over(registry, current, build), undoing.note
            changes, rules, catalogue, notes = corrections
            models = earlier.models_trained + earlier.models_reused
            draft = Draft("rollback", current, earlier.base, changes, 0, models, note, rules=rules, catalogue=catalogue)
            release = None if dry_run else publish(registry, pages.into(draft), "rollback")
            after = partial(corrections.on, build, current.adapted)
            versions = Versions(partial(open_snapshot, registry, current), after)
            return RolledBack(release, True, f"{note}, with today's corrections", pages.notes + notes, versions)


def roll_back_mention(
    registry: Registry, phrase: str, number: int | None, seen: int | None = None, dry_run: bool = False
) -> RolledBack:
    """Publishes a release that differs in one mention alone: by default, by undoing its last change."""
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            return _roll_back_mention(registry, registry.expecting(seen), phrase, number, dry_run=dry_run)


def examples_after_undo(registry: Registry, current: Release, mention: int) -> set[int] | None:
    """Returns the ids of the examples that undoing a mention's last update leaves it with, or None if it had none."""
    if not (undo_to := registry.undo_targets(current, mention).get(mention)):
        return None
    kept = registry.overrides(registry.release(undo_to), [mention]).get(mention)
    return set(kept.examples if kept else ())


def use_version(registry: Registry, phrase: str, fingerprint: str, seen: int | None = None) -> RolledBack:
    """Publishes a release in which one mention has a certain version."""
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
    registry: Registry,
    current: Release,
    phrase: str,
    number: int | None,
    with_examples: bool = True,
    dry_run: bool = False,
) -> RolledBack:
    kb = open_entities(registry, current)
    mention = kb.mention_key(phrase)
    undo_to = registry.undo_targets(current, mention).get(mention) if number is None else None
    wanted = undo_to or number or _before_caught_up(registry, kb, mention)
    if not (target := registry.before_last_build(current) if wanted is None else registry.release(wanted)):
        raise MentionaryError(f"{phrase!r} has no earlier version. `mentionary show` lists its versions.")
    _not_refused(target)
    now = registry.overrides(current, [mention]).get(mention)
    then = registry.overrides(target, [mention]).get(mention) if with_examples else None
    next_undo = registry.undo_targets(target, mention).get(mention) if with_examples else current.id
    examples = registry.examples(then.examples if then else [])
    choice = registry.choices(target, [mention]).get(mention) if with_examples else None
    if choice and target.status == "removed":
        choice = registry.choices(current, [mention]).get(mention)
    if target.has_wiki_of(current) and target.catalogue == current.catalogue and target.status != "removed":
        fingerprint, spotting = (then.fingerprint, then.spotting) if then else (None, None)
        change = Change(mention, fingerprint, spotting, examples, None, next_undo, choice[0] if choice else None)
    else:
        if choice:
            chosen = stored_version(kb.build, *choice)
        elif undo_to or target.has_wiki_of(current):  # what is undone is a user's update, not the builds since
            chosen = None
        else:
            chosen = _version_unless_same(KnowledgeBase(build_of(registry, target)), kb, phrase, target, bool(then))
        chosen = chosen and with_todays_keys(kb, chosen, np.ones(len(chosen.aliases.senses), bool))
        change = teach(kb, mention, ExampleReader(kb).place(examples).get(mention, []), next_undo, chosen)
        change = replace(change, version=None) if chosen else change  # it is the version that was chosen, no new one
    if undone := undo_to and _update_after(registry, target, current, mention):
        note = f"{phrase} without the update of release {undone.id}"
    else:
        note = f"{phrase} as in release {target.id}" + ("" if with_examples else ", without examples")
    is_change = not change.leaves_as_is(now)
    release = publish_changes(registry, current, kb, "rollback", [change], note) if is_change and not dry_run else None
    withdrawn = registry.examples(set(now.examples if now else ()) - set(then.examples if then else ()))
    notes = [f"Examples withdrawn: {'; '.join(described_examples(withdrawn))}"] if withdrawn else []
    versions = Versions(partial(open_snapshot, registry, current), partial(snapshot_after, registry, current, [change]))
    return RolledBack(release, is_change, note, notes, versions)


def _update_after(registry: Registry, earlier: Release, current: Release, mention: int) -> Release | None:
    """Returns the release that changed a mention next after an earlier one, on the way to the current one."""
    step = registry.step_after(earlier.id, current)
    return step if step and registry.undo_targets(step, mention).get(mention) == earlier.id else None


def _before_caught_up(registry: Registry, kb: KnowledgeBase, mention: int) -> int | None:
    """Returns the release before the catch-up that trained a mention's model, if one did."""
    in_use = (stored := wiki_model(kb, mention)) and f"{stored.fingerprint:016x}"
    first = next((each.release for each in registry.versions(mention) if each.version.fingerprint == in_use), None)
    return release.parent if first and (release := registry.release(first)).kind == "catch-up" else None


def _version_unless_same(
    old: KnowledgeBase, current: KnowledgeBase, phrase: str, target: Release, is_taught: bool
) -> ChosenVersion | None:
    """Returns the version that an earlier base has of a mention, or None if there is nothing to choose."""
    mention = current.mention_key(phrase)
    if old.build.normaliser.word_rules != current.build.normaliser.word_rules:
        raise MentionaryError(
            f"Release {target.id} reads words differently, so its version of {phrase!r} does not fit. "
            "`mentionary rollback --build` undoes the whole build."
        )
    if not (spotting := wiki_spotting(old, mention)):
        if is_taught:
            return None
        raise MentionaryError(f"Release {target.id} does not know {phrase!r}, so there is no version to go back to.")
    senses = [[each.entity for each in kb.wiki_senses(mention)] for kb in (old, current)]
    if np.array_equal(model := stored_model(old, mention), stored_model(current, mention)) and senses[0] == senses[1]:
        return None
    aliases = old.wiki_aliases(np.array([mention]))
    return version_in(Choice(phrase, spotting), aliases, old.wiki_entities(aliases.senses), model)
