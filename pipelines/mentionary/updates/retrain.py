"""Some mentions are retrained as one release, and the active examples are carried over to a new base."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from mentionary.arrays import text_key
from mentionary.errors import MentionaryError
from mentionary.io.example_files import ExampleLine
from mentionary.kb.entity_names import EntityNamer
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import build_of, open_entities, open_snapshot
from mentionary.linking.snapshot import Snapshot
from mentionary.mention_models.shards import wiki_model
from mentionary.registry.publishing import Draft, Superseded, publish
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Change, Example, OverrideRef, Release, ReleaseKind
from mentionary.updates.checking import Checked, advice, check_examples
from mentionary.updates.chosen_versions import ChosenVersion, carried, stored_version
from mentionary.updates.examples import ExampleReader, Placed
from mentionary.updates.preview import Versions
from mentionary.updates.teaching import teach
from mentionary.updates.unmarked import unmarked_in

_MENTIONS_NAMED = 5
_NOTES_OF_A_KIND = 20


@dataclass(frozen=True)
class Retrained:
    """What a retraining did, or in a dry run would do."""

    release: Release | None  # None if nothing changed, or in a dry run
    is_change: bool
    added: int
    forgotten: int  # those that a newer example of the same span replaced count too
    left: int
    new_entities: list[str]
    answers: list[Checked]  # of the examples that were given or withdrawn
    notes: list[str]
    versions: Versions


class Replay(NamedTuple):
    """The arguments of `teach` that carry one mention's examples and chosen version over to a base."""

    mention: int
    placed: list[Placed]
    undo_to: int | None
    chosen: ChosenVersion | None


def retrain(
    registry: Registry,
    phrases: Sequence[str],
    lines: Sequence[ExampleLine],
    forget: Sequence[int],
    dry_run: bool = False,
    is_complete: bool = False,
) -> Retrained:
    """Adds and withdraws examples, and publishes the mentions that this changes as one release.

    If the lines are complete, they mark every mention, and what they leave unmarked becomes examples too.
    """
    if is_complete and not lines:
        raise MentionaryError("--complete says that a file marks every mention. Give it as --examples FILE.")
    if not (phrases or lines or forget):
        raise MentionaryError("There is nothing to retrain. Give a mention, --examples FILE or --forget EXAMPLE_ID.")
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            return _retrain(registry, registry.release(), phrases, lines, forget, dry_run, is_complete)


def _retrain(
    registry: Registry,
    current: Release,
    phrases: Sequence[str],
    lines: Sequence[ExampleLine],
    forget: Sequence[int],
    dry_run: bool,
    is_complete: bool,
) -> Retrained:
    kb = open_entities(registry, current)
    reader, named = ExampleReader(kb), {kb.mention_key(phrase): phrase for phrase in phrases}
    namer = EntityNamer(kb, registry.example_titles())
    given, left, refused = reader.accept(lines, set(named) or None, namer)
    if lines and not given:
        raise MentionaryError(
            f"None of the {left:,} spans in the example file is {' or '.join(map(repr, phrases))}. "
            "Check the offsets, or name no mention to take all spans."
        )
    unmarked = _unmarked(registry, current, kb, lines, given, named) if is_complete else []
    names = {mention: own[0].example.phrase for mention, own in reader.place(registry.examples(forget)).items()}
    names |= {kb.mention_key(each.phrase): each.phrase for each in unmarked}
    names |= {each.mention: each.phrase for each in reversed(given)} | named
    before = registry.overrides(current, names)
    active = registry.examples([number for override in before.values() for number in override.examples])
    if unknown := set(forget) - {example.id for example in active}:
        raise MentionaryError(
            f"Release {current.id} has no active example {min(unknown)}. `mentionary show MENTION` lists the ids."
        )

    withdrawn = [example for example in active if example.id in forget]
    placed = newest_answers(
        reader.place([*(example for example in active if example.id not in forget), *unmarked, *given])
    )
    for mention, phrase in named.items():
        if mention not in placed and mention not in before and not kb.knows(np.array([mention]))[0]:
            raise MentionaryError(f"The wiki does not know {phrase!r}. Teach it with --examples FILE.")

    # To retrain a mention with nothing new is to ask for the wiki's own version.
    choices = registry.choices(current, names) if lines or forget else {}
    chosen = {mention: stored_version(kb.build, *each) for mention, each in choices.items()}
    changes = [teach(kb, mention, placed.get(mention, []), current.id, chosen.get(mention)) for mention in names]
    changes = [change for change in changes if not change.leaves_as_is(before.get(change.mention))]
    note = _listed([names[change.mention] for change in changes])
    release = publish_changes(registry, current, kb, "update", changes, note) if changes and not dry_run else None
    kept = [each.example for own in placed.values() for each in own]
    added = [example for example in kept if example.id is None]
    new = sorted({each.title for each in added if each.title and _is_new(kb, reader.entity_of(each), each.title)})
    versions = Versions(
        cache(partial(open_snapshot, registry, current)), cache(partial(snapshot_after, registry, current, changes))
    )
    answers = check_examples(versions, given, withdrawn)
    taught = {each.mention: placed[each.mention] for each in given if each.mention in placed and not is_complete}
    notes = [
        *([f"Unmarked phrases, which teach what is no mention: {len(unmarked):,}."] if is_complete else []),
        *refused,
        *_ignored_fields(lines),
        *_notes(namer, new, answers),
        *islice(advice(versions.after(), taught), _NOTES_OF_A_KIND),
    ]
    return Retrained(
        release, bool(changes), len(added), len(active) + len(added) - len(kept), left, new, answers, notes, versions
    )


