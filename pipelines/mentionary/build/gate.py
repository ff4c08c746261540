"""The gate decides whether a finished build is fit to replace the current release."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import Any, NamedTuple

from mentionary.artefacts.builds import CaughtUp
from mentionary.build.held_out import Answer, document_of, held_out_articles
from mentionary.core.options import Options, methods_of
from mentionary.errors import MentionaryError
from mentionary.evaluation.judge import Judge
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.rows import Example
from mentionary.settings import Settings

HELD_OUT_CHECK = "held-out articles"
# In a tiny wiki, a page or two are a large share, and still no collapse.
_LOSS_THAT_IS_NO_COLLAPSE = 2
# A drop on held-out links must be this many standard errors, since a small wiki has few of them.
_BEYOND_CHANCE = 2
_NO_MENTIONS = "the dump gives no mentions"
_COUNTED = "articles", "mentions", "Wikidata ids"
_SHARE_TO_MEASURE = 0.05  # of the articles, that have been caught up with


class Contender(NamedTuple):
    """A contender is a release, or a build that wants to be one, with the report of its stages."""

    snapshot: Snapshot
    report: dict[str, Any]  # by stage

    @property
    def has_red_links(self) -> bool:
        """Whether link targets with no page are among its entities."""
        return self.snapshot.build.recipe.keeps_missing_targets(self.report["ingest"]["counts"])

    @property
    def counts(self) -> dict[str, int]:
        """Its articles and its mentions, with any pages that it has caught up with."""
        caught_up, counts = self.snapshot.build.caught_up, _counts(self.report)
        return {name: caught_up.counts[name] for name in counts} if caught_up else counts

    @property
    def options(self) -> Options:
        """It links with its best method, and always answers, since thresholds differ by release."""
        return Options(methods_of(self.snapshot.build)[-1])  # always answering: thresholds differ by release


@dataclass
class Verdict:
    """A verdict is stored with the candidate. A check's `current` is None for a first release."""

    against: int | None
    checks: list[dict[str, Any]] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)  # for refusing
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, current: float | None, candidate: float, size: int | None, fault: str | None) -> None:
        """Records a check. Its fault, if it has one, is a reason to refuse."""
        self.checks.append(
            {"name": name, "size": size, "current": current, "candidate": candidate, "passed": not fault}
        )
        if fault:
            self.reasons.append(fault)


def judge(
    settings: Settings,
    candidate: Contender,
    current: Contender | None,
    against: int | None,
    examples: Sequence[Example],
) -> Verdict:
    """Returns the verdict on a candidate, by its counts and its accuracy beside the current release's."""
    verdict, both = Verdict(against), [candidate, current] if current else [candidate]
    counts = [each.counts for each in both]
    if not (current or counts[0]["mentions"]):  # with no release to stay on, there is nothing to promote it over
        raise MentionaryError(f"The gate refused the build: {_NO_MENTIONS}. Give a dump whose articles have links.")
    if current and current.snapshot.build.normaliser.word_rules != candidate.snapshot.build.normaliser.word_rules:
        # Other rules join or part mentions, so only the links behind them can be compared.
        for own, each in zip(counts, both, strict=True):
            del own["mentions"]
            own["links"] = each.report["extend"]["counts"]["original annotations"]
    # Where one has red links and the other has not, only what both could have is compared.
    if on_pages_alone := both[0].has_red_links != both[-1].has_red_links:
        counts = [{name: each[name] for name in each if name == "articles" or not counts[0][name]} for each in counts]
        verdict.notes.append("Red links are entities in just one of the two, so the gate compared their pages alone.")
    qids = [len(each.snapshot.kb.wiki.wikidata_ids()[0]) for each in both]
    if any(qids):
        counts = [own | {"Wikidata ids": count} for own, count in zip(counts, qids, strict=True)]
    _check_counts(verdict, settings.gate_shrink, counts)

    def check(name: str, size: int, right: Sequence[int], noise: float = 0) -> None:
        new, old = right[0] / size, right[1] / size if current else None
        is_drop = old is not None and right[1] - right[0] > max(settings.gate_margin * size, noise)
        fault = f"accuracy on {name} fell from {old:.3f} to {new:.3f}" if is_drop else None
        verdict.add(name, old and round(old, 4), round(new, 4), size, fault)

    # The current release's own articles: a vandalised dump would bring answers that suit it.
    articles = list(held_out_articles(both[-1].snapshot.build, candidate.snapshot.build))
    if on_pages_alone:
        articles = [(text, [each for each in answers if each.page_id]) for text, answers in articles]
        articles = [(text, answers) for text, answers in articles if answers]
    if articles:
        hits = [_hits(each, articles) for each in both]
        disagreements = sum(new != old for new, old in zip(hits[0], hits[-1], strict=True))
        check(HELD_OUT_CHECK, len(hits[0]), list(map(sum, hits)), _BEYOND_CHANCE * sqrt(disagreements))
    if examples:
        check("users' examples", len(examples), [sum(_hits(each, _by_text(examples))) for each in both])
    for path in settings.gate_gold:
        reports = [
            Judge(each.snapshot.kb).score_release(path, each.snapshot, each.options, False).report for each in both
        ]
        if reports[0]["mentions"]:
            check(path.name, reports[0]["mentions"], [report["right"] for report in reports])

    if not current:
        verdict.notes.append("This is the first release, so the gate had nothing to compare it with.")
    elif not any(each["size"] for each in verdict.checks):
        verdict.notes.append(
            "There are no held-out links, examples or gold to measure on, so the gate went by the counts."
        )
    elif not articles:
        verdict.notes.append("There are no held-out links to measure on.")
    return verdict


