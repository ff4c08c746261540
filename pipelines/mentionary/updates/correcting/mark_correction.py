"""A user says what some words of a text mean. Whatever examples and rules that takes, it is one release."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from mentionary.errors import MentionaryError
from mentionary.io.example_files import expect_storable
from mentionary.kb.entity_names import EntityNamer
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import open_entities, open_snapshot
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document, Link, Markup, Reference, Rule
from mentionary.registry.publishing import Superseded, publish
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Example, Release
from mentionary.registry.rule_sets import active_rules
from mentionary.updates.correcting.amending import Amendment, amend
from mentionary.updates.correcting.chosen_words import ChosenWords
from mentionary.updates.correcting.letter_case import case_matters
from mentionary.updates.examples import ExampleReader
from mentionary.updates.preview import default_options

_SOURCE = "a correction"


class MarkCorrection(NamedTuple):
    """`text[start:end]` means the entity with this title or id, or with neither, none."""

    text: str
    start: int
    end: int
    title: str | None
    catalogue_id: str | None = None  # with its catalogue's name in front, where several have it
    markup: Markup | None = None
    is_new: bool = False  # the title makes an entity
    always: bool = False  # in every text, and not just in those like this one
    exact_case: bool | None = None  # for `always`; by default, if the phrase's case matters


class CorrectedMark(NamedTuple):
    """What a correction did."""

    release: Release | None  # None if nothing changed
    holds: bool  # the words now have these bounds and this entity
    link: Link  # of the words, with its explanation
    notes: list[str]


def correct_mark(registry: Registry, correction: MarkCorrection) -> CorrectedMark:
    """Publishes a correction in place of the older ones that stand in its way."""
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            return _correct_mark(registry, registry.release(), correction)


def _correct_mark(registry: Registry, current: Release, given: MarkCorrection) -> CorrectedMark:
    kb, before = open_entities(registry, current), open_snapshot(registry, current).kb
    words = ChosenWords(kb, given.text, given.markup, given.start, given.end)
    entity = _entity(registry, kb, before, given)
    expect_storable(words.excerpt + (entity.title or ""))
    mention = words.own.phrases.mentions.item()
    example = Example(words.excerpt, words.start, words.end, *entity[:2], mention, _SOURCE, None, entity.catalogue_id)
    older = _examples_at(registry, kb, before, words)
    differing = [each for each in older if replace(each, id=None, source=_SOURCE, mention=mention) != example]
    attempts, notes = [Amendment([example], (), differing)], list[str]()
    if given.always:
        exact_case = case_matters(kb, words.phrase) if given.exact_case is None else given.exact_case
        rule = Rule("always" if entity.title else "never", words.phrase, entity.title, None, exact_case, entity.page_id)
        rule = replace(rule, source=_SOURCE, catalogue_id=entity.catalogue_id)
        longer, outranked = _rules_in_the_way(active_rules(registry, current), before, words, rule)
        notes += [f"It replaces the rule for “{each.phrase}”." for each in longer]
        attempts = [attempts[0]._replace(rules=[rule], withdrawn_rules=[each.id for each in (*longer, *outranked)])]
        # A rule alone yields to a longer name, and cannot keep an entity that only users have made.
        if not entity.title or kb.has_entity(kb.entity_key(*entity)):
            attempts.insert(0, attempts[0]._replace(examples=(), withdrawn_examples=older))

    note = f"{words.phrase} -> {entity.title or '(NIL)'}" + (", always" if given.always else "")
    for amendment in attempts:
        draft, after = amend(registry, current, kb, amendment, note)
        link = after.link(_document(words, with_span=True), default_options(after)._replace(explain=True))[0]
        is_right = after.kb.key_of(link) == after.kb.merged_key(after.kb.entity_key(*entity))
        if not is_right or (is_marked := not entity.title or _is_marked(after, words)):
            break
    link = replace(link, start=given.start, end=given.end, mention=given.text[given.start : given.end])
    return CorrectedMark(publish(registry, draft) if draft else None, is_right and is_marked, link, notes)


def _entity(registry: Registry, kb: KnowledgeBase, before: KnowledgeBase, given: MarkCorrection) -> Reference:
    if not given.is_new:
        namer = EntityNamer(kb, registry.example_titles())
        if given.catalogue_id:
            return namer.listed(given.catalogue_id).reference
        return namer.known(given.title) if given.title else Reference()
    if given.catalogue_id or not (title := (given.title or "").strip()):
        raise MentionaryError("Give the new entity a title.")
    # An entity that was made and undone has given its title back.
    namer = EntityNamer(kb, {each.title for each in before.named_entities.values()})
    if namer.is_taken(title):
        raise MentionaryError(
            f"The title “{title:.80}” is taken. Search for that entity, or add what tells yours apart, in brackets."
        )
    return namer.named(title).reference


def _examples_at(registry: Registry, kb: KnowledgeBase, before: KnowledgeBase, words: ChosenWords) -> list[Example]:
    """Returns the active examples that share a word with these, in this sentence."""
    uses, taught = words.overlapping_uses(), before.overrides.references
    ids = {number for mention, _ in uses if mention in taught for number in taught[mention].examples}
    placed = ExampleReader(kb).place(registry.examples(ids))
    return [each.example for own in placed.values() for each in own if each.use in uses]


def _rules_in_the_way(
    active: list[Rule], before: KnowledgeBase, words: ChosenWords, new: Rule
) -> tuple[list[Rule], list[Rule]]:
    """Returns the rules for longer phrases here, and any older copy of the new rule that another has outranked.

    That some words alone are no entity says nothing against a longer phrase.
    """
    if not before.rules:
        return [], []
    longer, own = (before.rules.phrase_rules(words.analysis, spans)[0].tolist() for spans in (words.longer, words.own))
    copies = (
        number
        for number, rule in enumerate(active)
        if (rule.kind, rule.exact_case, rule.entities) == (new.kind, new.exact_case, new.entities)
        and (rule.phrase == new.phrase or not new.exact_case)
        and before.mention_key(rule.phrase or "") == words.own.phrases.mentions.item()
    )
    hiding = [active[each] for each in longer if each >= 0 and new.kind == "always"]
    return hiding, [active[each] for each in copies if each not in own]


def _document(words: ChosenWords, with_span: bool) -> Document:
    return Document(None, words.excerpt, ((words.start, words.end),) if with_span else None)


def _is_marked(after: Snapshot, words: ChosenWords) -> bool:
    """The symbols of a name, as in `Yahoo!`, may be in the one and not in the other."""
    links, named = after.link(_document(words, with_span=False), default_options(after)), after.kb.analyzer.mention_text
    overlapping = (link for link in links if link.start < words.end and words.start < link.end)
    return any(named(link.mention) == named(words.excerpt[words.start : words.end]) for link in overlapping)
