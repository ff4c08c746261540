"""All that the current release and the registry hold on one mention."""

from collections import Counter
from typing import Any

import numpy as np

from mentionary.arrays import find
from mentionary.errors import MentionaryError
from mentionary.kb import aliases as d
from mentionary.linking.linker import build_of
from mentionary.linking.snapshot import Known, Snapshot
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Example, RecordedVersion
from mentionary.scoring.correction_model import NIL
from mentionary.scoring.mention_models.shards import Models
from mentionary.tables import items_of, string_at
from mentionary.updates.examples import key_of

_NAME_KINDS = dict(
    zip(d.NAME_KINDS, ("title", "redirect", "bare title", "short title", "surname", "disambiguation page"), strict=True)
)


def describe_mention(registry: Registry, phrase: str) -> dict[str, Any]:
    """The document of `show --format json`."""
    release = registry.release()
    build = build_of(registry, release)
    mention = key_of(Snapshot(build, {}).analyzer, phrase)
    overrides = registry.overrides(release, [mention])
    snapshot, override = Snapshot(build, overrides), overrides.get(mention)
    senses, versions = senses_of(snapshot.gather(np.array([mention])), mention), registry.versions(mention)
    active = registry.examples(override.examples if override else [])
    examples = {example.id or 0: example for example in (*registry.examples_of(mention), *active)}
    if not (senses or versions or examples):
        raise MentionaryError(f"Release {release.id} does not know {phrase!r}. Teach it with `mentionary retrain`.")
    stored = Models(build).get(mention)
    fingerprint = override.fingerprint if override else stored and f"{stored.fingerprint:016x}"
    return {
        "mention": phrase,
        "key": snapshot.analyzer.mention_text(phrase),
        "release": release.id,
        "senses": senses,
        "versions": [
            _version(registry, number, recorded) | {"current": recorded.version.fingerprint == fingerprint}
            for number, recorded in enumerate(versions, 1)
        ],
        "examples": [
            _example(examples[number]) | {"active": examples[number] in active} for number in sorted(examples)
        ],
    }


def senses_of(known: Known, mention: int) -> list[dict[str, Any]]:
    if (entry := find(known.entries["key"], mention)) < 0:
        return []
    columns = (items_of(known.entries, f"senses{name}", entry).tolist() for name in ("", ".links", ".votes", ".names"))
    counts = {key: rest for key, *rest in zip(*columns, strict=True)}
    taught = Counter(known.overrides[mention].taught.tolist() if mention in known.overrides else [])
    senses = []
    for key in dict.fromkeys([*taught, *counts]):
        if key != NIL:
            (links, articles, names), row = counts.get(key, (0, 0, 0)), find(known.entities["key"], key)
            senses.append(
                {
                    "title": string_at(known.entities, "title", row),
                    "page_id": int(known.entities["page_id"][row]) or None,
                    "links": links,
                    "articles": articles,
                    "examples": taught[key],
                    "named_by": [name for bit, name in _NAME_KINDS.items() if names & bit],
                }
            )
    return senses


def _version(registry: Registry, number: int, recorded: RecordedVersion) -> dict[str, Any]:
    facts = {name: value for name, value in recorded.version._asdict().items() if name not in ("mention", "text")}
    return {
        "version": number,
        "release": recorded.release,
        "created": recorded.created.isoformat(timespec="seconds"),
        **facts,
        "settings": registry.base(recorded.base).build["recipe"],
    }


def _example(example: Example) -> dict[str, Any]:
    return {name: getattr(example, name) for name in ("id", "text", "start", "end", "title", "source")}
