"""Each change of the current release is announced once, as an event of the Asset `mentionary_release`."""

from datetime import timedelta

from mentionary.errors import Unavailable
from mentionary.registry.moves import mark_announced, unannounced
from mentionary.registry.queries import NoRelease, Registry
from mentionary.settings import load_settings

# A DAG that publishes has this long to announce its release itself.
_HEAD_START = timedelta(seconds=15)


def record_announcement(release: int) -> None:
    """Records that the task in hand announces a release that it has published."""
    registry = Registry.open(load_settings())
    moves = unannounced(registry, timedelta(0))
    mark_announced(registry, [move for move in moves if (move.kind, move.release) == ("publish", release)])


def has_news() -> bool:
    """Tells whether a change is waiting. During an outage none is."""
    try:
        return bool(unannounced(Registry.open(load_settings()), _HEAD_START))
    except (NoRelease, Unavailable):
        return False


def take_news() -> dict[str, int | str] | None:
    """Returns the extra of one event for all the changes that are waiting. It names the release that is current."""
    registry = Registry.open(load_settings())
    if not (moves := unannounced(registry, _HEAD_START)):
        return None
    extra: dict[str, int | str] = {"release": registry.release().id, "change": moves[-1].kind}
    mark_announced(registry, moves)
    return extra
