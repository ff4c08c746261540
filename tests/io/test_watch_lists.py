import json

import pytest
from openpyxl import Workbook

from support.catalogues import load

TEXT = "Acme and Initech fly to Venus and Jupiter, and Zorblat, Inc. to Jakarta."
CLIENTS = [
    {"id": "1", "name": "Acme", "aliases": "Acme Corp", "wikipedia": "No such page"},
    {"id": "2", "name": "Initech", "wikipedia": "Q999999999"},
    {"id": "3", "name": "The capital", "wikipedia": "Jakarta"},
    {"id": "4", "name": "Zorblat, Inc."},
]


@pytest.fixture(scope="module")
def home(example, tmp_path_factory):
    load(home := example.copy(tmp_path_factory.mktemp("watching")), CLIENTS)
    return home


def watched(home, path):
    return [link["title"] for link in json.loads(home.ok("link", TEXT, "--only", path))["links"]]


def test_a_catalogues_own_table_watches_all_of_it(home):
    assert watched(home, home.folder / "catalogue.csv") == ["Acme", "Initech", "Zorblat, Inc.", "Jakarta"]


@pytest.mark.parametrize(
    ("name", "content", "titles"),
    [
        ("a.csv", "Venus\nJupiter\n", ["Venus", "Jupiter"]),
        ("a.csv", "Venus\nZorblat, Inc.\n", ["Venus", "Zorblat, Inc."]),
        ("a.csv", "Zorblat, Inc.\n", ["Zorblat, Inc."]),
        ("a.csv", "Venus;hot\n;\nJupiter;\n", ["Venus", "Jupiter"]),
        ("a.csv", "1,Acme\n3,Jakarta\n", ["Acme", "Jakarta"]),
        ("a.csv", "id,name\n1,acme corp\n9,Venus\n2,\n", ["Acme", "Initech", "Venus"]),
        ("a.csv", "id,title,catalogue_id\n1,Venus,\n1,Initech,2\n", ["Initech", "Venus"]),
        ("a.csv", "To watch\nTitle\nVenus\n", ["Venus"]),
        ("a.txt", "Name\nVenus\n", ["Venus"]),
        ("a.txt", "To watch\t\nID\tName\n2\tInitech\n", ["Initech"]),
    ],
)
def test_a_list_is_read_as_it_is_meant(home, tmp_path, name, content, titles):
    (path := tmp_path / name).write_text(content)
    assert watched(home, path) == titles


def test_a_sheet_needs_no_header_either(home, tmp_path):
    book = Workbook()
    for row in ["Venus", "hot"], [], ["Jupiter"], [2]:
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert watched(home, path) == ["Initech", "Venus", "Jupiter"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,Initech\n", "line 2: the catalogue's id '1' is 'Acme', not 'Initech'"),
        ("id,title\n1,Venus\n", "line 2: the catalogue's id '1' is 'Acme', not 'Venus'"),
        ("2,Initech\n1,Globex\n", "line 2: the catalogue's id '1' is 'Acme', not 'Globex'"),
        ("Venus,Jupiter\n", "line 1: it is not clear which"),
        ("Venus\nWikipedia\nJupiter\n", "line 2: There is no entity 'Wikipedia'"),
    ],
)
def test_a_row_that_is_not_clear_is_refused(home, tmp_path, content, message):
    (path := tmp_path / "a.csv").write_text(content)
    assert message in home.error("link", TEXT, "--only", path)
