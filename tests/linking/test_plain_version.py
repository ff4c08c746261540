import random
import re

import pytest

from mentionary.records import Document
from mentionary.spotting.truecasing.restore_case import RestoreCase
from mentionary.steps.options import Options
from mentionary.steps.state import LinkingState
from support.dumps import TOPICS, topical_sentence
from support.plain_linker import PlainLinker


@pytest.mark.parametrize("seed", range(5))
def test_local_gives_the_probabilities_of_the_plain_version(biographies, seed):
    chance, snapshot = random.Random(seed), biographies.snapshot()
    mentions = "Java", "java", "MERCURY", "Jaguar", "Oslo", "volcano"
    text = " ".join(
        topical_sentence(chance, chance.choice(list(TOPICS)), chance.choice(mentions)) for _ in range(3 + 9 * seed)
    )
    spans = tuple(match.span() for match in re.finditer("|".join(mentions), text))

    state = LinkingState(Document(None, text, spans), Options("local")).through(
        step for step in snapshot.steps["local"] if not isinstance(step, RestoreCase)
    )
    found = [
        {state.known.entities.title(row): value for row, value in each.wiki.items()} for each in state.candidate_scores
    ]
    assert all(found)
    assert found == [pytest.approx(each, abs=1e-4) for each in PlainLinker(snapshot.kb).probabilities(text, spans)]
