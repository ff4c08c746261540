"""Methods as phases, the knowledge base under them, and the artefacts that they read."""

import re
from itertools import product

import numpy as np
import pytest

from mentionary.core.options import METHODS, Options
from mentionary.kb.entities import NIL_KEY
from mentionary.linking.inventory import artefacts_of
from mentionary.records import Document
from support.home import span_of
from support.needs import EXAMPLE, ROOT


def test_the_method_page_lists_the_phases_in_order(example):
    names = [phase.name for phase in example.snapshot().pipelines["full"].phases]
    assert re.findall(r"^\| \*\*(\w+)\*\* \|", (ROOT / "docs" / "method.md").read_text(), re.MULTILINE) == names


def test_a_segment_shows_through_every_question_to_the_knowledge_base(example, tmp_path):
    home = example.copy(tmp_path)
    home.teach("Zorvane", "Zorvane Mining", ["Zorvane digs for ore."])
    kb = home.kb()
    mentions = np.array([kb.mention_key(phrase) for phrase in ("Zorvane", "Mars", "Qqq")])
    keys, view = [kb.entity_key(title) for title in ("Zorvane Mining", "Mars", "Qqq")], kb.look_up(mentions)
    assert kb.knows(mentions).tolist() == [True, True, False]
    assert [each and each.title for each in kb.entities(keys, view)] == ["Zorvane Mining", "Mars", None]
    assert [sense.entity for sense in view.aliases.senses_of(mentions[1])] == [keys[1]]


def test_an_entity_is_followed_by_its_page_before_its_title(example):
    kb = example.kb()
    (mars,) = kb.entities([kb.entity_key("Mars")])
    assert (
        kb.entity_key("An older title", mars.page_id) == kb.entity_key("Mars") != kb.entity_key("An older title", 10**9)
    )
    assert kb.entity_key(None) == NIL_KEY


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_linking_reads_only_the_listed_artefacts_and_a_build_writes_them_all(new_home, preset):
    home = new_home(preset=preset)
    home.ok("build", EXAMPLE / "wiki.xml")
    snapshot, text = home.snapshot(), "Mercury and Acme Venus Corp orbit the Sun."
    for method, spans in product(METHODS, (None, (span_of(text, "Acme Venus Corp"),))):
        snapshot.link(Document(None, text, spans), Options(method, explain=True))
    assert snapshot.kb.base._loaded.keys() <= set(artefacts_of(snapshot.build))
    assert all(path.exists() for path in snapshot.files())
