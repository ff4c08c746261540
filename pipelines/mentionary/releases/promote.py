"""A user can overrule the gate, and keep a release from the cleanup."""

from contextlib import suppress

from mentionary.errors import MentionaryError
from mentionary.linking.opening import build_of
from mentionary.registry.publishing import Draft, Superseded, move_pointer, publish
from mentionary.registry.queries import Registry
from mentionary.registry.retention import set_pinned
from mentionary.registry.rows import Release
from mentionary.updates.carrying import carry_over
from mentionary.updates.catching_up.replaying import carry_pages


def promote(registry: Registry, number: int | None, seen: int | None = None) -> tuple[Release, list[str]]:
    """Makes a refused release current. If corrections have come since, that takes a new one, which has them.

    Returns the release, and notes on the corrections that it cannot honour.
    """
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            current, refused = registry.expecting(seen), _refused(registry, number)
            build = build_of(registry, refused)
            if refused.parent == current.id:
                move_pointer(registry, current, refused)
                return registry.release(refused.id), refused.gate["notes"] if refused.gate else []
            counts, note = (refused.models_trained, refused.models_reused), _note(refused)
            if refused.kind == "catch-up" and refused.base != current.base:
                raise MentionaryError(f"A build has come since release {refused.id} was refused. Catch up again.")
            pages = carry_pages(registry, current, build, refused.position)
            pages = pages._replace(position=refused.position) if refused.kind == "catch-up" else pages
            changes, rules, catalogue, notes = carry_over(registry, current, pages.build)
            gate = refused.gate and refused.gate | {"notes": list(dict.fromkeys([*refused.gate["notes"], *notes]))}
            draft = Draft(
                refused.kind, current, refused.base, changes, *counts, note, gate, rules=rules, catalogue=catalogue
            )
            return publish(registry, pages.into(draft), "promotion"), notes


def promoted_as(registry: Registry, refused: Release) -> Release | None:
    """Returns the later release in which a refused build was published, if there is one."""
    if refused.kind == "catch-up":
        later = registry.releases(kind="catch-up")
        return next((each for each in later if each.note == _note(refused) and each.status == "published"), None)
    return next(
        (each for each in registry.published_builds() if each.base == refused.base and each.id > refused.id), None
    )


def pin(registry: Registry, number: int, pinned: bool) -> None:
    """Pins a release that is still there, or takes its pin away."""
    with registry.no_cleanup():
        build_of(registry, release := registry.release(number))  # it must still be there
        set_pinned(registry, release, pinned)


def _note(refused: Release) -> str:
    return f"release {refused.id}, promoted"


def _awaits_word(release: Release) -> bool:
    """Catch-ups go on while a refused build waits."""
    return release.kind == "build" or release.status == "refused"


def _refused(registry: Registry, number: int | None) -> Release:
    if number is not None:
        if (release := registry.release(number)).status == "published":
            raise MentionaryError(f"The gate did not refuse release {number}. Use `mentionary rollback --to {number}`.")
        return release
    newest = next((release for release in registry.releases() if _awaits_word(release)), None)
    if not newest or newest.status != "refused":
        raise MentionaryError(
            "The gate did not refuse the newest build. Name a refused one from `mentionary releases`."
        )
    return newest
