"""A user's rules are compiled to the keys of one base."""

from collections.abc import Mapping, Sequence

import numpy as np

from mentionary.arrays import Array, offsets_of, run_offsets, sum_runs
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.rule_table import RuleTable, save_rules, spelling_key
from mentionary.kb.title_tokens import new_entities
from mentionary.records import Rule
from mentionary.registry.rows import RuleSet
from mentionary.tables import string_column
from mentionary.text import phrases as p
from mentionary.text.analyzer import Analyzer
from mentionary.text.codes import PUNCTUATED


def compile_rules(kb: KnowledgeBase, rules: Sequence[Rule]) -> RuleSet | None:
    """Stores the file that linking reads for some rules, which come oldest first. No rules need no file.

    A rule whose catalogue row has gone is in the set, but does nothing.
    """
    if not rules:
        return None
    in_force = {number: rule for number, rule in enumerate(rules) if not any(map(kb.has_lost, rule.entities))}
    keys = [(kb.entity_key(*rule.entities[0]), kb.entity_key(*rule.entities[1])) for rule in rules]
    descriptions = string_column("text", [f"rule {rule.id}: {rule}" for rule in rules])
    columns = *_phrase_columns(kb.analyzer, in_force, keys), *_entity_columns(in_force, keys)
    table = RuleTable._make([*columns, descriptions["text"], descriptions["text_offsets"]])
    titles = {
        key: title
        for number, rule in in_force.items()
        for key, title in zip(keys[number], (rule.title, rule.into_title), strict=True)
        if title
    }
    named = np.array(sorted(titles), np.int64)
    lacking = named[~kb.are_of_wiki(named)]
    absent = new_entities(kb.analyzer, lacking, [titles[key] for key in lacking.tolist()], kb.words.given_names)
    return RuleSet(save_rules(kb.build.home, table, absent), rules)


def merge_cycle(merges: Mapping[int, int], start: int) -> bool:
    """Tells whether following some merges, which have no other cycle, leads from an entity back to itself."""
    key = merges.get(start)
    while key is not None and key != start:
        key = merges.get(key)
    return key == start


def _phrase_columns(
    analyzer: Analyzer, rules: Mapping[int, Rule], keys: Sequence[tuple[int, int]]
) -> tuple[Array, ...]:
    numbers = np.array([number for number, rule in rules.items() if rule.phrase], np.int64)
    texts = [rules[number].phrase or "" for number in numbers]
    analysis, offsets = analyzer.analyze("\n\n".join(texts)), offsets_of([len(text) + 2 for text in texts])
    starts, ends = analysis.covering(offsets[:-1], offsets[1:])
    phrases = p.describe(analysis.tokens, starts, ends)
    spellings = [
        spelling_key(analysis, start, end) if rules[number].exact_case else 0
        for number, start, end in zip(numbers, starts, ends, strict=True)
    ]
    answers = np.array([keys[number][0] for number in numbers], np.int64)
    order = np.lexsort((-numbers, phrases.mentions))
    bounds = run_offsets(phrases.mentions[order])
    firsts = order[bounds[:-1]]
    is_punctuated = sum_runs(phrases.shapes[order] == PUNCTUATED, bounds) > 0
    by_phrase = (
        phrases.mentions[firsts],
        phrases.heads[firsts].astype(np.int64),
        (ends - starts)[firsts].astype(np.uint8),
        is_punctuated,
    )
    return *by_phrase, bounds, numbers[order], np.array(spellings, np.int64)[order], answers[order]


def _entity_columns(rules: Mapping[int, Rule], keys: Sequence[tuple[int, int]]) -> tuple[Array, ...]:
    blocks = {keys[number][0]: number for number, rule in rules.items() if rule.kind == "block"}
    merges, numbers = dict[int, int](), dict[int, int]()
    for number in sorted(rules, reverse=True):  # a refresh can make two rules clash, and then the newer wins
        source, into = keys[number]
        if rules[number].kind == "merge" and source not in merges:
            merges[source], numbers[source] = into, number
            if merge_cycle(merges, source):
                del merges[source]
    rows = []
    for source in sorted(merges.keys() | blocks.keys()):
        key = source
        while key in merges and key not in blocks:
            key = merges[key]
        rows.append((source, blocks[key], NIL_KEY) if key in blocks else (source, numbers[source], key))
    return tuple(np.ascontiguousarray(column) for column in np.array(rows, np.int64).reshape(-1, 3).T)