def judge_by_counts(
    settings: Settings, report: dict[str, Any], earlier: dict[str, Any], against: int, cause: Exception
) -> Verdict:
    """Returns a verdict by the counts alone, so that a damaged release does not block its replacement."""
    verdict = Verdict(against, notes=[f"Release {against} cannot be measured, so the gate went by the counts: {cause}"])
    _check_counts(verdict, settings.gate_shrink, [_counts(report), _counts(earlier)])
    return verdict


def judge_changes(
    settings: Settings, state: CaughtUp, against: int, measure: Callable[[], Verdict]
) -> tuple[Verdict, CaughtUp]:
    """Returns the verdict on some changed pages, and their state to publish.

    Counts are compared with the highest so far, so that no wiki is emptied a little at a time. Measuring accuracy takes
    longer than most catch-ups, so it waits until enough pages have changed.
    """
    verdict, names = Verdict(against), [name for name in _COUNTED if name != "Wikidata ids" or state.peaks[name]]
    _check_counts(
        verdict, settings.gate_shrink, [{name: each[name] for name in names} for each in (state.counts, state.peaks)]
    )
    if is_due := not verdict.reasons and state.unmeasured >= _SHARE_TO_MEASURE * state.counts["articles"]:
        measured = measure()
        verdict.checks += [each for each in measured.checks if each["size"]]
        verdict.reasons += measured.reasons
    # To promote a refused release is to accept its counts.
    peaks = {name: count if verdict.reasons else max(count, state.peaks[name]) for name, count in state.counts.items()}
    return verdict, replace(state, peaks=peaks, unmeasured=0 if is_due else state.unmeasured)


def _counts(report: dict[str, Any]) -> dict[str, int]:
    extended = report["extend"]["counts"]
    mentions = extended["mentions with one sense"] + extended["mentions with several senses"]
    return {"articles": report["ingest"]["counts"]["articles"], "mentions": mentions}


def _check_counts(verdict: Verdict, shrink: float, counts: list[dict[str, int]]) -> None:
    for name, new in counts[0].items():
        old = counts[-1][name]
        is_collapse = old - new > max(shrink * old, _LOSS_THAT_IS_NO_COLLAPSE)
        fault = f"{name} fell from {old:,} to {new:,}" if is_collapse else None
        if name in ("mentions", "links") and not new:
            fault = fault or _NO_MENTIONS
        verdict.add(name, old if len(counts) > 1 else None, new, None, fault)


def _by_text(examples: Sequence[Example]) -> Iterable[tuple[str, list[Answer]]]:
    answers = defaultdict(list)
    for example in examples:
        answers[example.text].append(Answer(example.start, example.end, example.title, example.page_id))
    return answers.items()


def _hits(contender: Contender, texts: Iterable[tuple[str, list[Answer]]]) -> list[bool]:
    """The right answer is followed through moves and redirects, as an example's is."""
    entity, texts = contender.snapshot.kb.entity_key, list(texts)
    found = contender.snapshot.link_each((document_of(*each) for each in texts), contender.options)
    return [
        entity(link.title, link.page_id) == entity(answer.title, answer.page_id)
        for links, (_, answers) in zip(found, texts, strict=True)
        for link, answer in zip(links, answers, strict=True)
    ]
