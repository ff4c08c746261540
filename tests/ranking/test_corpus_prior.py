import numpy as np
import pytest

from mentionary.ranking.corpus_prior import CorpusPrior
from support.home import span_of, write_lines

TEXT = "We talked about Georgia."
SENSES = {"Georgia (state)": "Peach State", "Georgia (country)": "Sakartvelo"}


@pytest.fixture(scope="module")
def wiki(new_home):
    links = ["Georgia (state)"] * 6 + ["Georgia (country)"] * 4
    pages = {f"Note {number}": f"They all wrote of [[{title}|Georgia]] then." for number, title in enumerate(links)}
    pages |= {
        f"{name} {n}": f"They all wrote of [[{title}|{name}]] then." for title, name in SENSES.items() for n in "12"
    }
    return new_home(pages | dict.fromkeys(SENSES, "It is in the world."))


def with_corpus(wiki, folder, text, count):
    home, texts = wiki.copy(folder), [{"text": f"{text} {number}."} for number in range(count)]
    return home, home.run("build", "--corpus", write_lines(folder / "news.jsonl", texts)).err


def candidates(home):
    (link,) = home.linker().link(TEXT, [span_of(TEXT, "Georgia")], top_k=5)
    return {each.title: each.score for each in link.candidates}


def test_the_entity_that_the_corpus_names_in_other_words_wins(wiki, tmp_path):
    home, notes = with_corpus(wiki, tmp_path, "They wrote of Sakartvelo in the year", 30)
    assert [each.title(TEXT, "Georgia") for each in (wiki, home)] == list(SENSES)
    assert sum(candidates(home).values()) == pytest.approx(sum(candidates(wiki).values()), abs=0.001)
    assert "not used" not in notes


def test_a_name_is_no_evidence_for_itself(wiki, tmp_path):
    assert candidates(with_corpus(wiki, tmp_path, "They wrote of Georgia in the year", 30)[0]) == candidates(wiki)


@pytest.mark.parametrize(
    ("text", "count", "cause"),
    [
        ("They wrote of Sakartvelo in the year", 5, "too small to learn"),
        ("Gestern abend haben wir uns noch sehr lange über unsere Reise nach Sakartvelo unterhalten", 30, "language"),
    ],
)
def test_a_corpus_that_would_mislead_is_named_and_changes_nothing(wiki, tmp_path, text, count, cause):
    home, notes = with_corpus(wiki, tmp_path, text, count)
    assert notes.count(cause) == 1
    assert candidates(home) == candidates(wiki)
    assert len(set(home.stored("labels/*/labels-*").values())) == 1  # of both releases


def test_a_text_counts_once_by_its_likeliest_other_phrase():
    text, mention, probability = zip((0, 1, 0.9), (0, 1, 0.8), (0, 2, 0.5), (1, 1, 0.7), (2, 3, 0.25), strict=True)
    named = {"text": text, "mention": mention, "entity": [7] * 5, "probability": probability}
    prior = CorpusPrior.of({name: np.array(column) for name, column in named.items()})
    found = CorpusPrior.joined([prior, prior]).texts_by_other_names(np.array([1, 2, 4, 1]), np.array([7, 7, 7, 8]))
    assert found / 2 == pytest.approx([0.5 + 0.25, 0.9 + 0.7 + 0.25, 0.9 + 0.7 + 0.25, 0])
