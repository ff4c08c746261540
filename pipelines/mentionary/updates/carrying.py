"""All that users have given or decided goes along to another base: in a build, a promotion, or the undoing of one."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from mentionary.artefacts.builds import Build
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Adaptation, Change, Release, RuleSet
from mentionary.registry.rule_sets import active_rules
from mentionary.updates.catalogues.loading import carried_over
from mentionary.updates.retrain import Replay, replays_of, with_changes
from mentionary.updates.rule_compiler import compile_rules
from mentionary.updates.rules import lost_entities
from mentionary.updates.teaching import teach

_LOST_NAMED = 10


class Corrections(NamedTuple):
    """A release's examples, chosen versions, rules and catalogue, stored as another base sees them."""

    changes: list[Change]
    rules: RuleSet | None
    catalogue: str | None
    notes: list[str]  # on what that base cannot honour

    def on(self, build: Build, adapted: Adaptation | None = None) -> Snapshot:
        """Returns the release that they make with their base, before it is published."""
        rules = self.rules.fingerprint if self.rules else None
        return Snapshot(build, with_changes({}, self.changes), adapted, rules, self.catalogue)


def teach_each(kb: KnowledgeBase, replays: list[Replay]) -> list[Change]:
    """Teaches some mentions in this process, one after another."""
    return [teach(kb, *each) for each in replays]


def carry_over(
    registry: Registry,
    release: Release | None,
    build: Build,
    teach_all: Callable[[KnowledgeBase, list[Replay]], list[Change]] = teach_each,
) -> Corrections:
    """Returns the corrections of a release, for the base of another build."""
    catalogue, on_rows = carried_over(build, release)
    kb, rules = KnowledgeBase(build, catalogue=catalogue), active_rules(registry, release)
    replays, notes = replays_of(registry, release, kb)
    of_wiki = [rule for rule in rules if not any(map(kb.has_lost, rule.entities))]
    lost = lost_entities(kb, of_wiki, registry.example_titles())
    notes += [
        f"Rule {number} names {title!r}, which this dump does not have. The rule stays."
        for number, title in islice(lost.items(), _LOST_NAMED)
    ]
    if len(lost) > _LOST_NAMED:
        notes.append(f"`mentionary rule list` marks all {len(lost):,} rules whose entity has gone.")
    notes += [f"Catalogue, {note}" for note in on_rows[:_LOST_NAMED]]
    return Corrections(teach_all(kb, replays), compile_rules(kb, rules), catalogue, notes)
