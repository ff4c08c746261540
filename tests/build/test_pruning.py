"""A large wiki's release keeps only what matters, and its tables are no wider than they need to be."""

import numpy as np
import pytest

from mentionary import MentionaryError
from mentionary.arrays import lengths_of, narrow
from mentionary.artefacts import basis, parts
from mentionary.artefacts.basis import HELD_OUT_RULE, HeldOutRule
from mentionary.coherence.graph import GRAPH
from mentionary.kb.entities import ENTITIES
from mentionary.kb.kernels.vector_loops import unit_vectors
from mentionary.kb.vectors import ENTITY_VECTORS, WORD_VECTORS, packed, unit
from mentionary.storage.packs import read_pack
from mentionary.tables import concatenate, sort_by, string_column
from support.dumps import topical_pages
from support.edited_wiki import EditedWiki
from support.wiki_contents import contents_of

SHORE = "It has a shore by [[Cove {}]], [[Oslo]], [[Jaguar Cars]] and [[Bromo]], where herons nest among tall reeds."
RARE = {f"Rare {number}": SHORE.format(number) for number in range(4)}


@pytest.fixture(scope="module")
def both(new_home):
    """One wiki, built as a small one is and as a large one is."""
    wiki, homes = EditedWiki(topical_pages(300) | RARE), []
    for articles in 10**9, 1:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(basis, "_THRIFTY_ARTICLES", articles)
            homes.append(home := new_home(keep_missing_targets=True))
            home.ok("build", wiki.dump(home.folder / "dump.xml"))
    return wiki, *homes


def test_a_wiki_is_pruned_in_proportion_to_its_size_and_the_paper_preset_never():
    assert [HeldOutRule.for_wiki(articles).thrift for articles in (3000, 30_000, 10**7)] == [0.1, 1, 1]
    assert HeldOutRule.for_wiki(10**7, is_pruned=False).thrift == 0


def test_what_is_kept_is_the_strongest_part_of_the_whole(both):
    (whole, pruned), homes = (home.kb().base for home in both[1:]), both[1:]
    row = whole[ENTITIES].row_of(homes[0].kb().entity_key("Cove 0"))
    assert list(pruned[ENTITIES].profile(row).items()) == list(whole[ENTITIES].profile(row).items())[:4]
    assert lengths_of(whole[GRAPH].offsets)[row] > lengths_of(pruned[GRAPH].offsets)[row] == 2
    assert len(homes[1].model("Jaguar")) < len(homes[0].model("Jaguar"))
    # Vectors come from the whole profiles.
    assert np.array_equal(pruned[WORD_VECTORS].vectors, whole[WORD_VECTORS].vectors)
    assert np.array_equal(pruned[ENTITY_VECTORS], packed(whole[ENTITY_VECTORS]))
    for text in "The Jaguar hunts its prey in the jungle.", "The Jaguar has a fast engine.":
        assert homes[1].title(text, "Jaguar") == homes[0].title(text, "Jaguar")


def test_catching_up_prunes_as_a_build_does(both, tmp_path):
    wiki, (home, clean) = both[0], (both[2].copy(tmp_path / name) for name in "ab")
    wiki.edit("Lagoon", "A lagoon of warm shallow water lies by [[Cove 9]], [[Oslo]], [[Bromo]] and [[Jaguar Cars]].")
    home.ok("catch-up", wiki.export(tmp_path / "changes.xml"))
    clean.ok("build", wiki.dump(tmp_path / "dump.xml"))
    assert clean.kb().base[HELD_OUT_RULE].thrift == 1
    found, expected = (contents_of(each.kb(), []) for each in (home, clean))
    for title in "Lagoon", "Cove 9":
        assert [found[name][title] for name in ("profiles", "vectors")] == [
            expected[name][title] for name in ("profiles", "vectors")
        ]
    assert len([edge for edge in found["edges"] if "Cove 9" in edge]) == len(
        [edge for edge in expected["edges"] if "Cove 9" in edge]
    )


@pytest.mark.parametrize("dimensions", [1, 2, 5, 96, 301])
def test_a_packed_vector_has_the_signs_of_its_larger_dimensions(dimensions):
    vectors = np.random.default_rng(dimensions).integers(-127, 128, (50, dimensions)).astype(np.int8)
    vectors[0] = 0
    bars = 0.6 * np.sqrt((vectors.astype(float) ** 2).mean(axis=1, keepdims=True))
    expected = unit(np.sign(vectors) * (np.abs(vectors) > bars).astype(np.float32))
    assert np.allclose(unit_vectors(packed(vectors), np.arange(50)[:, None], dimensions)[:, 0], expected, atol=1e-6)


def test_bounds_that_do_not_fit_32_bits_are_refused():
    assert narrow(np.array([0, 2**31 - 1])).tolist() == [0, 2**31 - 1]
    with pytest.raises(MentionaryError, match="its limit is"):
        narrow(np.array([0, 2**31]))


def test_senders_are_combined_a_range_of_keys_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_BYTES_AT_ONCE", 100)
    chance = np.random.default_rng(0)
    keys = chance.integers(0, 2**63, 30)
    sent = [
        {"key": chance.choice(keys, 20), **string_column("text", [f"{n}:{row}" for row in range(20)])} for n in range(5)
    ]
    for number, table in enumerate(sent):
        parts.send_rows(tmp_path, "rows", number, table, "key")
    found = read_pack(parts.combine_rows(tmp_path, "rows", 5, "key", 0).files[0], verify=True)
    expected = sort_by(every := concatenate(sent), every["key"])
    assert {name: each.tolist() for name, each in found.items()} == {
        name: each.tolist() for name, each in expected.items()
    }
