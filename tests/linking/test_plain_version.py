import random
import re
from itertools import pairwise

import pytest

from mentionary.core.options import Options
from mentionary.reading.restore_case import CaseRestorer
from mentionary.records import Document
from support.dumps import TOPICS, topical_sentence
from support.plain_linker import PlainLinker


@pytest.mark.parametrize("seed", range(5))
def test_local_gives_the_probabilities_of_the_plain_version(biographies, seed, monkeypatch):
    chance, snapshot = random.Random(seed), biographies.snapshot()
    mentions = "Java", "java", "MERCURY", "Jaguar", "Oslo", "volcano"
    text = " ".join(
        topical_sentence(chance, chance.choice(list(TOPICS)), chance.choice(mentions)) for _ in range(3 + 9 * seed)
    )
    spans = tuple(match.span() for match in re.finditer("|".join(mentions), text))

    monkeypatch.setattr(CaseRestorer, "restored", lambda self, table, analysis: analysis)
    documents = [Document(None, "Oslo has a volcano.", ((0, 4),)), Document(None, text, spans)]
    batch = snapshot.run(documents, Options("local"))
    titles, probabilities = batch.known.entities.titles(batch.candidates.entities), batch.candidates.probabilities
    bounds = pairwise(batch.candidates.offsets[1 : len(spans) + 2])
    found = [dict(zip(titles[first:end], probabilities[first:end], strict=True)) for first, end in bounds]
    assert all(found)
    assert found == [pytest.approx(each, abs=1e-4) for each in PlainLinker(snapshot.kb).probabilities(text, spans)]
