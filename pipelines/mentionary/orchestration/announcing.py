"""Each change of the current release is announced at least once, as an event of the Asset `mentionary_release`.

Airflow records an event only after its task has ended. So no task marks its own change as announced: `release_watch`
does, once it finds the event among Airflow's.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from mentionary.errors import Unavailable
from mentionary.registry.moves import mark_announced, unannounced
from mentionary.registry.queries import NoRelease, Registry
from mentionary.registry.rows import Move
from mentionary.settings import load_settings
from mentionary.upgrade.old_homes import open_upgraded

# A DAG that publishes has this long to announce its release itself.
_HEAD_START = timedelta(seconds=15)


def has_news(events: Any) -> bool:
    """Tells whether a change has no event among a task's inlet events. During an outage none is waiting."""
    try:
        return bool(_waiting(open_upgraded(load_settings()), events))
    except (NoRelease, Unavailable):
        return False


def news(events: Any) -> dict[str, int | str] | None:
    """Returns the extra of one event for all the changes that are waiting. It names the release that is current."""
    registry = open_upgraded(load_settings())
    if not (moves := _waiting(registry, events)):
        return None
    return {"release": registry.release().id, "change": moves[-1].kind, "move": moves[-1].id}


def _waiting(registry: Registry, events: Any) -> list[Move]:
    """Marks the moves whose event Airflow has recorded, and returns the others."""
    if not (moves := unannounced(registry, _HEAD_START)):
        return []
    # An earlier event may have the same numbers from another registry.
    extras = [event.extra for event in events.after(moves[0].created.isoformat())]
    if told := {move for move in moves if any(_tells_of(extra, move) for extra in extras)}:
        mark_announced(registry, told)
    return [move for move in moves if move not in told]


def _tells_of(extra: Mapping[str, Any], move: Move) -> bool:
    if isinstance(last := extra.get("move"), int):
        return move.id <= last
    return (move.kind, move.release) == ("publish", extra.get("release"))
