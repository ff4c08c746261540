"""No answer turns on two words sharing a slot."""

import numpy as np
import pytest

from mentionary.text.codes import WORD
from mentionary.text.term_tables import term_weights, weights_of
from support.catalogues import alone, ids_in


@pytest.mark.parametrize("seed", range(20))
def test_a_table_answers_as_a_dict_does_whatever_collides(seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(0, 300))
    terms = np.unique(random.integers(0, 1000, 2 * size) << 21 | random.integers(0, 3, 2 * size)).astype(np.uint32)
    known = random.permutation(terms)[:size]
    plain = dict(zip(known.tolist(), weights := random.random(len(known), np.float32), strict=True))
    assert weights_of(term_weights(known, weights, 7), terms).tolist() == [plain.get(t, 7) for t in terms.tolist()]


def test_a_name_is_found_though_its_low_bits_are_a_function_words(tmp_path):
    kb = alone(tmp_path / "first").kb()
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bdgkmprtvz"), 9)) + "ox" for _ in range(100_000)]
    own, common = (
        kb.analyzer.vocabulary_of(list(each))[:, WORD] & 0xFFFF for each in (words, kb.build.site.facts.function_words)
    )
    names = [words[place] for place in np.flatnonzero(np.isin(own, common))[:20]]
    home = alone(tmp_path / "second", [{"id": name, "name": name} for name in names])
    assert ids_in(home, " and ".join(names)) == [(name, name) for name in names] != []
