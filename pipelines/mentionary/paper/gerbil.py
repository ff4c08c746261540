"""The first paper's ways to answer NIL: each mention's pruner, and its list of common verbs."""

from functools import cache

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.candidates.look_up_forms import Spans
from mentionary.candidates.shortlists import Passage, model_chances
from mentionary.linking.snapshot import Known, Snapshot
from mentionary.paper import pruner
from mentionary.scoring.mention_models import linear_model
from mentionary.steps.candidate_scores import Belief
from mentionary.text import phrases as p
from mentionary.text.analyzer import analyzer_for
from mentionary.text.snowball import LANGUAGES

_COMMON_VERBS = """
accept add agree allow am appear are ask be became become been began begin believe bring brought build buy call came
can carry change choose come consider continue could create decide describe did do does done expect explain fall feel
felt find follow found gave get give given go gone got grow had happen has have hear held help hold include is keep kept
knew know known learn leave let like live look lose made make mean meet might move must need offer pay provide put
ran reach read receive remain remember require run said saw say see seem seen sell send serve set shall should show sit
speak spend stand start stay stop suggest take taken talk tell think thought told took try turn understand use wait
walk want was watch went were will win would write wrote
"""


def add_pruned(snapshot: Snapshot, known: Known, passage: Passage, beliefs: list[Belief]) -> None:
    chances, (offsets, _, keys, entities) = model_chances(snapshot, known, passage), passage.shortlist
    for mention, uses in passage.by_mention():
        model, table = pruner.split_off(snapshot.stored_model(mention))
        if len(table):
            numbers = {key: number for number, key in enumerate(linear_model.senses_of(model).tolist())}
            for use in uses.tolist():
                rows = offsets[use] + np.flatnonzero(chances[offsets[use] : offsets[use + 1]] >= 0)
                senses = np.array([numbers[key] for key in keys[rows].tolist()], np.int64)
                beliefs[use].pruned = entities[rows[~pruner.keeps(table, senses, chances[rows])]].tolist()


def drop_common_verbs(snapshot: Snapshot, spans: Spans, beliefs: list[Belief]) -> None:
    """In English, unless a capital in mid-sentence makes the word a name. What was taught stays."""
    if LANGUAGES.get(snapshot.build.site.language) == "english":
        is_verb = (find_all(_verb_keys(), spans.phrases.mentions) >= 0) & np.isin(
            spans.phrases.shapes, (p.LOWER, p.OPENING)
        )
        for span in np.flatnonzero(is_verb).tolist():
            beliefs[span].wiki = {}


@cache
def _verb_keys() -> Array:
    return np.unique([p.mention_key(analyzer_for("en").normal_form(verb)) for verb in _COMMON_VERBS.split()])
