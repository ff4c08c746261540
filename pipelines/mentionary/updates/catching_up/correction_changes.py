"""What users have given follows the wiki's changes. Only what those touch is compiled or taught again."""

from itertools import islice

from mentionary.arrays import Array, find
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import open_entities
from mentionary.records import Reference
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Change, OverrideRef, Release, RuleSet
from mentionary.registry.rule_sets import active_rules
from mentionary.updates.carrying import Corrections, teach_each
from mentionary.updates.catalogues.loading import carried_over
from mentionary.updates.catalogues.wiki_matching import is_misplaced
from mentionary.updates.catching_up.applying import Applied
from mentionary.updates.retrain import replays_of
from mentionary.updates.rule_compiler import compile_rules
from mentionary.updates.rules import lost_entities

_NOTES = 10


def corrections_after(registry: Registry, current: Release, applied: Applied) -> Corrections:
    """Returns a release's rules and catalogue as its changed wiki sees them, and the overrides that change."""
    build, has_new_keys = applied.build, applied.has_new_titles or len(applied.entities) > 0
    kb, catalogue, notes = KnowledgeBase(build, catalogue=current.catalogue), current.catalogue, list[str]()
    if has_new_keys and kb.catalogue and is_misplaced(kb, kb.catalogue, applied.entities):
        catalogue, on_rows = carried_over(build, current)
        kb, notes = KnowledgeBase(build, catalogue=catalogue), [f"Catalogue, {note}" for note in on_rows[:_NOTES]]
    mentions, active = set(applied.mentions.tolist()), active_rules(registry, current)
    rules = RuleSet(current.rules, active) if current.rules else None
    if has_new_keys:
        before, made = open_entities(registry, current), registry.example_references()
        mentions.update(registry.choices(current))
        mentions.update(mention for mention, entity in made if _has_changed(before, kb, entity, applied.entities))
        touched = [
            rule for rule in active if any(_has_changed(before, kb, each, applied.entities) for each in rule.entities)
        ]
        rules = compile_rules(kb, active) if touched or catalogue != current.catalogue else rules
        lost = lost_entities(
            kb, [rule for rule in touched if not any(map(kb.has_lost, rule.entities))], registry.example_titles()
        )
        notes += [
            f"Rule {number} names {title!r}, which the wiki no longer has. The rule stays."
            for number, title in islice(lost.items(), _NOTES)
        ]
    wanted = mentions if catalogue == current.catalogue else None
    (replays, on_versions), overrides = replays_of(registry, current, kb, wanted), registry.overrides(current, wanted)
    changes = teach_each(kb, replays)
    # A chosen version that cannot hold leaves no replay.
    changes += [
        Change(mention, undo_to=current.id) for mention in overrides.keys() - {each.mention for each in replays}
    ]
    changes = [each for each in changes if not _is_as_it_was(each, overrides.get(each.mention))]
    return Corrections(changes, rules, catalogue, notes + on_versions)


def _has_changed(before: KnowledgeBase, after: KnowledgeBase, entity: Reference, changed: Array) -> bool:
    key = after.entity_key(*entity)
    return key != before.entity_key(*entity) or find(changed, key) >= 0


def _is_as_it_was(change: Change, override: OverrideRef | None) -> bool:
    return change.leaves_as_is(override) and change.spotting == (override and override.spotting)
