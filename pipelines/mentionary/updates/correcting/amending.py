"""Examples and rules are added and withdrawn together, as one release."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Rule
from mentionary.registry.publishing import Draft
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Change, Example, Release
from mentionary.updates.chosen_versions import stored_version
from mentionary.updates.examples import ExampleReader
from mentionary.updates.retrain import draft_of, newest_answers, snapshot_after
from mentionary.updates.rules import plan_rules
from mentionary.updates.teaching import teach


class Amendment(NamedTuple):
    """Examples and rules that have been checked. One that has its id already is restored, and yields to newer ones."""

    examples: Sequence[Example] = ()
    rules: Sequence[Rule] = ()
    withdrawn_examples: Sequence[Example] = ()
    withdrawn_rules: Collection[int] = ()


class Amended(NamedTuple):
    """What an amendment would make of the current release."""

    draft: Draft | None  # None if it changes nothing
    after: Snapshot


def amend(registry: Registry, current: Release, kb: KnowledgeBase, amendment: Amendment, note: str) -> Amended:
    """Stores the files of an amendment, and publishes nothing. `kb` is of `open_entities`."""
    changes = _changes(registry, current, kb, amendment)
    draft = draft_of(registry, current, kb, "update" if changes else "rules", changes, note)
    if plan := plan_rules(registry, current, kb, amendment.rules, amendment.withdrawn_rules):
        draft, current = plan.into(draft), replace(current, rules=plan.fingerprint)
    return Amended(draft if changes or plan else None, snapshot_after(registry, current, changes))


def _changes(registry: Registry, current: Release, kb: KnowledgeBase, amendment: Amendment) -> list[Change]:
    reader, withdrawn = ExampleReader(kb), {each.id for each in amendment.withdrawn_examples}
    mentions = reader.place([*amendment.examples, *amendment.withdrawn_examples]).keys()
    before = registry.overrides(current, mentions)
    active = registry.examples({number for override in before.values() for number in override.examples} - withdrawn)
    restored, new = ([each for each in amendment.examples if (each.id is None) == is_new] for is_new in (False, True))
    placed = newest_answers(reader.place([*restored, *active, *new]))
    chosen = {mention: stored_version(kb.build, *each) for mention, each in registry.choices(current, mentions).items()}
    changes = []
    for mention in mentions:
        by_age = sorted(placed.get(mention, []), key=lambda each: each.example.id or inf)
        changes.append(teach(kb, mention, by_age, current.id, chosen.get(mention)))
    return [change for change in changes if not change.leaves_as_is(before.get(change.mention))]
