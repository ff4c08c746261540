import numpy as np
import pytest

from mentionary import MentionaryError, tables
from mentionary.arrays import KEY_MASK, bucket_of, bucket_slice, find, find_all, scramble, text_key
from mentionary.storage.files import writing
from mentionary.storage.json_files import read_json
from mentionary.storage.packs import merge_packs, read_pack, write_pack
from mentionary.storage.parquet import read_matching, read_parquet, write_parquet
from mentionary.text.phrases import mention_key


def ragged(strings):
    return {"number": np.arange(len(strings)), **tables.string_column("text", strings)}


def test_keys_never_change():
    assert (text_key("java"), mention_key("new york"), int(scramble(np.array([1]))[0])) == (
        5237164583972826239,
        6752929936950543474,
        5225608189600411232,
    )


@pytest.mark.parametrize("seed", range(5))
def test_find_agrees_with_a_dict(seed):
    random = np.random.default_rng(seed)
    keys = np.unique(random.integers(0, KEY_MASK, 500) >> random.integers(0, 60 * (seed % 2) + 1, 500))
    wanted = np.concatenate([keys, keys + 1, [0, KEY_MASK]])
    rows = {key: row for row, key in enumerate(keys.tolist())}
    expected = [rows.get(key, -1) for key in wanted.tolist()]
    assert find_all(keys, wanted).tolist() == [find(keys, key) for key in wanted] == expected
    assert [find_all(keys[:size], keys[:2]).tolist() for size in (0, 1)] == [[-1, -1], [0, -1]]


def test_buckets_are_slices_of_sorted_keys():
    keys = np.sort(np.append(scramble(np.arange(300)), [0, KEY_MASK]))
    for bucket in range(8):
        assert keys[bucket_slice(keys, bucket, 8)].tolist() == [k for k in keys.tolist() if bucket_of(k, 8) == bucket]


def test_tables_keep_their_lists():
    table = tables.concatenate([ragged(["a", "", "çé"]), ragged(["dd"])])
    assert tables.strings_of(tables.take(table, np.array([3, 1, 2, 3])), "text") == ["dd", "", "çé", "dd"]


def test_merged_packs_equal_the_joined_tables(tmp_path):
    parts = [ragged(["one", "two"]), ragged([]), ragged(["three"])]
    for number, part in enumerate(parts):
        write_pack(tmp_path / str(number), part)
    merge_packs(tmp_path / "all", [tmp_path / str(number) for number in range(3)])
    np.testing.assert_equal(read_pack(tmp_path / "all", verify=True), tables.concatenate(parts))


@pytest.mark.parametrize(
    "harm", [lambda data: data[:-9], lambda data: b"", lambda data: data[:-20] + b"x" + data[-19:]]
)
def test_a_damaged_pack_is_named(tmp_path, harm):
    path = tmp_path / "some.pack"
    write_pack(path, {"numbers": np.arange(100)})
    path.write_bytes(harm(path.read_bytes()))
    with pytest.raises(MentionaryError, match=r"some\.pack is missing or damaged"):
        read_pack(path, verify=True)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "a.json").write_text('{"format": 99}')
    with pytest.raises(MentionaryError, match="newer Mentionary"):
        read_json(tmp_path / "a.json")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(OSError, match="full"), writing(path) as file:
        file.write(b"new")
        raise OSError("full")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_one_key_is_read_across_row_groups(tmp_path):
    keys = np.repeat([1, 5, 9], [60_000, 80_000, 10])
    write_parquet(tmp_path / "table", {"key": keys, "row": np.arange(len(keys))})
    whole = read_parquet(tmp_path / "table")
    for key in 1, 5, 7, 9:
        np.testing.assert_equal(read_matching(tmp_path / "table", "key", key), tables.where(whole, keys == key))


def test_a_header_that_names_objects_is_damage_and_is_never_followed(tmp_path):
    write_pack(path := tmp_path / "some.pack", {"numbers": np.arange(1, 100)})
    path.write_bytes(path.read_bytes().replace(b"<i8", b"|O8"))
    with pytest.raises(MentionaryError, match="does not hold numbers"):
        read_pack(path)
