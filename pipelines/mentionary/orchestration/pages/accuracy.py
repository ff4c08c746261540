"""Each verdict of the gate is on links of its own, so only its two sides can be compared with each other."""

from collections.abc import Iterable
from typing import NamedTuple

from mentionary.build.gate import HELD_OUT_CHECK
from mentionary.registry.rows import Release


class HeldOutAccuracy(NamedTuple):
    """What the gate measured of a release, and on the same links of the one that was current, if any was."""

    links: int
    own: float
    against: int | None
    other: float | None
    is_refused: bool

    @property
    def change(self) -> float:
        """The difference between the two figures as they are shown."""
        return 0.0 if self.other is None else round(self.own, 3) - round(self.other, 3)


def accuracy_of(release: Release) -> HeldOutAccuracy | None:
    """Returns what the gate measured of a release, if it had held-out links."""
    gate = release.gate or {"checks": ()}
    if not (check := next((each for each in gate["checks"] if each["name"] == HELD_OUT_CHECK), None)):
        return None
    return HeldOutAccuracy(check["size"], check["candidate"], gate["against"], check["current"], bool(gate["reasons"]))


def comparisons(newest_first: Iterable[Release]) -> list[tuple[int, HeldOutAccuracy]]:
    """Returns each comparison once, the newest first: a promotion repeats the verdict of the release that it copies."""
    firsts = {(each.base, accuracy_of(each)): each.id for each in newest_first}
    found = ((number, accuracy) for (_, accuracy), number in firsts.items() if accuracy and accuracy.other is not None)
    return sorted(found, reverse=True)
