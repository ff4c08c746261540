"""This module retrains some mentions as one release, and carries the active examples over to a new base."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from mentionary.arrays import text_key
from mentionary.errors import MentionaryError
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import build_of
from mentionary.registry.publishing import Draft, Superseded, publish
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Change, Example, Release, ReleaseKind
from mentionary.scoring.mention_models.shards import wiki_model
from mentionary.updates.examples import ExampleLine, ExampleReader, Placed
from mentionary.updates.teaching import teach

_MENTIONS_NAMED = 5


@dataclass(frozen=True)
class Retrained:
    """This says what a retraining did."""

    release: Release | None  # None if nothing changed
    added: int
    forgotten: int  # those that a newer example of the same span replaced count too
    left: int
    new_entities: list[str]
    examples: list[Example]  # those that were given or withdrawn


class Replay(NamedTuple):
    """These are the arguments of `teach` that carry one mention's examples over to a new base."""

    mention: int
    placed: list[Placed]
    undo_to: int | None


def retrain(
    registry: Registry, phrases: Sequence[str], lines: Sequence[ExampleLine], forget: Sequence[int]
) -> Retrained:
    """Adds and withdraws examples, and publishes the mentions that this changes as one release."""
    if not (phrases or lines or forget):
        raise MentionaryError("There is nothing to retrain. Give a mention, --examples FILE or --forget EXAMPLE_ID.")
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            return _retrain(registry, registry.release(), phrases, lines, forget)


def _retrain(
    registry: Registry, current: Release, phrases: Sequence[str], lines: Sequence[ExampleLine], forget: Sequence[int]
) -> Retrained:
    kb = KnowledgeBase(build_of(registry, current))
    reader, named = ExampleReader(kb), {kb.mention_key(phrase): phrase for phrase in phrases}
    given, left = reader.accept(lines, set(named) or None)
    if lines and not given:
        raise MentionaryError(
            f"None of the {left:,} spans in the example file is {' or '.join(map(repr, phrases))}. "
            "Check the offsets, or name no mention to take all spans."
        )
    names = {kb.mention_key(_phrase(each)): _phrase(each) for each in registry.examples(forget)}
    names |= {each.mention: _phrase(each) for each in reversed(given)} | named
    before = registry.overrides(current, names)
    active = registry.examples([number for override in before.values() for number in override.examples])
    if unknown := set(forget) - {example.id for example in active}:
        raise MentionaryError(
            f"Release {current.id} has no active example {min(unknown)}. `mentionary show MENTION` lists the ids."
        )

    examples = {_span(example): example for example in active if example.id not in forget}
    for example in given:
        older = examples.get(_span(example))
        if older is None or reader.entity_of(older) != reader.entity_of(example):
            examples[_span(example)] = example
    placed = reader.place(list(examples.values()))
    for mention, phrase in named.items():
        if mention not in placed and mention not in before and kb.wiki.aliases.row_of(mention) < 0:
            raise MentionaryError(f"The wiki does not know {phrase!r}. Teach it with --examples FILE.")

    changes = [teach(kb, mention, placed.get(mention, []), current.id) for mention in names]
    changes = [change for change in changes if not change.leaves_as_is(before.get(change.mention))]
    added = [example for example in examples.values() if example.id is None]
    note = _listed([names[change.mention] for change in changes])
    release = publish_changes(registry, current, kb, "update", changes, note) if changes else None
    new = {each.title for each in added if each.title and _is_new(kb, reader.entity_of(each), each.title)}
    touched = given + [example for example in active if example.id in forget]
    return Retrained(release, len(added), len(active) + len(added) - len(examples), left, sorted(new), touched)


def publish_changes(
    registry: Registry, current: Release, kb: KnowledgeBase, kind: ReleaseKind, changes: Sequence[Change], note: str
) -> Release:
    """Publishes some mentions' changes on the current release's base, and returns the new release."""
    counts = registry.base(current.base).report["train-mentions"]["counts"]
    replaced = sum(wiki_model(kb.base, change.mention) is not None for change in changes if change.version)
    reused = counts["models trained"] + counts["models reused"] - replaced
    trained = sum(change.version is not None for change in changes)
    return publish(registry, Draft(kind, current, current.base, changes, trained, reused, note))


def examples_to_replay(registry: Registry, release: Release | None, kb: KnowledgeBase) -> list[Replay]:
    """Returns a release's active examples by mention, as another base sees them."""
    if release is None:
        return []
    ids = [number for override in registry.overrides(release).values() for number in override.examples]
    undo_targets = registry.undo_targets(release)
    placed = ExampleReader(kb).place(registry.examples(ids))
    return [Replay(mention, examples, undo_targets.get(mention)) for mention, examples in placed.items()]


def _is_new(kb: KnowledgeBase, entity: int, title: str) -> bool:
    return entity == text_key(title) and kb.wiki.entities.row_of(entity) < 0


def _span(example: Example) -> tuple[str, int, int]:
    return example.text, example.start, example.end


def _phrase(example: Example) -> str:
    return " ".join(example.text[example.start : example.end].split())


def _listed(phrases: list[str]) -> str:
    more = len(phrases) - _MENTIONS_NAMED
    return ", ".join(phrases[:_MENTIONS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
