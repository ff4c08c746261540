import csv
import gzip
import json
import os
import random
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mentionary.io.document_files import DocumentFile, read_documents
from support.home import labelled, write_lines

TEXTS = {"a": "Venus lies by Jupiter.", "b": 'The "café" in Porto; closed.', "c": "Mercury orbits the Sun."}
FORMS = "csv", "tsv", "xlsx", "parquet", "jsonl", "json", "csv.gz"


def table(path, rows, encoding="utf-8"):
    columns, form = list(rows[0]), path.name.removesuffix(".gz").rpartition(".")[2]
    if form == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    elif form == "xlsx":
        book = openpyxl.Workbook()
        for cells in columns, *(list(row.values()) for row in rows):
            book.active.append(cells)
        book.save(path)
    else:
        with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding=encoding, newline="") as file:
            if form == "json":
                json.dump(rows, file, indent=1, ensure_ascii=False)
            elif form == "jsonl":
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            else:
                csv.writer(file, "excel" if form == "csv" else "excel-tab").writerows(
                    [columns, *map(dict.values, rows)]
                )
    return path


def read(path, **options):
    return [(each.id, each.text) for each in read_documents(DocumentFile(path, **options), print)]


def linked(home, *arguments):
    return [json.loads(line) for line in home.ok("link", "--input", *arguments).splitlines()]


@pytest.mark.parametrize("encoding", [None, "cp1252", "utf-16"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_documents(tmp_path, form, encoding):
    path = table(
        tmp_path / f"t.{form}", [{"ID": id, "Text": text} for id, text in TEXTS.items()], encoding or "utf-8-sig"
    )
    assert read(path, encoding=encoding) == list(TEXTS.items())


@pytest.mark.parametrize("form", FORMS)
def test_what_one_command_accepts_all_do(example, tmp_path, form):
    home, latin = example.copy(tmp_path), ["--encoding", "cp1252"]

    def file(**row):
        return table(tmp_path / f"{next(iter(row))}.{form}", [row], "cp1252")

    home.ok("catalogue", "load", file(id="C1", name="Café Zorblat"), *latin)
    home.ok("rule", "import", file(kind="always", phrase="élan", entity="Venus"), *latin)
    home.ok("retrain", "--examples", file(text="The [[Indonesia|pátria]] voted."), *latin)
    texts = file(text="The pátria voted. An élan at Café Zorblat.")
    assert [link["title"] for link in linked(home, texts, *latin)[0]["links"]] == ["Indonesia", "Venus", "Café Zorblat"]
    home.ok("suggest", texts, *latin)


@pytest.mark.parametrize("seed", range(20))
def test_a_tsv_keeps_every_row_whether_or_not_its_writer_quotes(tmp_path, seed):
    chance = random.Random(seed)
    pieces = ['"We won', 'he said."', 'a "big" day', '"Yes," she said.', "plain", '5" nails']
    rows = [(str(number), " ".join(chance.choices(pieces, k=chance.randint(1, 2)))) for number in range(8)]
    rows = [(id, f"{text} x" if text[0] == text[-1] == '"' else text) for id, text in rows]  # else it is ambiguous
    (path := tmp_path / "plain.tsv").write_text("id\ttext\n" + "".join(f"{id}\t{text}\n" for id, text in rows))
    assert read(path) == rows
    rows.append(("9", "a tab\tand two\nlines"))
    assert read(table(tmp_path / "quoted.tsv", [{"id": id, "text": text} for id, text in rows])) == rows


def test_each_row_has_a_result(example, tmp_path):
    (column := tmp_path / "one.csv").write_text("text\nJakarta\n\nIndonesia\n")
    assert [len(each["links"]) for each in linked(example, column)] == [1, 0, 1]
    rows = [{"id": 1.0, "text": None, "spans": None}, {"id": None, "text": "In Lisbon", "spans": [[3.0, 9.0]]}]
    for form in "parquet", "jsonl":
        results = linked(example, table(tmp_path / f"t.{form}", rows))
        assert [(each["id"], [link["start"] for link in each["links"]]) for each in results] == [(1, []), (None, [3])]
    example.ok("link", "--input", tmp_path / "t.parquet", "--output", tmp_path / "out.parquet")
    assert pq.read_metadata(tmp_path / "out.parquet").num_rows == 2


def test_what_is_given_is_used_or_named(example, tmp_path):
    spans = table(tmp_path / "t.csv", [{"text": TEXTS["a"], "spans": "[[14, 21]]"}])
    assert [link["mention"] for link in linked(example, spans)[0]["links"]] == ["Jupiter"]
    (folder := tmp_path / "texts").mkdir()
    for name in "a.txt", "b.pdf", "c.pdf", "d.html":
        (folder / name).write_text(TEXTS["a"])
    assert "--text-column is ignored" in example.run("link", "--input", folder / "a.txt", "--text-column", "body").err
    assert "Skipped 3 of 4 files" in (notes := example.run("link", "--input", folder).err)
    assert "2 .pdf, 1 .html" in notes


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.4\n\xe2\xe3", "is a PDF. Extract its text"),
        ("a.txt", "Lisbon".encode("utf-16"), "is in UTF-16. Save it as UTF-8, or give --encoding utf-16"),
        ("a.csv", "text\nLisbon".encode("utf-16-le"), "--encoding utf-16-le"),
        ("a.csv", b"text\n" + b"Lisbon\n" * 5000 + b"caf\xe9\n", "line 5002: not UTF-8 text (the byte 0xE9)"),
        ("a.xlsx", b"text\nLisbon\n", "cannot be read as an Excel workbook"),
    ],
    ids=range(5),
)
def test_a_refusal_has_the_true_cause(example, tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    assert cause in example.error("link", "--input", path)


def test_other_refusals(example, tmp_path, monkeypatch):
    with zipfile.ZipFile(word := tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<p>Lisbon</p>")
    assert "is a Word document" in example.error("link", "--input", word)
    assert "no encoding 'klingon'" in example.error("link", "--input", word, "--encoding", "klingon")
    (path := tmp_path / "a\x1b[2J.csv").write_text("bo\x1b]0;x\x07dy\nLisbon\n")
    assert not {"\x1b", "\x07"} & set(example.error("link", "--input", path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_bytes(b"# ok\n# caf\xe9\n")
    assert ".env, line 2" in example.error("releases")


def test_evaluate_keeps_gold_files_and_reads_our_own_parquet(example, tmp_path):
    gold = write_lines(tmp_path / "a.jsonl", [{"id": "d", **labelled(TEXTS["a"], "Venus", "Venus")}])
    before = gold.read_bytes()
    assert "a.jsonl" in example.error("evaluate", "--report", gold, write_lines(tmp_path / "b.jsonl", []))
    assert gold.read_bytes() == before
    example.ok("link", "--input", gold, "--output", tmp_path / "out.parquet")
    assert example.json("evaluate", gold, "--predictions", tmp_path / "out.parquet")[0]["accuracy"] == 1


def test_a_backup_that_cannot_be_written_is_verified(example, tmp_path):
    home = example.copy(tmp_path)
    for path in home.path, *home.path.rglob("*"):
        path.chmod(0o555 if path.is_dir() else 0o444)
    before = sorted(home.path.rglob("*"))
    # Root heeds permissions only without this capability.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    with home.start("verify", prefix=prefix) as process:
        _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert sorted(home.path.rglob("*")) == before
