import numpy as np
import pytest

from mentionary.arrays import narrow, offsets_of
from mentionary.candidates import title_search as s
from mentionary.candidates import title_weights
from mentionary.kb.entities import EntityTable
from mentionary.storage.packs import merge_packs, read_pack, write_pack
from mentionary.tables import concatenate, where
from support.random_text import as_table


def plain_merits(titles, popularity, idf, phrase, floor):
    merits = {}
    for row, title in enumerate(titles):
        shared, own, whole = (
            sum(float(idf[word]) + title_weights.WORD_WEIGHT for word in words)
            for words in (set(phrase) & set(title), phrase, title)
        )
        if shared and shared >= floor * own - 1e-6:
            merits[row] = (
                shared
                * (shared / whole) ** title_weights.TITLE_POWER
                * (1 + popularity[row]) ** title_weights.POPULARITY_POWER
            )
    return merits


@pytest.mark.parametrize("seed", range(20))
def test_the_index_finds_what_reading_every_title_does(seed):
    random = np.random.default_rng(seed)
    titles = [random.choice(24, random.integers(1, 5), replace=False).astype(np.uint32) for _ in range(150)]
    lengths, popularity = np.array(list(map(len, titles)), np.uint8), random.permutation(150).astype(np.int32)
    entities = EntityTable(*[lengths] * len(EntityTable._fields))._replace(
        word_offsets=narrow(offsets_of(lengths)), words=np.concatenate(titles), popularity=popularity
    )
    idf, floor = random.uniform(0, 9, 32).astype(np.float32), 1 if seed % 3 == 0 else title_weights.MIN_SHARE
    phrase = random.choice(32, 2 if floor == 1 else random.integers(1, 4), replace=False).astype(np.uint32)
    bounds = np.array([0]), np.array([len(phrase)])
    (found,), _ = s.search(s.index_titles(entities), entities, as_table(idf), phrase, *bounds, np.array([floor == 1]))
    merits = plain_merits(titles, popularity, idf, phrase, floor)
    assert set(found) - {-1} == set(sorted(merits, key=merits.get, reverse=True)[: title_weights.SIMILAR])


def test_an_obscure_title_of_common_words_is_found():
    """Each of its words is in a thousand more popular titles."""
    titles = [[word, 100 + 1000 * word + number] for word in range(3) for number in range(1000)] + [[2, 0, 1]]
    lengths = np.array(list(map(len, titles)), np.uint8)
    entities = EntityTable(*[lengths] * len(EntityTable._fields))._replace(
        word_offsets=narrow(offsets_of(lengths)),
        words=np.concatenate(titles).astype(np.uint32),
        popularity=np.arange(3001, dtype=np.int32)[::-1],
    )
    phrase, idf = np.array([0, 1, 2], np.uint32), np.ones(32, np.float32)
    (found,), _ = s.search(
        s.index_titles(entities), entities, as_table(idf), phrase, np.array([0]), np.array([3]), np.array([False])
    )
    assert set(found) == {3000, -1}


@pytest.mark.parametrize(("titles", "parts"), [(0, 1), (3, 20), (70, 1), (300, 7)])
def test_an_index_made_in_chunks_and_parts_is_the_whole_one(tmp_path, monkeypatch, titles, parts):
    random = np.random.default_rng(titles)
    lengths = random.integers(5, size=titles).astype(np.uint8)
    entities = EntityTable(*[lengths] * len(EntityTable._fields))._replace(
        word_offsets=narrow(offsets_of(lengths)),
        words=random.choice(random.integers(1 << 32, size=30, dtype=np.uint32), lengths.sum()),
        popularity=random.integers(4, size=titles, dtype=np.int32),
    )
    monkeypatch.setattr(s, "_ENTITIES_A_WORD", 3)
    whole = s.index_titles(entities)
    crowded, chunks = s.crowded_words(entities.words), range(0, titles + 1, 10)
    postings = concatenate([s.title_postings(entities, slice(first, first + 10), crowded) for first in chunks])
    for part in range(parts):
        own = where(postings, postings["term"].astype(np.int64) * parts >> 32 == part)
        write_pack(tmp_path / f"{part:02}", s.index_postings(own, entities)._asdict())
    merge_packs(tmp_path / "all", sorted(tmp_path.iterdir()))
    np.testing.assert_equal(read_pack(tmp_path / "all"), whole._asdict())
