"""A user's rules are checked, and each change of them is published as one release."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.documents import naming
from mentionary.io.example_files import expect_storable
from mentionary.io.rule_files import rule_row
from mentionary.kb.entity_names import EntityNamer
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import open_entities, open_snapshot
from mentionary.records import Reference, Rule
from mentionary.registry.publishing import Draft, Superseded, publish
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Release, RuleSet
from mentionary.registry.rule_sets import active_rules, next_rule_id
from mentionary.text.phrases import MAX_MENTION_WORDS
from mentionary.updates.correcting.letter_case import case_matters, is_ordinary_in_lower_case
from mentionary.updates.examples import printable
from mentionary.updates.preview import Versions
from mentionary.updates.rule_compiler import compile_rules, merge_cycle

# Whether each kind has a phrase, an entity, and an entity to merge into.
_PARTS = {
    "always": (True, True, False),
    "never": (True, False, False),
    "block": (False, True, False),
    "merge": (False, True, True),
}
_USAGE = {
    "always": "a phrase and an entity",
    "never": "a phrase alone",
    "block": "an entity alone",
    "merge": "an entity, and another to merge it into",
}
_RULES_NAMED = 3


@dataclass(frozen=True)
class RulesChanged:
    """What a change of rules did, or in a dry run would do."""

    release: Release | None  # None if nothing changed, or in a dry run
    added: list[Rule]
    removed: list[Rule]  # those that a newer rule replaced count too
    notes: list[str]
    versions: Versions

    @property
    def is_change(self) -> bool:
        """Tells whether the rules are other than before."""
        return bool(self.added or self.removed)


class RulePlan(NamedTuple):
    """The rules that a release is to have, compiled, and how they differ from its parent's."""

    rule_set: RuleSet | None
    added: list[Rule]
    removed: list[Rule]
    first_new: int

    @property
    def fingerprint(self) -> str | None:
        """That of their file, if there are any."""
        return self.rule_set.fingerprint if self.rule_set else None

    def into(self, draft: Draft) -> Draft:
        """Returns a draft with these rules."""
        return replace(draft, rules=self.rule_set, first_new_rule=self.first_new)


def change_rules(
    registry: Registry, add: Sequence[Rule] = (), remove: Collection[int] = (), dry_run: bool = False
) -> RulesChanged:
    """Adds some rules and withdraws others. One bad rule refuses them all."""
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            return _change_rules(registry, registry.release(), add, remove, dry_run)


def plan_rules(
    registry: Registry, current: Release, kb: KnowledgeBase, add: Sequence[Rule], remove: Collection[int]
) -> RulePlan | None:
    """Returns what some checked rules make of a release's, or None if that is no change.

    One that has its id already is restored, unless a newer one has its subject.
    """
    if not (add or remove):
        return None
    before, first_new = active_rules(registry, current), next_rule_id(registry)
    if unknown := set(remove) - {rule.id for rule in before}:
        raise MentionaryError(f"Release {current.id} has no rule {min(unknown)}. `mentionary rule list` lists the ids.")
    book = _RuleBook(kb, (rule for rule in before if rule.id not in remove), first_new)
    for rule in add:
        with _naming_source(rule):
            (book.restore if rule.id else book.add)(rule)
    rules = book.rules()
    added, removed = (_lacking(*pair) for pair in ((before, rules), (rules, before)))
    return RulePlan(compile_rules(kb, rules), added, removed, first_new) if added or removed else None


def with_inherited(
    kb: KnowledgeBase, active: Sequence[Rule], earlier: Sequence[Rule], offered: Sequence[Rule], next_id: int
) -> list[Rule]:
    """Returns a home's rules once those of an `earlier` export have given way to those of another.

    The user's own outrank them, and one that the user has removed stays away.
    """
    withdrawn, known = set(earlier) - set(offered), set(earlier)
    book = _RuleBook(kb, (rule for rule in active if replace(rule, id=0) not in withdrawn), next_id)
    for rule in offered:
        if rule not in known and not book.has_subject_of(rule):
            with suppress(MentionaryError):  # it would close a cycle with the user's merges
                book.add(rule)
    return book.rules()


def lost_entities(kb: KnowledgeBase, rules: Iterable[Rule], made_titles: Collection[str]) -> dict[int, str]:
    """Returns, by a rule's id, an entity of it that the release no longer has. The rule goes on under that title."""
    return {
        rule.id: each.title
        for rule in rules
        for each in rule.entities
        if each.title
        and (each.page_id or each.catalogue_id or each.title not in made_titles)
        and not kb.has_entity(kb.entity_key(*each))
    }


def list_rules(registry: Registry) -> list[dict[str, Any]]:
    """Returns the document of `rule list --format json`."""
    rules = active_rules(registry, current := registry.release())
    lost = lost_entities(open_entities(registry, current), rules, registry.example_titles())
    return [rule_row(rule) | {"gone": lost.get(rule.id)} for rule in rules]


def _change_rules(
    registry: Registry, current: Release, add: Sequence[Rule], remove: Collection[int], dry_run: bool
) -> RulesChanged:
    kb, checked = open_entities(registry, current), []
    namer = EntityNamer(kb, registry.example_titles())
    for rule in add:
        with _naming_source(rule):
            checked.append(_checked(kb, namer, rule))
    opening = partial(open_snapshot, registry)
    if not (plan := plan_rules(registry, current, kb, checked, remove)):
        return RulesChanged(None, [], [], list(namer.notes), Versions(*[partial(opening, current)] * 2))
    models, note = current.models_trained + current.models_reused, _note(plan.added, plan.removed)
    draft = plan.into(Draft("rules", current, current.base, (), 0, models, note))
    release = None if dry_run else publish(registry, draft)
    versions = Versions(partial(opening, current), partial(opening, replace(current, rules=plan.fingerprint)))
    notes = [*namer.notes, *islice(_case_notes(kb, plan.added, add), _RULES_NAMED)]
    return RulesChanged(release, plan.added, plan.removed, notes, versions)


