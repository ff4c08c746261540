"""Tables under their owners' column names, and files that are no catalogue."""

import gzip
import json
import shlex
import zipfile

import pytest
from openpyxl import Workbook

from mentionary import Editor
from mentionary.io.lists.listings import Entry
from support.catalogues import listing_of, refusal_of, saved
from support.home import Home
from support.needs import real_data

FIRMS = "Ticker,Legal name,Short,Former name,Sector\nPLM,Pellam Corporation,Pellam,Pellam & Sons,Pumps\n"
COLUMNS = "id=Ticker", "name=Legal name", "aliases=Short", "aliases=Former name"
PELLAM = Entry("PLM", "Pellam Corporation", ("Pellam", "Pellam & Sons"))
KINDS = "OBO, or SKOS or OWL in Turtle or RDF/XML"


def test_the_refusal_has_flags_that_work_and_are_remembered(tmp_path):
    home, table = Home(tmp_path), saved(tmp_path / "firms.csv", FIRMS)
    refusal = home.error("catalogue", "load", table)
    assert "['Ticker', 'Legal name', 'Short', 'Former name', 'Sector']" in refusal
    home.ok("catalogue", "load", table, *shlex.split(refusal.partition("such as: ")[2]))
    home.ok("catalogue", "load", table, "--column", "aliases=Short", "--column", "description=sector")
    later = saved(tmp_path / "may.csv", FIRMS + "OKO,Okonkwo Freight,OK Freight,,Ships\n")
    assert home.json("catalogue", "load", later) == {"release": 3, "added": 1, "removed": 0, "changed": 0}
    assert [home.json("entity", "OKO")[field] for field in ("aliases", "description")] == [["OK Freight"], "Ships"]
    assert home.json("catalogue", "list")[0]["columns"]["name"] == ["Legal name"]

    lacking = saved(tmp_path / "june.csv", "Ticker,Legal name,Sector\nPLM,Pellam,Pumps\n")
    assert "no column named Short" in home.error("catalogue", "load", lacking)
    home.ok("catalogue", "load", lacking, "--column", "aliases=")
    assert "forgotten" in home.run("catalogue", "load", saved(tmp_path / "a.csv", "id,name\n1,Acme\n")).err
    assert home.json("catalogue", "list")[0]["columns"] == {}


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt", "export", "a.jsonl", "a.csv.gz"])
def test_each_kind_of_table_is_mapped_alike(tmp_path, name):
    header, cells = (line.split(",") for line in FIRMS.splitlines())
    text = {"a.tsv": FIRMS.replace(",", "\t"), "a.jsonl": json.dumps(dict(zip(header, cells, strict=True), id="x"))}
    content = text.get(name, "Firms, as of May\n\n" + FIRMS).encode()
    path = saved(tmp_path / name, gzip.compress(content) if name.endswith(".gz") else content)
    assert listing_of(path, *COLUMNS).entries == [PELLAM]
    assert "no column named Nickname" in refusal_of(path, *COLUMNS, "aliases=Nickname")


def test_a_sheet_is_picked_and_remembered(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Firms")
    for line in FIRMS.splitlines():
        sheet.append(line.split(","))
    book.save(path := tmp_path / "a.xlsx")
    assert "--sheet, with one of ['Sheet', 'Firms']" in Home(tmp_path).run("catalogue", "load", path).err
    assert "no sheet 'Frims'" in refusal_of(path, sheet="Frims")
    editor = Editor.open(tmp_path / "home")
    editor.load_catalogue(path, sheet="firms", columns={"id": "Ticker", "name": "Legal name", "aliases": ["Short"]})
    assert editor.load_catalogue(path).release is None
    assert [(each["rows"], each["sheet"]) for each in editor.catalogues()] == [(1, "firms")]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (["Ticker"], {}, "FIELD=COLUMN"),
        (["symbol=Ticker"], {}, "no field 'symbol'"),
        (["id=Ticker", "id=Short"], {}, "The id has one column"),
        (["id="], {}, "needs a column"),
        ([], {"sheet": "Firms"}, "--sheet is for an XLSX workbook"),
        ([], {"table": "firms"}, "--table is for a database"),
    ],
)
def test_a_bad_flag_is_named(tmp_path, columns, options, message):
    assert message in refusal_of(saved(tmp_path / "a.csv", FIRMS), *columns, **options)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.pdf", "%PDF-1.4\n", "a PDF"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1", "an old format of Excel"),
        ("a.xml", "<?xml version='1.0'?><firms><firm/></firms>", "XML, but not RDF/XML"),
        ("a.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML"),
        ("a.owl", "Prefix(:=<http://example.org/>)\nOntology()", "functional"),
        ("a.json", '{\n "@context": {}}', "JSON-LD"),
        ("a.html", "<!DOCTYPE html><p>Firms", "a web page"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\r", "not text"),
        ("a.md", "# Firms\n\nPellam makes pumps.\n", "text with no columns"),
    ],
)
def test_another_kind_of_file_is_named_with_the_kinds_that_are_read(tmp_path, name, content, kind):
    refusal = refusal_of(saved(tmp_path / name, content))
    assert kind in refusal and KINDS in refusal


def test_a_spreadsheet_of_opendocument_and_an_address_are_named_too(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    assert "OpenDocument" in refusal_of(tmp_path / "a.ods")
    assert "Save it as a file first" in refusal_of("https://example.org/a.csv")


def test_the_published_list_of_companies_loads():
    entries = listing_of(real_data("lists/sp500-constituents.csv"), "id=Symbol", "name=Security").entries
    assert (len(entries), entries[0]) == (503, Entry("MMM", "3M"))
