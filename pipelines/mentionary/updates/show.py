"""All that the current release and the registry hold on one mention."""

from collections import Counter
from operator import itemgetter
from typing import Any

import numpy as np

from mentionary.errors import MentionaryError
from mentionary.io.rule_files import rule_row
from mentionary.kb.aliases import NAME_KINDS, Sense
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import build_of
from mentionary.records import Rule
from mentionary.registry.history import active_corrections, newest_examples, newest_rules
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Example
from mentionary.registry.rule_sets import active_rules
from mentionary.text.phrases import mention_key
from mentionary.updates.model_versions import describe_versions

_NAME_KINDS = dict(
    zip(NAME_KINDS, ("title", "redirect", "bare title", "short title", "surname", "disambiguation page"), strict=True)
)


def describe_mention(registry: Registry, phrase: str) -> dict[str, Any]:
    """Returns the document of `show --format json`."""
    release = registry.release()
    build = build_of(registry, release)
    mention = KnowledgeBase(build).mention_key(phrase)
    overrides = registry.overrides(release, [mention])
    kb, override = KnowledgeBase(build, overrides, None, release.catalogue), overrides.get(mention)
    senses, versions = describe_senses(kb, mention), describe_versions(registry, release, mention)
    active = registry.examples(override.examples if override else [])
    examples = {example.id or 0: example for example in (*registry.examples_of(mention), *active)}
    rules = _rules_on(kb, active_rules(registry, release), mention)
    if not (senses or versions or examples or rules):
        raise MentionaryError(f"Release {release.id} does not know {phrase!r}. Teach it with `mentionary retrain`.")
    return {
        "mention": phrase,
        "key": kb.analyzer.mention_text(phrase),
        "release": release.id,
        "senses": senses,
        "versions": versions,
        "rules": list(map(rule_row, rules)),
        "examples": [
            describe_example(examples[number]) | {"active": examples[number] in active} for number in sorted(examples)
        ],
    }


def describe_senses(kb: KnowledgeBase, mention: int) -> list[dict[str, Any]]:
    """Returns a mention's senses with their counts: the taught ones first, and then the most used."""
    view, override = kb.look_up(np.array([mention])), kb.overrides.get(mention)
    taught = Counter(override.taught.tolist() if override else [])
    listed = kb.catalogue.further_entities(np.array([mention]), view.aliases.senses).tolist() if kb.catalogue else []
    senses = {key: Sense(key, 0, 0, 0) for key in (*taught, *listed)} | {
        each.entity: each for each in view.aliases.senses_of(mention)
    }
    return [
        {
            "title": entity.title,
            "page_id": entity.page_id,
            "links": sense.links,
            "articles": sense.articles,
            "examples": taught[sense.entity],
            "named_by": [name for bit, name in _NAME_KINDS.items() if sense.name_kinds & bit]
            + (["catalogue"] if sense.entity in listed else []),
            "type": entity.type,
            "catalogue_id": entity.catalogue_id,
            "catalogue": entity.catalogue,
            "url": entity.url,
        }
        for sense, entity in zip(senses.values(), kb.entities(list(senses), view), strict=True)
        if entity
    ]


def _rules_on(kb: KnowledgeBase, rules: list[Rule], mention: int) -> list[Rule]:
    """Returns the rules about a mention itself, and those that block or merge one of its senses."""
    own = [rule for rule in rules if rule.phrase and mention_key(kb.analyzer.mention_text(rule.phrase)) == mention]
    override, senses = kb.overrides.get(mention), kb.look_up(np.array([mention])).aliases.senses_of(mention)
    keys = {*(sense.entity for sense in senses), *(override.taught.tolist() if override else ())}
    keys.update(kb.entity_key(*rule.entities[0]) for rule in own)
    return own + [rule for rule in rules if not rule.phrase and kb.entity_key(*rule.entities[0]) in keys]


def list_examples(registry: Registry) -> list[dict[str, Any]]:
    """Returns the active examples of the current release, the oldest first."""
    return list(map(describe_example, registry.examples(active_corrections(registry, registry.release()).examples)))


def list_history(registry: Registry, limit: int) -> list[dict[str, Any]]:
    """Returns the newest examples and rules, withdrawn ones too, the newest first."""
    examples, rules = active_corrections(registry, registry.release())
    rows = [
        *(
            (at, {"example": describe_example(each), "active": each.id in examples})
            for at, each in newest_examples(registry, limit)
        ),
        *((at, {"rule": rule_row(each), "active": each.id in rules}) for at, each in newest_rules(registry, limit)),
    ]
    newest = sorted(rows, key=itemgetter(0))[::-1][:limit]
    return [row | {"created": at.isoformat(timespec="seconds")} for at, row in newest]


def describe_example(example: Example) -> dict[str, Any]:
    """Returns an example as it is listed."""
    return {
        name: getattr(example, name)
        for name in ("id", "text", "start", "end", "title", "source", "catalogue_id", "is_unmarked")
    }
