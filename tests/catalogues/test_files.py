"""Catalogues as users save them."""

import random

import pandas as pd
import pytest
from openpyxl import Workbook

from mentionary import MentionaryError
from mentionary.io.catalogue_files import Entry, read_catalogue_file
from support.catalogues import alone
from support.home import write_lines

WANTED = [Entry("007", "Zoë, Ltd", ("Z", "Zoe"), popularity=3), Entry("8", "Acme")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,name,aliases,popularity\n007,"Zoë, Ltd",Z|Zoe,3\n8,Acme,,\n'),
        (
            "a.CSV",
            "\ufeffID;Name ;Aliases;Popularity;Notes\r\n;;;;\r\n007;Zoë, Ltd; Z | Zoe |;3;x\r\n\r\n8;Acme;;;\r\n",
        ),
        ("a.tsv", "name\tid\taliases\tpopularity\nZoë, Ltd\t007\tZ|Zoe\t3.0\nAcme\t8\t\t\n"),
        (
            "a.jsonl",
            '{"id": "007", "Name": "Zoë, Ltd", "aliases": ["Z", "Zoe"], "popularity": 3}\n\n{"id": 8, "name": "Acme"}',
        ),
    ],
)
def test_a_table_as_saved_gives_the_same_rows(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    assert read_catalogue_file(path) == WANTED


def test_a_workbook_keeps_the_zeros_that_excel_shows(tmp_path):
    book = Workbook()
    for row in [], ["ID", "Name", "Aliases", "Popularity"], [7, "Zoë, Ltd", "Z|Zoe", 3], [], [8, "Acme"]:
        book.active.append(row)
    book.active["A3"].number_format = "000"
    book.save(path := tmp_path / "a.xlsx")
    assert read_catalogue_file(path) == WANTED


def test_parquet_may_hold_lists_and_nulls(tmp_path):
    columns = {
        "id": ["007", "8"],
        "name": ["Zoë, Ltd", "Acme"],
        "aliases": [["Z", "Zoe"], None],
        "popularity": [3, None],
    }
    pd.DataFrame(columns).to_parquet(path := tmp_path / "a.parquet")
    assert read_catalogue_file(path) == WANTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,name\n1,A\n2,B\n1,C\n", r"line 4: the id '1' is also in .*line 2"),
        ("a.csv", "id,name\n1,A\n2, \n", "line 3: the name is missing"),
        ("a.csv", "id,name,popularity\n1,A,many\n", "line 2: the popularity"),
        ("a.csv", "id,title\n1,A\n", "no column named name"),
        ("a.csv", "id,name\n", "holds no entities"),
        ("a.xlsx", "id,name\n1,A\n", "cannot be read as an Excel workbook"),
    ],
)
def test_a_bad_table_is_refused_by_row(tmp_path, name, content, message):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(MentionaryError, match=message):
        read_catalogue_file(path)


def test_a_column_reads_as_its_cells_do_one_by_one(tmp_path):
    draw, path = random.Random(0), tmp_path / "a.jsonl"
    pieces = ["a", "b c", "|", "|", " ", ";", "-", "N/A", "e\u0301", "\xa0", "\n", '["x"]']
    for _ in range(300):
        cells = ["".join(draw.choices(pieces, k=draw.randint(0, 3))) for _ in range(draw.randint(1, 3))]
        rows = [{"id": n, "name": "A", "aliases": cell, "description": cell} for n, cell in enumerate(cells)]
        with_a_null = [*rows, {"id": "z", "name": "Z", "aliases": None}]  # which no column of clean text has
        together, apart = (read_catalogue_file(write_lines(path, each), log=id) for each in (rows, with_a_null))
        assert together == apart[:-1]


def test_a_refused_table_leaves_the_release_alone(tmp_path):
    home = alone(tmp_path)
    assert "line 2" in home.error(
        "catalogue", "load", write_lines(tmp_path / "a.jsonl", [{"id": 1, "name": "A"}, {"id": 2}])
    )
    assert home.current()["id"] == 1
