"""A text's names agree with each other, whatever the wiki or an older example says of each alone."""

import pytest

from support.home import span_of, write_lines


@pytest.fixture(scope="module")
def home(new_home):
    pages = {f"Match {number}": f"[[Mr. Kennedy]] won bout {number}, and so did [[Dr Okafor]]." for number in range(30)}
    pages |= {
        "Mr. Kennedy": "A wrestler. [[Category:Living people]]",
        "Dr Okafor": "A character in a television series.",
        "Charles Kennedy": "A politician. [[Category:Living people]]",
        "Jane Okafor": "A judge. [[Category:Living people]]",
        "Party": "[[Charles Kennedy]] and [[Jane Okafor]] spoke.",
        "Kafka cluster": "It holds the queues. See the [[Deploy guide]].",
        "Deploy guide": "The brokers are described [[Kafka cluster|here]], and on [[Kafka cluster|this page]].",
        "Globe (award)": "A prize for film, acting and directing.",
        "Globe (ship)": "A whaler with sails, masts and a crew.",
        "Prizes": "For acting in the film she won a [[Globe (award)|Globe]].",
        "Whaling": "The crew set the sails of the [[Globe (ship)|Globe]].",
    }
    return new_home(pages)


def titles(home, text, **options):
    return [(link.mention, link.title) for link in home.linker().link(text, **options)]


@pytest.mark.parametrize("method", ["local", "graph", "full"])
@pytest.mark.parametrize(("name", "short"), [("Charles Kennedy", "Mr Kennedy"), ("Jane Okafor", "Dr Okafor")])
def test_an_antecedent_outranks_a_title_of_the_same_spelling(home, method, name, short):
    linker, text = home.linker(), f"The leader {name} launched a manifesto. {short} said taxes would rise."
    full, titled = linker.link(text, method=method).links
    assert (titled.mention, titled.title, titled.score) == (short, name, full.score)
    assert home.title(text, short, method=method) == name != home.title(f"{short} said so.", short, method=method)


def test_a_title_after_an_unknown_person_is_that_person(home):
    result = home.linker().link("We met Charles Okafor there. Dr Okafor was late.", spot="names", entities=True)
    assert [(each.title, each.name, each.count) for each in result.entities] == [(None, "Charles Okafor", 2)]


def test_a_name_is_never_both_linked_and_nil_in_one_text(home):
    text = (
        "For acting in the film she won a Globe."
        + " It was so." * 40
        + " The crew of the film liked acting for the Globe."
    )
    linker, spans = home.linker(), [span_of(text, "Globe"), (len(text) - 6, len(text) - 1)]
    alone = [linker.link(text, [span], threshold=0).links[0].score for span in spans]
    assert alone[0] > alone[1]
    for threshold in 0, sum(alone) / 2 - 0.01, sum(alone) / 2 + 0.01:
        first, second = linker.link(text, spans, threshold=threshold).links
        assert (first.title, first.score) == (second.title, second.score)


def test_clear_words_still_give_one_name_two_senses(home):
    text = "For acting in the film she won a Globe." + " It was so." * 40 + " The crew set the sails of the Globe."
    assert [title for _, title in titles(home, text)] == ["Globe (award)", "Globe (ship)"]


@pytest.mark.parametrize(
    "text",
    [
        "The Office of Federal Housing Oversight (OFHO) met. Then OFHO left.",
        "So OFHO met. Then the Federal Housing Office (FHO) and FHO left.",
    ],
)
def test_an_unknown_name_and_its_acronym_are_one(home, text):
    entities = home.linker().link(text, spot="names", entities=True).entities
    assert [each.count for each in entities if " " in each.name] == [3]


def test_of_two_examples_in_one_sentence_the_newer_sets_the_bounds(home, tmp_path):
    home, text = home.copy(tmp_path), "We heard the Today programme at noon."
    for mention in "Today programme", "Today", "the Today":
        home.teach(mention, f"On {mention}", [text])
        assert titles(home, text) == [(mention, f"On {mention}")]
    home.teach("Today programme", "Another programme", [text])
    assert titles(home, text) == [("Today programme", "Another programme")]


def test_an_entity_that_an_example_made_is_found_and_is_no_concept(example, tmp_path):
    home = example.copy(tmp_path)
    (examples := tmp_path / "examples.txt").write_text("[[Anthropic]] released a chatbot.\nWe like [[zorbing]].\n")
    home.ok("retrain", "--examples", examples)
    linker = home.linker()
    (found,), (link,) = linker.search("anthrop"), linker.link("Anthropic released a chatbot.")
    assert (found.title, found.type) == (link.title, link.type)
    assert (link.type in ("person", "organisation", "place", "other"), linker.entity("Zorbing").type) == (
        True,
        "concept",
    )


def test_the_wording_of_one_link_is_no_mention(home):
    assert titles(home, "To see the Kafka cluster, click here or read this page.") == [
        ("Kafka cluster", "Kafka cluster")
    ]


def test_a_context_gives_antecedents_and_evidence_and_is_not_linked(home):
    story, text = "The leader Charles Kennedy spoke.", "Mr Kennedy left."
    (link,) = home.linker().link(text, context=story)
    assert (link.start, link.end, link.title) == (0, 10, "Charles Kennedy")
    assert home.title(text, "Mr Kennedy", context=story) == "Charles Kennedy"
    contexts = {"She was acting in a film.": "Globe (award)", "The crew set the sails.": "Globe (ship)"}
    assert {context: home.title("It was the Globe.", "Globe", context=context) for context in contexts} == contexts
    documents = write_lines(home.folder / "paragraphs.jsonl", [{"text": text, "context": story}])
    assert '"title": "Charles Kennedy"' in home.ok("link", "--input", documents)
