"""The releases that changed examples or rules are listed, and each can be undone alone."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from mentionary.errors import MentionaryError
from mentionary.io.rule_files import rule_row
from mentionary.linking.opening import open_entities
from mentionary.registry.history import CorrectionIds, active_corrections, corrected_by, correcting_releases
from mentionary.registry.publishing import Superseded, publish
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Example, Release
from mentionary.registry.rule_sets import stored_rules
from mentionary.updates.correcting.amending import Amendment, amend
from mentionary.updates.show import describe_example

_SHOWN_OF_A_KIND, _CONTEXT = 20, 60


def list_corrections(registry: Registry, limit: int) -> list[dict[str, Any]]:
    """Returns the newest releases that changed examples or rules, each with the first few that it changed."""
    active, found = active_corrections(registry, current := registry.release()), []
    for release in map(registry.release, islice(correcting_releases(registry, current), limit)):
        added, withdrawn = corrected_by(registry, release)
        if added.size or withdrawn.size:
            shown = [list(_described(registry, each, active)) for each in (added, withdrawn)]
            found.append(
                {
                    "release": release.id,
                    "created": release.created.isoformat(timespec="seconds"),
                    "is_undo": release.kind == "rollback",
                    "can_undo": _can_undo(added, withdrawn, active),
                    "added": shown[0],
                    "withdrawn": shown[1],
                    "more": added.size + withdrawn.size - sum(map(len, shown)),
                }
            )
    return found


def undo_corrections(registry: Registry, number: int) -> Release | None:
    """Withdraws what a release added, and restores what it withdrew, unless something newer has taken its place.

    Returns the new release, or None if that changes nothing.
    """
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            if number not in correcting_releases(registry, current := registry.release()):
                raise MentionaryError(f"Release {number} changed no example or rule, or has been rolled back.")
            active, undone = active_corrections(registry, current), registry.release(number)
            added, withdrawn = corrected_by(registry, undone)
            if not _can_undo(added, withdrawn, active):
                return None
            back, away = withdrawn.without(active), added.among(active)
            amendment = Amendment(
                registry.examples(back.examples),
                stored_rules(registry, sorted(back.rules)),
                registry.examples(away.examples),
                away.rules,
            )
            draft, _ = amend(registry, current, open_entities(registry, current), amendment, f"undoes release {number}")
            if draft and undone.kind != "rollback":  # to undo an undoing is to correct again
                draft = replace(draft, kind="rollback")
            return publish(registry, draft) if draft else None


def _can_undo(added: CorrectionIds, withdrawn: CorrectionIds, active: CorrectionIds) -> bool:
    return bool(added.among(active).size if added.size else withdrawn.without(active).size)


def _described(registry: Registry, ids: CorrectionIds, active: CorrectionIds) -> Iterator[dict[str, Any]]:
    examples, rules = (list(islice(sorted(each), _SHOWN_OF_A_KIND)) for each in ids)
    for rule in stored_rules(registry, rules):
        titles = {"title": rule.title, "into_title": rule.into_title}
        yield {"rule": rule_row(rule) | titles, "active": rule.id in active.rules}
    for example in registry.examples(examples):
        yield {"example": describe_example(_cut(example)), "active": example.id in active.examples}


def _cut(example: Example) -> Example:
    first = max(0, example.start - _CONTEXT)
    text = example.text[first : example.end + _CONTEXT]
    return replace(example, text=text, start=example.start - first, end=example.end - first)
