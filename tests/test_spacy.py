import subprocess
import sys
from unittest.mock import ANY

import pytest
import spacy

from mentionary import MentionaryError
from support.needs import EXAMPLE

TEXT = "😀 Mercury is the closest planet to the Sun, said Zork in 1999."


def pipeline(example, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("mentionary", config={"home": str(example.path)} | config)
    return nlp


def entities(doc):
    return [(each.text, each.label_, each.kb_id_) for each in doc.ents]


def test_it_spots_by_itself_and_shows_in_displacy(example):
    doc = pipeline(example)(TEXT)
    assert entities(doc) == [
        ("Mercury", "MISC", "Mercury (planet)"),
        ("Sun", "MISC", "Sun"),
        ("Zork", ANY, "NIL"),
    ]
    assert doc.ents[0]._.mentionary == example.linker().link(TEXT, spot="names").links[0].to_json()
    assert "Mercury (planet)" in spacy.displacy.render(doc, style="ent", jupyter=False)


def test_it_sets_the_usual_labels_and_can_give_a_catalogues_ids(example, tmp_path):
    home = example.copy(tmp_path)
    home.ok("catalogue", "load", EXAMPLE / "clients.csv")
    assert entities(pipeline(home, kb_id="catalogue_id")("Ada Okonkwo met NASA in Indonesia.")) == [
        ("Ada Okonkwo", "PERSON", "C-003"),
        ("NASA", "ORG", "C-002"),
        ("Indonesia", "GPE", "NIL"),
    ]


def test_it_links_the_entities_that_are_there(example):
    nlp = pipeline(example, kb_id="url")
    patterns = [{"label": "LOC", "pattern": "Sun"}, {"label": "DATE", "pattern": "1999"}]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    assert entities(nlp(TEXT)) == [("Sun", "LOC", "https://en.wikipedia.org/wiki/Sun"), ("1999", "DATE", "")]


def test_it_survives_the_disk_and_two_processes_with_no_import_of_ours(example, tmp_path):
    pipeline(example, spot="all").to_disk(tmp_path / "nlp")
    script = (
        "import spacy, sys\n"
        "docs = spacy.load(sys.argv[1]).pipe(['Toxic mercury', 'Canada'] * 4, n_process=2, batch_size=2)\n"
        "print([(each.kb_id_, each._.mentionary['start']) for doc in docs for each in doc.ents])"
    )
    shown = subprocess.check_output([sys.executable, "-c", script, tmp_path / "nlp"], text=True)
    assert shown.strip() == str([("Mercury (element)", 6), ("Canada", 0)] * 4)


@pytest.mark.parametrize("config", [{"kb_id": "name"}, {"threshold": 2.0}])
def test_a_bad_option_is_refused_at_once(example, config):
    with pytest.raises(MentionaryError):
        pipeline(example, **config)
