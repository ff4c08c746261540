"""The versions of a mention's model, and which of them can be used again."""

from typing import Any, NamedTuple

from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.opening import build_of
from mentionary.mention_models.shards import stored_model, wiki_model
from mentionary.registry.queries import Registry
from mentionary.registry.rows import BaseRecord, Release
from mentionary.settings import Recipe


class Holder(NamedTuple):
    """A published release that has a version: as its override of the mention, or else in its base."""

    release: Release
    is_override: bool


def holders(registry: Registry, current: Release, mention: int) -> dict[str, Holder]:
    """Returns a holder for each version's fingerprint that has one. One on the current base comes first."""
    found = {}
    firsts = [registry.release(number) for number in sorted({each.release for each in registry.versions(mention)})]
    caught_up = [each for each in (*firsts, current) if each.caught_up and each.status == "published"]
    for release in sorted([*registry.published_builds(), *caught_up], key=lambda each: each.base == current.base):
        if stored := wiki_model(KnowledgeBase(build_of(registry, release)), mention):
            found[f"{stored.fingerprint:016x}"] = Holder(release, False)
    for fingerprint, release in sorted(registry.overriders(mention), key=lambda pair: pair[1].base == current.base):
        found[fingerprint] = Holder(release, True)
    return found


def describe_versions(registry: Registry, current: Release, mention: int) -> list[dict[str, Any]]:
    """Returns a mention's versions, the oldest first."""
    usable, rows, annotations = holders(registry, current, mention), [], dict[str | None, int]()
    versions = registry.versions(mention)
    in_use = _in_use(registry, current, mention, [each.version.fingerprint for each in versions], usable)
    for number, recorded in enumerate(versions, 1):
        version, status = recorded.version, registry.release(recorded.release).status
        facts = {name: value for name, value in version._asdict().items() if name not in ("mention", "text")}
        if version.examples:  # it stands on the wiki's model, and has stored only the size of a sample of that
            facts["annotations"] = annotations.get(recorded.base, annotations.get(None, version.annotations))
        else:
            annotations[recorded.base] = version.annotations
            annotations |= {} if status == "refused" else {None: version.annotations}
        rows.append(
            {
                "version": number,
                "release": recorded.release,
                "created": recorded.created.isoformat(timespec="seconds"),
                **facts,
                "settings": _settings(registry.base(recorded.base)),
                "current": version.fingerprint == in_use,
                "status": "kept" if version.fingerprint in usable else "refused" if status == "refused" else "removed",
            }
        )
    return rows


def _settings(base: BaseRecord) -> dict[str, Any]:
    recipe, counts = Recipe(**base.build["recipe"]), base.report.get("ingest", {}).get("counts")
    return vars(recipe) | {"keep_missing_targets": not counts or recipe.keeps_missing_targets(counts)}


def _in_use(
    registry: Registry, current: Release, mention: int, recorded: list[str], usable: dict[str, Holder]
) -> str | None:
    """A version that was brought back from another base is stored anew, so it is known by its content."""
    if not (override := registry.overrides(current, [mention]).get(mention)):
        stored = wiki_model(KnowledgeBase(build_of(registry, current)), mention)
        return f"{stored.fingerprint:016x}" if stored else None
    if override.fingerprint in recorded:
        return override.fingerprint
    content = _content(registry, Holder(current, True), mention)
    return next(
        (each for each in recorded if each in usable and _content(registry, usable[each], mention) == content), None
    )


def _content(registry: Registry, holder: Holder, mention: int) -> tuple[bytes, list[int]]:
    overrides = registry.overrides(holder.release, [mention]) if holder.is_override else {}
    model = stored_model(KnowledgeBase(build_of(registry, holder.release), overrides), mention)
    return model.tobytes(), overrides[mention].examples if overrides else []
