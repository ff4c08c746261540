"""The releases that changed examples or rules are listed, and each can be undone alone."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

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


class _Step(NamedTuple):
    release: Release
    added: CorrectionIds
    withdrawn: CorrectionIds
    in_force: CorrectionIds  # of those that it added
    can_undo: bool


def list_corrections(registry: Registry, limit: int) -> list[dict[str, Any]]:
    """Returns the newest releases that changed examples or rules, each with the first few that it changed."""
    active, found = active_corrections(registry, current := registry.release()), []
    for release, added, withdrawn, in_force, can_undo in islice(_steps(registry, current, active), limit):
        shown = list(_described(registry, added, in_force)), list(_described(registry, withdrawn, active))
        found.append(
            {
                "release": release.id,
                "created": release.created.isoformat(timespec="seconds"),
                "is_undo": release.kind == "rollback",
                "can_undo": can_undo,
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
            return _undo_corrections(registry, registry.release(), number)


def _undo_corrections(registry: Registry, current: Release, number: int) -> Release | None:
    active = active_corrections(registry, current)
    step = next((each for each in _steps(registry, current, active) if each.release.id <= number), None)
    if not step or step.release.id != number:
        raise MentionaryError(f"Release {number} changed no example or rule, or has been rolled back.")
    if not step.can_undo:
        return None
    back, away = step.withdrawn.without(active), step.in_force
    restored = registry.examples(back.examples), stored_rules(registry, sorted(back.rules))
    amendment = Amendment(*restored, registry.examples(away.examples), away.rules)
    draft, _ = amend(registry, current, open_entities(registry, current), amendment, f"undoes release {number}")
    if draft and step.release.kind != "rollback":  # to undo an undoing is to correct again
        draft = replace(draft, kind="rollback")
    return publish(registry, draft) if draft else None


def _steps(registry: Registry, current: Release, active: CorrectionIds) -> Iterator[_Step]:
    """Yields the newest first. Several may have added one example, and it counts for the last that was not undone."""
    unclaimed, taken_away, brought_back = active, _Undone(), _Undone()
    for release in map(registry.release, correcting_releases(registry, current)):
        added, withdrawn = corrected_by(registry, release)
        if release.kind == "rollback":
            taken_away.add(withdrawn)
            brought_back.add(added)
            in_force, out_of_force = added.among(unclaimed), withdrawn.without(active)
        else:
            in_force = taken_away.settle(added).among(unclaimed)
            out_of_force = brought_back.settle(withdrawn).without(active)
            unclaimed = unclaimed.without(in_force)
        if added.size or withdrawn.size:
            yield _Step(release, added, withdrawn, in_force, bool((in_force if added.size else out_of_force).size))


class _Undone:
    """What undoings have changed, until the older releases that they undid are met."""

    def __init__(self) -> None:
        self._counts = Counter[int](), Counter[int]()

    def add(self, ids: CorrectionIds) -> None:
        for counts, own in zip(self._counts, ids, strict=True):
            counts.update(own)

    def settle(self, ids: CorrectionIds) -> CorrectionIds:
        """Returns those of a release's changes that have not been undone."""
        left = ids.without(CorrectionIds(*map(set, self._counts)))
        for counts, own in zip(self._counts, ids, strict=True):
            counts -= Counter(own)
        return left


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