def _unmarked(
    registry: Registry,
    current: Release,
    kb: KnowledgeBase,
    lines: Sequence[ExampleLine],
    given: Sequence[Example],
    named: Collection[int],
) -> list[Example]:
    found = unmarked_in(lines, open_snapshot(registry, replace(current, rules=None)), ExampleReader(kb).place(given))
    return [each for each in found if not named or each.mention in named]


def newest_answers(placed: dict[int, list[Placed]]) -> dict[int, list[Placed]]:
    """Keeps one answer for each use in a sentence: the last one given. Repeating an example changes nothing."""
    kept: dict[int, list[Placed]] = {}
    for mention, examples in placed.items():
        uses = [each.use for each in examples]
        answers = {use: each.entity for use, each in zip(uses, examples, strict=True)}
        distinct: dict[tuple[str, int, int], Placed] = {}
        for use, each in zip(uses, examples, strict=True):
            if answers[use] == each.entity:
                distinct.setdefault((each.example.text, each.example.start, each.example.end), each)
        kept[mention] = list(distinct.values())
    return kept


def snapshot_after(registry: Registry, current: Release, changes: Sequence[Change]) -> Snapshot:
    """Returns a release as some changes would leave it."""
    return Snapshot(
        build_of(registry, current),
        with_changes(registry.overrides(current), changes),
        current.adapted,
        current.rules,
        current.catalogue,
    )


def with_changes(overrides: Mapping[int, OverrideRef], changes: Iterable[Change]) -> dict[int, OverrideRef]:
    """Returns the overrides that a release would have after some changes, for linking before they are published."""
    changed = dict(overrides)
    for each in changes:
        changed.pop(each.mention, None)
        if each.fingerprint and each.spotting:
            changed[each.mention] = OverrideRef(each.fingerprint, each.spotting, [])
    return changed


def _notes(namer: EntityNamer, new_titles: Sequence[str], answers: Sequence[Checked]) -> Iterator[str]:
    yield from namer.notes
    for title in new_titles[:_NOTES_OF_A_KIND]:
        yield f"{title!r} is not in the wiki, so it is a new entity.{namer.hint(title)}"
    for each in [each for each in answers if not each.holds][:_NOTES_OF_A_KIND]:
        yield f"An example does not hold, since a rule or a newer example outranks it: {each.context}"


def _ignored_fields(lines: Sequence[ExampleLine]) -> list[str]:
    places = {name: line.place for line in reversed(lines) for name in line.unknown_fields}
    return [
        f"{place}: the field {name!r:.80} is not understood, and was ignored." for name, place in sorted(places.items())
    ][:_NOTES_OF_A_KIND]


def publish_changes(
    registry: Registry, current: Release, kb: KnowledgeBase, kind: ReleaseKind, changes: Sequence[Change], note: str
) -> Release:
    """Publishes some mentions' changes on the current release's base, and returns the new release."""
    return publish(registry, draft_of(registry, current, kb, kind, changes, note))


def draft_of(
    registry: Registry, current: Release, kb: KnowledgeBase, kind: ReleaseKind, changes: Sequence[Change], note: str
) -> Draft:
    """Returns the release that some mentions' changes make of the current one."""
    replaced = sum(wiki_model(kb, change.mention) is not None for change in changes if change.version)
    reused = model_count(registry, current) - replaced
    trained = sum(change.version is not None for change in changes)
    return Draft(kind, current, current.base, changes, trained, reused, note)


def model_count(registry: Registry, release: Release) -> int:
    """Returns the number of the wiki's mentions that have a model."""
    counts = registry.base(release.base).report["train-mentions"]["counts"]
    return (
        release.caught_up["counts"]["models"]
        if release.caught_up
        else counts["models trained"] + counts["models reused"]
    )


def replays_of(
    registry: Registry, release: Release | None, kb: KnowledgeBase, mentions: Collection[int] | None = None
) -> tuple[list[Replay], list[str]]:
    """Returns a release's examples and chosen versions as another base sees them, and notes on what is lost."""
    if release is None:
        return [], []
    ids = [number for override in registry.overrides(release, mentions).values() for number in override.examples]
    undo_targets, before = registry.undo_targets(release), build_of(registry, release)
    placed = ExampleReader(kb).place(registry.examples(ids))
    fates = {mention: carried(kb, before, *each) for mention, each in registry.choices(release, mentions).items()}
    chosen = {mention: version for mention, (version, _) in fates.items() if version}
    replays = [
        Replay(mention, placed.get(mention, []), undo_targets.get(mention), chosen.get(mention))
        for mention in [*placed, *(chosen.keys() - placed.keys())]
    ]
    return replays, [note for _, note in fates.values() if note]


def _is_new(kb: KnowledgeBase, entity: int, title: str) -> bool:
    return entity == text_key(title) and not kb.is_of_wiki(entity)


def _listed(phrases: list[str]) -> str:
    more = len(phrases) - _MENTIONS_NAMED
    return ", ".join(phrases[:_MENTIONS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
