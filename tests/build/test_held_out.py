"""Held-out articles are really held out, and a whole real wiki is linked well on them."""

import numpy as np
import pytest

from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.build.held_out import held_out_articles
from mentionary.coherence.graph import GRAPH
from mentionary.core.options import Options
from mentionary.corpus.titles import page_keys
from mentionary.kb.entities import ENTITIES
from mentionary.mention_models.annotations import annotations_path
from mentionary.records import Document
from mentionary.storage.parquet import read_parquet
from support.dumps import topical_pages
from support.needs import real_data


def test_held_out_articles_enter_no_annotation(topical):
    kb = topical.kb()
    page_ids = kb.base[ENTITIES].page_ids[kb.base[ENTITIES].page_ids > 0]
    held_out = set(page_keys(page_ids[kb.base[HELD_OUT_RULE].is_held_out(page_ids)]).tolist())
    assert 0.015 < len(held_out) / len(page_ids) < 0.025
    assert not held_out & set(read_parquet(annotations_path(kb.build, 0))["article"].tolist())


def test_held_out_articles_reach_neither_profiles_nor_the_graph(new_home):
    """Each article has a word of its own, and links a hub and a leaf of its own, so all that it gives can be traced."""
    stories = {f"Story {n}": f"The marker{n} lies by [[Hub {n // 10}]] and [[Leaf {n}]]." for n in range(800)}
    kb = new_home(topical_pages(20) | stories | {f"Leaf {n}": "A leaf." for n in range(800)}).kb()
    entities, graph = kb.base[ENTITIES], kb.base[GRAPH]
    profiled = set(entities.profile_terms.tolist())
    with_edges = {*graph.neighbours.tolist(), *np.flatnonzero(np.diff(graph.offsets)).tolist()}
    rows = np.array([[entities.row_of(kb.entity_key(f"{kind} {n}")) for n in range(800)] for kind in ("Story", "Leaf")])
    is_evidence = (~kb.base[HELD_OUT_RULE].is_held_out(entities.page_ids[rows[0]])).tolist()
    assert 5 < is_evidence.count(False) < 30
    assert [int(kb.analyzer.analyze(f"marker{n}").tokens.terms[0]) in profiled for n in range(800)] == is_evidence
    for own in rows:
        assert [row in with_edges for row in own.tolist()] == is_evidence

    assert (entities.popularity[rows[1]] > 0).tolist() == is_evidence


@pytest.mark.slow
def test_a_whole_real_wiki_is_linked_better_than_by_its_most_common_senses(new_home):
    home = new_home(keep_missing_targets=False)
    home.ok("build", real_data("whole/kwwiki-2022-06-23.xml.gz"))
    snapshot, right = home.snapshot(), {"prior": [], "full": []}
    for text, answers in held_out_articles(snapshot.build, snapshot.build):
        answers = [each for each in answers if each.page_id]
        for method, hits in right.items():
            links = snapshot.link(Document(None, text, tuple(each[:2] for each in answers)), Options(method))
            hits += [link.page_id == answer.page_id for link, answer in zip(links, answers, strict=True)]
    assert len(right["full"]) > 200
    assert np.mean(right["full"]) > max(0.93, np.mean(right["prior"]))
