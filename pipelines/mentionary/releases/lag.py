"""How far is a release behind its wiki?"""

import time
from datetime import UTC, datetime

from mentionary.registry.rows import Release

_UNITS = ("day", 86_400), ("hour", 3600), ("minute", 60)


def seconds_behind(as_of: int) -> float:
    """Returns the time since a release's wiki was as the release has it."""
    return max(0, time.time() - as_of)


def described_lag(release: Release) -> str | None:
    """Returns a sentence that says so, unless the release's dump and changes have no times."""
    if not release.as_of:
        return None
    seconds, moment = int(seconds_behind(release.as_of)), datetime.fromtimestamp(release.as_of, UTC)
    unit, size = next((each for each in _UNITS if seconds >= 2 * each[1]), ("second", 1))
    lag = f"{seconds // size:,} {unit}{'s' * (seconds != 1)}"
    return f"Release {release.id} is {lag} behind the wiki, which it has as of {moment:%Y-%m-%d %H:%M} UTC."
