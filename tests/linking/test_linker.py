import dataclasses
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import mentionary
from mentionary import Document, Linker, MentionaryError
from support.dumps import TOPICS, topical_sentence
from support.home import span_of


@pytest.mark.parametrize(
    ("text", "mention", "title"),
    [
        ("Mercury is the closest planet to the Sun.", "Mercury", "Mercury (planet)"),
        ("The broken thermometer leaked toxic mercury.", "mercury", "Mercury (element)"),
        ("The god Mercury had a temple.", "Mercury", "Mercury (mythology)"),
        ("A bottle of quicksilver.", "quicksilver", "Mercury (element)"),
        ("Farmers grow rice on the island of Java.", "Java", "Java"),
        ("The Java compiler makes bytecode.", "Java", "Java (programming language)"),
    ],
)
def test_the_context_decides(example, text, mention, title):
    assert example.title(text, mention) == title


def test_prior_is_the_most_linked_sense(example):
    (link,) = example.linker().link("Toxic liquid mercury", [(13, 20)], method="prior")
    assert (link.title, round(link.score, 2)) == ("Mercury (planet)", round(5 / 11, 2))


def test_unseen_sentences_of_a_large_wiki(topical):
    chance, linker = random.Random(1), topical.linker()
    for entity in [*TOPICS] * 20:
        text = topical_sentence(chance, entity, mention := entity.split()[0])
        assert linker.link(text, [span_of(text, mention)]).links[0].title == entity


def test_the_explanation_has_the_words_and_the_counts(example):
    (link,) = example.linker().link("The thermometer leaked toxic mercury.", [(29, 36)], explain=True)
    why = link.explanation
    assert (why.source, why.links, why.total_links) == ("model", 3, 11)
    assert {word for word, _ in why.words[:2]} == {"thermometer", "toxic"}


def test_threshold_and_candidates(example):
    (link,) = example.linker().link("Mercury", [(0, 7)], threshold=1, top_k=2)
    assert (link.title, link.page_id, link.url) == (None, None, None)
    assert [candidate.title[:9] for candidate in link.candidates] == ["Mercury ("] * 2
    assert link.candidates[0].score >= link.candidates[1].score


def test_spotting_names_leaves_concepts_out(example):
    linker, text = example.linker(), "A thermometer from Rome."
    assert [link.mention for link in linker.link(text)] == ["thermometer", "Rome"]
    assert [link.mention for link in linker.link(text, spot="names")] == ["Rome"]


@pytest.fixture(scope="module")
def people(new_home):
    pages = {
        f"Filler {number}": f"It is in [[Washington (state)|Washington]]. Page {number} is it." for number in range(80)
    }
    pages |= {
        "Bob Nardelli": "A manager. [[Category:Living people]]",
        "Jane Grey": "A queen. [[Category:1537 births]]",
        "Denzel Washington": "An actor. [[Category:Living people]]",
        "Names": "[[Nardelli (firm)|Nardelli]], [[It (novel)|It]] and the [[World Health Organization]].",
    }
    return new_home(pages).linker()


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("They asked Nardelli", "Nardelli (firm)"),
        ("Bob Nardelli left. They asked Nardelli", "Bob Nardelli"),
        ("Denzel Washington won. They thanked Washington", "Denzel Washington"),
        ("The World Health Organization met. We asked the WHO", "World Health Organization"),
        ("Jane Grey, Washington lost. They thanked Washington", "Washington (state)"),
        ("We left Jane, Washington. We saw Washington", "Washington (state)"),
    ],
)
def test_a_short_form_takes_after_the_longer_name(people, text, title):
    assert people.link(text, [(text.rindex(" ") + 1, len(text))]).links[0].title == title


@pytest.mark.parametrize(
    ("text", "mention", "title"),
    [
        ("Mr Washington won, and we thanked Denzel Washington.", "Mr Washington", "Denzel Washington"),
        ("They asked Bob Q. Nardelli", "Bob Q. Nardelli", "Bob Nardelli"),
        ("They asked the Organization, World Health", "Organization, World Health", "World Health Organization"),
        ("They asked Jane Nardelli", "Jane Nardelli", None),
    ],
)
def test_a_name_that_the_wiki_never_used_is_found_by_its_words(people, text, mention, title):
    assert people.link(text, [span_of(text, mention)], threshold=0).links[0].title == title


