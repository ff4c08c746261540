import json
import pickle

import dask.dataframe as dd
import pandas as pd
import pyarrow.parquet as pq
import pytest
from distributed import Client

from mentionary import MentionaryError
from mentionary.build.executor import batch_linking
from support.home import write_lines

TEXTS = ['The "Sun", and\r\nMercury', "😀 Canada", "Java code"]
ROWS = [{"id": f"d{number}", "text": text} for number, text in enumerate(TEXTS)]


def results(home, *arguments):
    return [json.loads(line) for line in home.ok("link", "--input", *arguments).splitlines()]


def test_every_form_gives_the_same_results(example, tmp_path):
    expected = results(example, write_lines(tmp_path / "old habit.txt", ROWS))
    assert [each["id"] for each in expected] == ["d0", "d1", "d2"]
    frame = pd.DataFrame(ROWS).rename(columns={"id": "Key", "text": "BODY"})
    frame.to_csv(tmp_path / "a.CSV", sep=";", encoding="utf-8-sig", lineterminator="\r\n\r\n")
    frame.to_csv(tmp_path / "b.tsv.gz", sep="\t")
    frame.to_parquet(tmp_path / "c.parquet")
    frame.to_json(tmp_path / "d.data", orient="records", lines=True)
    for name in "a.CSV", "b.tsv.gz", "c.parquet", "d.data":
        assert results(example, tmp_path / name, "--id-column", "key", "--text-column", "Body") == expected
    (tmp_path / "texts" / ".hidden").mkdir(parents=True)
    for name, text in [*((f"{row['id']}.txt", row["text"]) for row in ROWS), (".hidden/x.txt", "Mars")]:
        (tmp_path / "texts" / name).write_bytes(text.encode("utf-8-sig"))
    assert results(example, tmp_path / "texts") == [each | {"id": each["id"] + ".txt"} for each in expected]
    piped = example.start("link", "--input", "-", "--input-format", "CSV", stdin=-1).communicate(
        "id,text\nd2,Java code\n"
    )
    assert json.loads(piped[0]) == expected[2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\nid;body\n1;Mars", "no column named text. Its columns are ['id', 'body']"),
        ("id,text\n1,Mars, and Venus", "line 2: 3 cells, but the header has 2"),
        ('text\n"Mars', "line 2: not valid CSV"),
    ],
)
def test_a_bad_table_is_named(example, tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    assert cause in example.error("link", "--input", tmp_path / "a.csv")


def test_parquet_holds_what_json_does(example, tmp_path):
    source = write_lines(tmp_path / "in.jsonl", [row | {"id": number} for number, row in enumerate(ROWS)])
    example.ok("link", "--input", source, "--output", tmp_path / "out.parquet", "--top-k", 2, "--explain")
    stored, expected = (
        pq.read_table(tmp_path / "out.parquet").to_pylist(),
        results(example, source, "--top-k", 2, "--explain"),
    )
    for why in (link["explanation"] for row in stored for link in row["links"]):
        why["words"] = [list(each.values()) for each in why["words"]]
    assert stored == expected
    assert "apart from the input" in example.error("link", "--input", source, "--output", source)


@pytest.mark.parametrize(("group_bytes", "groups"), [(1, 10), (1 << 20, 1)])
def test_parquet_joins_small_chunks_into_row_groups(example, tmp_path, monkeypatch, group_bytes, groups):
    monkeypatch.setattr(batch_linking, "CHUNK_DOCUMENTS", 3)
    monkeypatch.setattr("mentionary.io.result_files._ROW_GROUP_BYTES", group_bytes)
    source, output = write_lines(tmp_path / "in.jsonl", (ROWS * 10)[1:]), tmp_path / "out.parquet"
    example.ok("link", "--input", source, "--output", output)
    assert pq.read_metadata(output).num_row_groups == groups
    assert pq.read_table(output).to_pylist() == results(example, source)


def test_a_large_job_runs_on_dask_keeps_its_order_and_resumes(example, tmp_path, monkeypatch):
    monkeypatch.setattr(batch_linking, "CHUNK_DOCUMENTS", 5)
    rows, output = [{"id": number, "text": TEXTS[number % 3]} for number in range(200)], tmp_path / "out.jsonl"
    source = write_lines(tmp_path / "in.jsonl", [*rows[:150], {"text": ["a list"]}])
    assert "line 151" in example.error("link", "--input", source, "--output", output)
    assert not output.exists()
    outcome = example.run("link", "--input", write_lines(source, rows), "--output", output)
    assert all(part in outcome.err for part in ("Going on after 1", "Dask dashboard", "Linked 200 documents"))
    assert output.read_text() == example.ok("link", "--input", source)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_a_pandas_or_dask_column(example):
    linker, column = example.linker(), pd.Series([*TEXTS, None], index=list("wxyz"))
    expected = [linker.link(text or "", spot="names").to_json()["links"] for text in [*TEXTS, None]]
    assert linker.link_column(column, spot="names").to_dict() == dict(zip("wxyz", expected, strict=True))
    with Client(example.settings["dask_address"], set_as_default=False) as client:
        lazy = linker.link_column(dd.from_pandas(column, npartitions=2), spot="names")
        assert client.compute(lazy).result().tolist() == expected
    assert len(pickle.dumps(linker)) < 5000
    with pytest.raises(MentionaryError, match="one column"):
        linker.link_column(TEXTS)


@pytest.mark.parametrize("options", [{}, {"top_k": 2, "explain": True, "spot": "names"}, {"entities": True}])
def test_a_linked_column_goes_to_parquet_and_stays_lists_of_dicts(example, tmp_path, options):
    texts = ["dropped"] * 2 + [None, "nothing", "Mercury is the closest planet to the Sun, says Zork.", *TEXTS]
    linker, frame = example.linker(), pd.DataFrame({"text": texts, "key": range(len(texts))})
    lazy = dd.from_pandas(frame, npartitions=4)  # the first is left with no rows, and the second has no links
    frame, lazy = (each[each["key"] > 1] for each in (frame, lazy))
    frame, lazy = (each.assign(found=linker.link_column(each["text"], **options)) for each in (frame, lazy))
    expected = json.loads(json.dumps(frame["found"].tolist()))
    assert (expected[:2], all(expected[2:])) == ([[], []], True)

    frame.to_parquet(tmp_path / "pandas")
    with Client(example.settings["dask_address"]):
        lazy.to_parquet(tmp_path / "dask")
        lazy.set_index("key").to_parquet(tmp_path / "shuffled")
        assert lazy["found"].compute().tolist() == frame["found"].tolist()
        assert lazy["found"].map(repr, meta=("found", str)).compute().tolist() == frame["found"].map(repr).tolist()
        assert lazy["found"].map(len, meta=("found", int)).sum().compute() == sum(map(len, expected))
        for path in tmp_path.iterdir():
            assert pq.read_table(path)["found"].to_pylist() == expected
            for read in pd.read_parquet(path), dd.read_parquet(path).compute():
                assert list(map(len, read["found"])) == list(map(len, expected))
