"""A run's report has the figures of the first paper's Table 1, and counts all that was dropped."""

from collections import Counter
from typing import Any

from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.build.corpus_faults import corpus_fault
from mentionary.build.plan import Plan
from mentionary.build.runner import stage_reports
from mentionary.build.stages.train_global import is_trainable
from mentionary.entity_types.seeds import has_seeds
from mentionary.extras import has
from mentionary.registry.queries import Registry
from mentionary.registry.rows import Release, Run
from mentionary.settings import Recipe

_GROWTH_THAT_DATES_A_BASIS = 2
_INSTALL = "pip install 'mentionary[network]'"


def summarise(registry: Registry, run: Run, release: Release | None) -> dict[str, Any]:
    """Returns the document of `build --format json`."""
    counts = Counter[str]()
    for stage in stage_reports(run).values():
        counts.update(stage["counts"])
    figures: dict[str, float] = {"main entities (articles)": counts["articles"]}
    figures |= {name: counts[name] for name in ("redirects", "disambiguation pages", "words of prose")}
    figures |= {name: counts[name] for name in ("Wikidata ids", "unchanged pages") if counts[name]}
    build, advice = Plan.from_json(registry.settings.home, run.plan).build, []
    figures |= {"learnt endings": len(build.normaliser.endings)} if build.normaliser.endings else {}
    extent = _extent(build.recipe, counts) if "links to a page" in counts else None
    advice += [extent[1]] if extent else []
    if build.normaliser.lags_behind(build.site.language):
        advice.append("This version knows more about the words of the wiki's language. Build with --rebase.")
    if "train-mentions" in run.report and not has_seeds(build):
        advice.append(
            f"There are no seeds of types for {build.site.language!r}, so links have none. Give --types FILE."
        )
    if "extend" in run.report:
        extended = counts["annotations extended from links"] + counts["annotations extended from titles"]
        figures |= {name: counts[name] for name in _FROM_EXTEND} | {"extended annotations": extended}
        figures["average context length"] = round(
            counts["words of context"] / max(1, counts["original annotations"] + extended)
        )
        basis = HELD_OUT_RULE.read(build)
        if counts["articles"] > _GROWTH_THAT_DATES_A_BASIS * basis.articles:
            advice.append(
                f"The word weights come from a dump of only {basis.articles:,} articles. Build with --rebase."
            )
    figures |= {name: counts[name] for name in _FROM_THE_DOCUMENT_MODEL if name in counts}
    advice += advice_on_training(run.report)
    return {
        "run": run.id,
        "release": release.id if release and release.status != "refused" else None,
        "refused": release.id if release and release.status == "refused" else None,
        "gate": release and release.gate,
        "models_trained": release and release.models_trained,
        "models_reused": release and release.models_reused,
        "dump": extent and extent[0],
        "figures": figures,
        "dropped": {
            name.removeprefix("dropped: "): count for name, count in counts.items() if name.startswith("dropped: ")
        },
        "advice": advice,
        "stages": stage_reports(run),
    }


def _extent(recipe: Recipe, counts: Counter[str]) -> tuple[str, str]:
    """Returns whether the dump was read as `whole` or as a `part` of its wiki, and a sentence that says so."""
    is_part, share = recipe.keeps_missing_targets(counts), counts["links to a page"] / max(1, counts["links"])
    reading = "a part of its wiki, and a link with no page still" if is_part else "a whole wiki, and no red link"
    return "part" if is_part else "whole", (
        f"{share:.0%} of the links lead to a page. The dump was read as {reading} makes an entity. "
        f"MENTIONARY_KEEP_MISSING_TARGETS={str(not is_part).lower()} says otherwise."
    )


_FROM_EXTEND = (
    "held-out articles", "entities", "mentions with one sense", "mentions with several senses", "original annotations",
)  # fmt: skip
_FROM_THE_DOCUMENT_MODEL = "graph edges", "entities in the corpus", "weak labels", "rounds of global training"


def advice_on_training(report: dict[str, Any]) -> list[str]:
    """Returns what a user should know of a build whose stages made a report."""
    if "train-global" not in report:
        return []
    counts = report["weak-labels"]["counts"]
    advice = [fault] if (fault := corpus_fault(counts)) else []
    if report["train-global"]["counts"].get("rounds of global training"):
        return advice
    if is_trainable(counts):
        cause = f"Training the network was skipped, since it needs torch: {_INSTALL}, and build again."
    else:
        cause = "The wiki is too small to train a document model, so this release has no network."
        cause += "" if has("network") else f" A larger one would need torch: {_INSTALL}."
    return [*advice, f"{cause} `full` goes by the mentions' own models and the link graph."]
