"""The chance of each candidate of each span, by the prior or by the local method."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from mentionary.arrays import Array, find, find_all, owners, pick
from mentionary.candidates.look_up_forms import Readings
from mentionary.candidates.shortlists import Passage, features_of, model_chances
from mentionary.kb.aliases import EXACT
from mentionary.learning import mlp
from mentionary.linking.snapshot import Known, Snapshot
from mentionary.scoring import correction_model
from mentionary.scoring.mention_models import linear_model
from mentionary.tables import items_of

NIL = -1
Chances = dict[int, float]  # by row of the known entities


@dataclass(slots=True)
class Belief:
    wiki: Chances = field(default_factory=dict)
    taught: Chances | None = None  # what the examples claim, NIL included; the wiki's chances share the rest
    antecedent: int | None = None  # the span that this one is short for
    pruned: Collection[int] = ()  # the rows that the mention's pruner would not let through
    supporters: dict[int, tuple[str, ...]] | None = None  # by a candidate's key; only for explanations

    def chances(self) -> Chances:
        if not self.taught:
            return self.wiki
        if self.taught.get(NIL, 0) > 0.5:
            return {}
        rest = 1 - sum(self.taught.values())
        mixed = {row: rest * chance for row, chance in self.wiki.items()}
        return mixed | {row: chance + mixed.get(row, 0) for row, chance in self.taught.items() if row != NIL}


def prior_belief(known: Known, mention: int) -> Belief:
    """Each sense's share of the links, a user's examples counted as links. A title breaks ties."""
    entry = find(known.entries["key"], mention)
    if entry < 0:
        return Belief()
    senses, links, names = (items_of(known.entries, name, entry) for name in ("senses", "senses.links", "senses.names"))
    weights = _smoothed(links, names)
    counts = dict(zip(find_all(known.entities["key"], senses).tolist(), weights.tolist(), strict=True))
    if mention in known.overrides:
        for row in find_all(known.entities["key"], known.overrides[mention].taught).tolist():
            counts[row] = counts.get(row, 0) + 1
    total = sum(counts.values())
    return Belief({row: count / total for row, count in counts.items() if row != NIL})


def priors_of(known: Known, passage: Passage) -> Array:
    """For each candidate of the shortlist, its share of the articles that link the mention."""
    senses, uses = passage.shortlist.senses, owners(passage.shortlist.offsets)
    votes = _smoothed(pick(known.entries["senses.votes"], senses), pick(known.entries["senses.names"], senses))
    return votes / np.bincount(uses, votes)[uses]


def _smoothed(counts: Array, names: Array) -> Array:
    """A sense that nobody links keeps a chance, and a title or redirect breaks a tie."""
    return counts + np.where(names & EXACT, 0.01, 0.001)


def local_chances(snapshot: Snapshot, known: Known, passage: Passage, readings: Readings) -> Array:
    offsets = passage.shortlist.offsets
    if snapshot.build.recipe.preset != "paper":
        return mlp.chances(snapshot.ranker.logits(features_of(snapshot, known, passage, readings)), offsets)
    # The modelled senses share out their prior by the model. The others keep theirs.
    uses, priors, modelled = owners(offsets), priors_of(known, passage), model_chances(snapshot, known, passage)
    chances = np.where(modelled < 0, priors, modelled * np.bincount(uses, priors * (modelled >= 0))[uses])
    # A mention with no model goes to the page that has it as a title or redirect.
    is_exact = (pick(known.entries["senses.names"], passage.shortlist.senses) & EXACT > 0) * 1.0
    exact, has_model = np.bincount(uses, is_exact)[uses], np.bincount(uses, modelled >= 0)[uses] > 0
    falls_back = (exact > 0) & ~has_model & snapshot.build.has_paper_fallbacks
    return np.where(falls_back, is_exact * priors / (np.bincount(uses, is_exact * priors)[uses] + 1e-12), chances)


def taught_beliefs(known: Known, passage: Passage, readings: Readings) -> list[Belief]:
    """A belief for each use, with what the lessons say of it and nothing else yet."""
    beliefs = [Belief() for _ in passage.rows]
    if known.overrides:
        _add_lessons(known, passage, readings, beliefs)
    return beliefs


def add_wiki(passage: Passage, chances: Array, beliefs: list[Belief]) -> None:
    pairs = zip(passage.shortlist.entities.tolist(), chances.tolist(), strict=True)
    for belief, size in zip(beliefs, np.diff(passage.shortlist.offsets).tolist(), strict=True):
        belief.wiki = dict(islice(pairs, size))


def _add_lessons(known: Known, passage: Passage, readings: Readings, beliefs: list[Belief]) -> None:
    cues = None
    for mention, uses in passage.by_mention():
        if mention not in known.overrides or not len(lesson := known.overrides[mention].lesson):
            continue
        cues = cues or correction_model.adapt_cues(passage.contexts, passage.cues)
        senses = linear_model.senses_of(lesson)
        answers = np.flatnonzero(senses != correction_model.DEFERS)
        rows = find_all(known.entities["key"], senses[answers]).tolist()
        # The examples are about the phrase itself, and say less about a longer one that holds it.
        weights = np.where(readings.cuts[passage.rows[uses], :2].any(axis=1), 0.5, 1.0)
        chances = correction_model.apply(lesson, cues, uses)[:, answers] * weights[:, None]
        for use, values in zip(uses.tolist(), chances.tolist(), strict=True):
            beliefs[use].taught = taught = dict.fromkeys(rows, 0.0)
            for row, chance in zip(rows, values, strict=True):
                taught[row] += chance
