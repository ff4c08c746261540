"""A user can overrule the gate, and keep a release from the cleanup."""

from contextlib import suppress

from mentionary.errors import MentionaryError
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import build_of
from mentionary.registry.publishing import Draft, Superseded, move_pointer, publish
from mentionary.registry.queries import Registry
from mentionary.registry.retention import set_pinned
from mentionary.registry.rows import Release
from mentionary.registry.rule_sets import active_rules
from mentionary.updates.catalogues.loading import carried_over
from mentionary.updates.retrain import examples_to_replay
from mentionary.updates.rule_compiler import compile_rules
from mentionary.updates.teaching import teach


def promote(registry: Registry, number: int | None, seen: int | None = None) -> Release:
    """Makes a refused build current. If examples have come since, that takes a new release, which learns them."""
    while True:
        with registry.no_cleanup(), suppress(Superseded):
            current, refused = registry.expecting(seen), _refused(registry, number)
            build = build_of(registry, refused)
            if refused.parent == current.id:
                move_pointer(registry, current, refused)
                return registry.release(refused.id)
            counts, note = (refused.models_trained, refused.models_reused), f"release {refused.id}, promoted"
            catalogue, _ = carried_over(build, current)
            kb = KnowledgeBase(build, catalogue=catalogue)
            changes = [teach(kb, *each) for each in examples_to_replay(registry, current, kb)]
            rules = compile_rules(kb, active_rules(registry, current))
            draft = Draft(
                "build", current, refused.base, changes, *counts, note, refused.gate, rules=rules, catalogue=catalogue
            )
            return publish(registry, draft, "promotion")


def promoted_as(registry: Registry, refused: Release) -> Release | None:
    """Returns the later release in which a refused build was published, if there is one."""
    return next(
        (each for each in registry.published_builds() if each.base == refused.base and each.id > refused.id), None
    )


def pin(registry: Registry, number: int, pinned: bool) -> None:
    """Pins a release that is still there, or takes its pin away."""
    with registry.no_cleanup():
        build_of(registry, release := registry.release(number))  # it must still be there
        set_pinned(registry, release, pinned)


def _refused(registry: Registry, number: int | None) -> Release:
    if number is not None:
        if (release := registry.release(number)).status == "published":
            raise MentionaryError(f"The gate did not refuse release {number}. Use `mentionary rollback --to {number}`.")
        return release
    newest = next((release for release in registry.releases() if release.kind == "build"), None)
    if not newest or newest.status != "refused":
        raise MentionaryError(
            "The gate did not refuse the newest build. Name a refused one from `mentionary releases`."
        )
    return newest