def _naming_source(rule: Rule) -> AbstractContextManager[None]:
    return naming(rule.source) if rule.source else nullcontext()


def _lacking(rules: Iterable[Rule], others: Iterable[Rule]) -> list[Rule]:
    ids = {rule.id for rule in rules}
    return [rule for rule in others if rule.id not in ids]


def _case_notes(kb: KnowledgeBase, added: Iterable[Rule], given: Iterable[Rule]) -> Iterator[str]:
    in_any_case = {rule.phrase.strip() for rule in given if rule.phrase and not rule.exact_case}
    for rule in added:
        if not (phrase := rule.phrase) or phrase == (lower := phrase.lower()):
            continue
        if rule.exact_case and phrase in in_any_case:
            yield f"The rule for {phrase!r} has exact case, as {lower!r} is an everyday word. One for that takes both."
        elif not rule.exact_case and case_matters(kb, phrase, if_unseen=False):
            yield f"The rule for {phrase!r} also takes {lower!r}. With exact case, it would not."


def _checked(kb: KnowledgeBase, namer: EntityNamer, rule: Rule) -> Rule:
    """Returns a rule with its entities' own titles and pages, and with exact case where any other would be wrong."""
    if rule.kind not in _PARTS:
        raise MentionaryError(f"There is no kind of rule {rule.kind!r:.40}. Use {', '.join(_PARTS)}.")
    parts = rule.phrase, rule.catalogue_id or rule.title, rule.into_catalogue_id or rule.into_title
    if tuple(map(bool, parts)) != _PARTS[rule.kind] or (rule.exact_case and not rule.phrase):
        raise MentionaryError(f"`{rule.kind}` takes {_USAGE[rule.kind]}.")
    expect_storable("".join(filter(None, parts)))
    phrase = rule.phrase and " ".join(rule.phrase.split())
    if phrase is not None and not 0 < len(kb.analyzer.mention_text(phrase).split()) <= MAX_MENTION_WORDS:
        raise MentionaryError(f"{phrase!r:.80} is no phrase of 1 to {MAX_MENTION_WORDS} words.")
    own, into = (namer.known(each) if each else Reference() for each in parts[1:])
    found = own.page_id, into.page_id, printable(rule.source), 0, own.catalogue_id, into.catalogue_id
    exact_case = rule.exact_case or bool(phrase and is_ordinary_in_lower_case(kb, phrase))
    return Rule(rule.kind, phrase, own.title, into.title, exact_case, *found)


class _RuleBook:
    """The rules that are active together. A new one replaces an older one about the same phrase or entity."""

    def __init__(self, kb: KnowledgeBase, rules: Iterable[Rule], next_id: int) -> None:
        self._kb, self._next_id = kb, next_id
        self._rules = {self._subject(rule): rule for rule in rules}
        self._merges = dict[int, int]()
        for rule in self._rules.values():
            if rule.kind == "merge" and self._closes_a_cycle(rule):  # a refresh has made two entities one
                del self._merges[self._entities(rule)[0]]

    def rules(self) -> list[Rule]:
        return sorted(self._rules.values(), key=attrgetter("id"))

    def has_subject_of(self, rule: Rule) -> bool:
        return self._subject(rule) in self._rules

    def add(self, rule: Rule) -> None:
        older = self._rules.get(subject := self._subject(rule))
        if older and (older.kind, self._entities(older)) == (rule.kind, self._entities(rule)):
            return
        if rule.kind == "merge" and self._closes_a_cycle(rule):
            del self._merges[self._entities(rule)[0]]
            raise MentionaryError(f"{rule} would close a cycle of merges. Remove the rule that leads back.")
        self._rules[subject], self._next_id = replace(rule, id=self._next_id), self._next_id + 1

    def restore(self, rule: Rule) -> None:
        if self.has_subject_of(rule):
            return
        if rule.kind == "merge" and self._closes_a_cycle(rule):
            del self._merges[self._entities(rule)[0]]
        else:
            self._rules[self._subject(rule)] = rule

    def _closes_a_cycle(self, merge: Rule) -> bool:
        source, into = self._entities(merge)
        self._merges[source] = into
        return merge_cycle(self._merges, source)

    def _subject(self, rule: Rule) -> tuple[str, object]:
        if rule.phrase is None:
            return rule.kind, self._entities(rule)[0]
        return (
            ("spelling", rule.phrase) if rule.exact_case else ("mention", self._kb.analyzer.mention_text(rule.phrase))
        )

    def _entities(self, rule: Rule) -> tuple[int, int]:
        own, into = rule.entities
        return self._kb.entity_key(*own), self._kb.entity_key(*into)


def _note(added: list[Rule], removed: list[Rule]) -> str:
    changes = [*map(str, added[:_RULES_NAMED]), *(f"removed {rule}" for rule in removed[:_RULES_NAMED])][:_RULES_NAMED]
    more = len(added) + len(removed) - len(changes)
    return "; ".join(changes) + (f" and {more:,} more" if more else "")