def test_a_short_form_never_takes_after_a_name_of_another_document(people):
    names = (
        "Bob Nardelli", "Bob", "Nardelli", "Mr Bob", "Mr Washington", "Denzel Washington", "Washington", "Jane Grey",
        "Jane Washington", "WHO", "W.H.O.", "World Health Organization", "World Health", "Health", "DW",
    )  # fmt: skip
    chance, name = random.Random(0), re.compile("|".join(map(re.escape, sorted(names, reverse=True))))
    texts = ["then " + " met ".join(chance.sample(names, chance.randint(2, 5))) for _ in range(300)]
    documents = [{"text": text, "spans": [match.span() for match in name.finditer(text)]} for text in texts]
    options = {"method": "local", "top_k": 5, "explain": True}
    results = list(people.link_many(documents, **options))
    assert sum(link.explanation.source == "coreference" for result in results for link in result) > 20
    assert results == list(people.link_many(iter(documents), **options))


def test_an_unknown_person_makes_the_place_unlikely(people):
    alone, after = (
        people.link(text, [(len(text) - 10, len(text))], threshold=0).links[0].score
        for text in ("They thanked Washington", "Jane Washington won. They thanked Washington")
    )
    assert after < 0.2 < 0.8 < alone


def test_a_phrase_that_is_rarely_linked_is_not_spotted(people):
    assert people.link("It is so.").links == ()
    assert people.link("It is so.", [(0, 2)]).links[0].title == "It (novel)"


def test_a_linker_needs_no_registry_once_open_and_its_home_can_move(example, tmp_path):
    shutil.copytree(example.path, tmp_path / "moved")
    linker = Linker.open(tmp_path / "moved")
    (tmp_path / "moved" / "registry.sqlite").unlink()
    assert linker.link("Java and Mars") == example.linker().link("Java and Mars")


def test_link_many_streams_any_kind_of_document(example):
    def documents():
        yield from ("Mars", {"id": 7, "text": "Mars and Venus", "spans": [[9, 14]]}, Document("x", "Sun"))
        raise AssertionError("read too far")

    results = example.linker().link_many(documents())
    firsts = [next(results) for _ in range(3)]
    assert [(each.id, each.links[0].title) for each in firsts] == [(None, "Mars"), (7, "Venus"), ("x", "Sun")]
    with pytest.raises(dataclasses.FrozenInstanceError):
        firsts[0].links[0].title = "Other"


def test_threads_may_share_a_linker(example):
    texts = [f"Mercury {word} Java, Python" for word in ("orbit", "toxic", "code", "snake", "island")] * 40
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(example.linker().link, texts)) == list(example.linker().link_many(texts))


@pytest.mark.parametrize("options", [{"method": "magic"}, {"spot": "some"}, {"threshold": 2}, {"top_k": -1}])
def test_a_bad_option_is_named(example, options):
    with pytest.raises(MentionaryError, match=str(*options.values())):
        example.linker().link("Mars", **options)


def test_the_public_names():
    assert [getattr(mentionary, name).__name__ for name in mentionary.__all__] == mentionary.__all__


def test_a_list_is_linked_in_batches_as_each_text_is_alone(biographies):
    linker, sentence = biographies.linker(), "The band Java played for Jane Washington in Oslo, near a volcano. "
    texts = [sentence * count for count in (1, 0, 400, 2, 900, 3)] + ["mercury", "JAGUAR SPOTTED NEAR OSLO"] * 90
    for method in linker.methods:
        assert list(linker.link_many(texts, method=method, top_k=2)) == [
            linker.link(text, method=method, top_k=2) for text in texts
        ]


def test_results_come_up_to_a_bad_document_and_an_iterator_is_not_read_ahead(example):
    results = example.linker().link_many(["Mars", "Venus", {"text": 3}, "Earth"])
    assert [next(results).links[0].mention for _ in range(2)] == ["Mars", "Venus"]
    with pytest.raises(MentionaryError, match="is a string"):
        next(results)
    texts = iter(["Mars", "Venus"])
    next(example.linker().link_many(texts))
    assert list(texts) == ["Venus"]
