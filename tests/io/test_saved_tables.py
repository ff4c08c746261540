"""Tables as people type them, and as spreadsheets save them."""

import csv
import json
import random
import zipfile
from datetime import date

import pandas as pd
import pytest
from openpyxl import Workbook

from mentionary import Editor, MentionaryError
from mentionary.io.catalogue_files import Entry, read_catalogue_file
from mentionary.io.document_files import DocumentFile, read_documents
from mentionary.io.example_files import read_example_file
from mentionary.io.rule_files import read_rule_file
from mentionary.io.type_files import read_type_file
from mentionary.orchestration.update import update, update_catalogue
from support.catalogues import alone
from support.forms import UPDATE_FORM
from support.home import labelled, write_lines

ACME = [Entry("A", "Acme Corp", ("Big Blue", "Itty Bitty"))]
TITLES = [[], [["Clients, as of May"]], [["Clients"], []], [["Exported", "3 May"], ["By", "Ada"], ["", "", ""]]]


def saved(path, content, encoding="utf-8"):
    path.write_bytes(content.encode(encoding))
    return path


def workbook(path, rows, **formats):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    book.save(path)
    return path


def sheet(path, rows):
    """As Excel saves it, with all rows of one width."""
    if path.suffix == ".xlsx":
        return workbook(path, rows)
    width = max(map(len, rows))
    with path.open("w", newline="", encoding="utf-16") as file:
        writer = csv.writer(file, delimiter=";" if path.suffix == ".csv" else "\t")
        writer.writerows([*row, *[""] * (width - len(row))] for row in rows)
    return path


def documents(path, log=print, **options):
    return [(each.id, each.text) for each in read_documents(DocumentFile(path, **options), log)]


@pytest.mark.parametrize("header", ["Exact case", "EXACT_CASE", "exact-case", " ExactCase "])
def test_a_header_matches_however_it_is_spelt(tmp_path, header):
    rows = [{"Kind": "never", "Phrase": "US", header: "yes"}]
    pd.DataFrame(rows).to_csv(tmp_path / "a.csv", index=False)
    pd.DataFrame(rows, index=[7]).to_parquet(tmp_path / "a.parquet")
    for path in tmp_path / "a.csv", tmp_path / "a.parquet", write_lines(tmp_path / "a.jsonl", rows):
        assert [rule.exact_case for rule in read_rule_file(path, log=pytest.fail)] == [True]


def test_the_column_that_is_spelt_as_asked_wins(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", [{"_id": {"oid": 1}, "body text": "No", "body_text": "Yes"}])
    assert documents(path, text_column="body_text") == [(None, "Yes")]


@pytest.mark.parametrize(
    "content",
    [
        "id,name,alias\nA,Acme Corp,Big Blue|Itty Bitty\n",
        "id,name,Synonyms\nA,Acme Corp,Big Blue; Itty Bitty\n",
        "id,name,alias,synonyms\nA,Acme Corp,Big Blue,Itty Bitty\n",
        'id,name,aliases\nA, "Acme Corp" , "Big Blue;Itty Bitty"\n',
        'id, name, aliases\nA, "Acme Corp", "Big Blue\nItty Bitty"\n',
        "id,name,aliases\nA,Acme Corp,\"['Big Blue', 'Itty Bitty']\"\n",
        "id,name,aliases,type,url,\nA,Acme Corp,Big Blue|Itty Bitty,#N/A,n/a\n#N/A,#N/A,#N/A,,,\n",
        "id,name,aliases\nA,Acme Corp,Big Blue|Itty Bitty,\nid,name,aliases\n",
        'Clients, "all" of them; May\n\nid;name;aliases\nA;Acme Corp;"Big Blue; Itty Bitty"\n',
        ",,\nid,name,aliases\nA,Acme Corp,Big Blue|Itty Bitty\n",
    ],
)
def test_a_typed_catalogue_gives_the_same_row(tmp_path, content):
    assert read_catalogue_file(saved(tmp_path / "a.csv", content)) == ACME


def test_accents_are_the_same_however_they_are_stored(tmp_path):
    path = saved(tmp_path / "a.csv", "type,title\nplace,Orle\u0301ans\n")
    assert read_type_file(path)["title"] == {"Orl\xe9ans": "place"}


def test_a_name_may_hold_a_separator(tmp_path):
    path, notes = saved(tmp_path / "a.csv", 'id,name,aliases\nA,Acme,"Acme, Inc."\n'), []
    assert read_catalogue_file(path, log=notes.append)[0].aliases == ("Acme, Inc.",)
    assert "line 2: 'Acme, Inc.' is one alias" in notes[0]
    saved(path, 'id,name,aliases\nA,Acme,"Acme, Inc.|Steins;Gate"\n')
    assert read_catalogue_file(path, log=pytest.fail)[0].aliases == ("Acme, Inc.", "Steins;Gate")


@pytest.mark.parametrize("seed", range(10))
def test_what_a_program_wrote_keeps_its_spaces_and_quotes(tmp_path, seed):
    chance = random.Random(seed)
    rows = [(str(id), "".join(chance.choices(['"', " ", ",", "\n", "a"], k=8))) for id in range(300)]
    with (path := tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *rows])
    assert documents(path) == rows


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt", "a.xlsx"])
def test_every_reader_takes_a_sheet_with_a_title(tmp_path, name, title):
    def file(*rows):
        return sheet(tmp_path / name, [*title, *rows])

    catalogue = file(["ID", "Name", "Aliases"], ["A", "Acme Corp", "Big Blue|Itty Bitty"])
    assert read_catalogue_file(catalogue, "utf-16") == ACME
    (rule,) = read_rule_file(file(["kind", "phrase"], ["never", "rose"]), "utf-16")
    assert (rule.phrase, rule.source[-1]) == ("rose", str(len(title) + 2))
    assert read_type_file(file(["type", "title"], ["place", "Bern"]), "utf-16")["title"] == {"Bern": "place"}
    (example,) = read_example_file(file(["id", "text"], ["1", 'A "[[Mars]]", b']), "utf-16")
    assert example.labelled.text == 'A "Mars", b'
    assert documents(file(["id", "text"], ["1", 'A "b", c']), encoding="utf-16") == [("1", 'A "b", c')]


def test_a_value_is_not_taken_for_a_header(tmp_path):
    with pytest.raises(MentionaryError, match=r"no column named text. Its columns are \['key', 'format', 'body'\]"):
        documents(saved(tmp_path / "a.csv", "key,format,body\n1,image,\n2,text,Mars\n3,text,Venus\n"))
    with pytest.raises(MentionaryError, match=r"no column named name. Its columns are \['id', 'label'\]"):
        read_catalogue_file(saved(tmp_path / "a.csv", "Clients\n\nid,label\n1,Acme\n"))
    assert documents(saved(tmp_path / "a.txt", "\tOn\ntext\nand more")) == [("a.txt", "\tOn\ntext\nand more")]
    assert len(read_example_file(saved(tmp_path / "a.txt", "[[Java]] has numbers, text, and more\n"))) == 1


def popularity(folder, cells):
    rows = "".join(f"{id};Town;{cell}\n" for id, cell in enumerate(cells))
    return [each.popularity for each in read_catalogue_file(saved(folder / "a.csv", "id;name;popularity\n" + rows))]


@pytest.mark.parametrize(
    "numbers",
    [
        {"1200,5": 1200.5, "1,200.5": 1200.5, "n/a": 0, "#N/A": 0, "1e3": 1000, ".5": 0.5},
        {"53.000": 53_000, "850": 850, "1.200.000": 1_200_000},
        {"53.000": 53_000, "0,5": 0.5, "1,250": 1.25},
        {"53.000": 53, "0.125": 0.125, "1,250": 1250},
        {"53 000": 53_000, "1\u202f200,5": 1200.5, "1'200": 1200, "12,34,567": 1_234_567},
    ],
)
def test_a_number_is_read_as_its_column_is_written(tmp_path, numbers):
    assert popularity(tmp_path, numbers) == list(numbers.values())


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["850", "53.000"], "line 3: the popularity '53.000' may be 53000 or 53. Write 53000 or 53"),
        (["1,250", "0.5", "0,5"], "line 2: the popularity '1,250' may be 1250 or 1.25"),
        *(([cell], "line 2: the popularity must be a number") for cell in ("-1", "1.2.3", "e5", ".", "1e999", "inf")),
    ],
)
def test_a_number_that_is_not_clear_is_refused(tmp_path, cells, message):
    with pytest.raises(MentionaryError, match=message):
        popularity(tmp_path, cells)


def test_a_stored_number_is_never_ambiguous(tmp_path):
    row = {"id": "A", "name": "Town", "popularity": 53.125}
    stored = workbook(tmp_path / "a.xlsx", [list(row), list(row.values())], C2="0.0E+00")
    for path in stored, write_lines(tmp_path / "a.jsonl", [row]):
        assert read_catalogue_file(path)[0].popularity == 53.125


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (7, '"P-"0000', "P-0007"),
        (7, r"\P\-0000", "P-0007"),
        (123456, '"P-"0000', "P-123456"),
        (1002, "000-000", "001-002"),
        (1.1, "0.00", "1.10"),
        (0.5, "#.0#", ".5"),
        (1234567.5, "#,##0_);[Red](#,##0)", "1,234,568"),
        (-7, "000", "-007"),
        (0.125, "0.0%", "12.5%"),
        (7, '"No. "General', "No. 7"),
        ("x7", '"P-"@', "P-x7"),
        (123456789012345, "General", "123456789012345"),
        (0.00001, "@", "0.00001"),
        (date(2024, 5, 3), "yyyy-mm-dd", "2024-05-03"),
    ],
)
def test_a_cell_gives_what_it_shows(tmp_path, value, number_format, shown):
    path = workbook(tmp_path / "a.xlsx", [["id", "name"], [value, "Acme"]], A2=number_format)
    assert read_catalogue_file(path)[0].id == shown


@pytest.mark.parametrize(
    ("value", "number_format", "cause"),
    [
        (12345678901234567, "General", "keeps only 15 digits"),
        (date(2024, 3, 1), "d-mmm", "took for a date"),
        (1200, "0.00E+00", "not understood"),
        ('="P-"&ROW()', "General", "a formula with no stored value"),
    ],
)
def test_a_cell_that_cannot_be_known_is_refused_only_if_it_is_used(tmp_path, value, number_format, cause):
    path = workbook(tmp_path / "a.xlsx", [["id", "name"], [value, "Acme"]], A2=number_format)
    with pytest.raises(MentionaryError, match=f"row 2: the cell A2 .*{cause}"):
        read_catalogue_file(path)
    workbook(path, [["other", "id", "name"], [value, "A", "Acme"]], A2=number_format)
    assert read_catalogue_file(path) == [Entry("A", "Acme")]


def test_a_workbook_gives_its_first_visible_sheet_with_stored_values_and_no_errors(tmp_path):
    book = Workbook()
    hidden, visible = book.active, book.create_sheet()
    for row in ["id", "name", "aliases", "url"], ["A", "=X1", "#N/A", "=X2"]:
        visible.append(row)
    hidden.append(["id", "name"])
    hidden.sheet_state, book.active = "hidden", 1
    book.save(tmp_path / "new.xlsx")
    with zipfile.ZipFile(tmp_path / "new.xlsx") as new, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as computed:
        for name in new.namelist():
            content = new.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            content = content.replace(b"><f>", b' t="str"><f>').replace(b"X1</f><v>", b"X1</f><v>Acme")
            computed.writestr(name, content)
    assert read_catalogue_file(tmp_path / "a.xlsx") == [Entry("A", "Acme")]


@pytest.mark.parametrize(
    ("written", "given", "cure"),
    [
        ("utf-8-sig", "cp1252", "mark of UTF-8. Leave out --encoding"),
        ("utf-8-sig", "utf-16", "mark of UTF-8. Leave out --encoding"),
        ("utf-16", "latin-1", "give --encoding utf-16"),
        ("utf-16", "UTF8", "give --encoding utf-16"),
        ("utf-32", "utf-16", "give --encoding utf-32"),
    ],
)
def test_an_encoding_that_the_file_belies_is_refused(tmp_path, written, given, cure):
    path = saved(tmp_path / "a.csv", "id,text\n1,Zoë\n", written)
    with pytest.raises(MentionaryError, match=cure):
        documents(path, encoding=given)
    assert documents(path, encoding=written.removesuffix("-sig")) == [("1", "Zoë")]


def test_each_command_names_the_columns_that_it_does_not_use(example, tmp_path):
    home, links = example.copy(tmp_path), json.dumps(labelled("Mars", "Mars", "Mars")["links"])
    for command, row in (
        (["catalogue", "load"], {"id": "A", "name": "Acme"}),
        (["rule", "import"], {"kind": "never", "phrase": "rose"}),
        (["retrain", "--examples"], {"text": "The [[Mars|red one]] rose."}),
        (["link", "--input"], {"text": "Mars"}),
        (["link", "Mars", "--only"], {"title": "Mars"}),
        (["evaluate"], {"text": "Mars", "links": links}),
    ):
        pd.DataFrame([row | {"Remarks": "x"}]).to_csv(path := tmp_path / "a.csv", index=False)
        outcome = home.run(*command, path)
        assert (outcome.code, outcome.err.count("'Remarks'")) == (0, 1), outcome.err


def test_python_and_the_dags_name_them_too(tmp_path, caplog):
    caplog.set_level("INFO", "airflow.task.mentionary")
    home, log = alone(tmp_path), []
    rows = write_lines(tmp_path / "a.jsonl", [{"id": id, "name": "Acme", "alais": "x"} for id in "AB"])
    rules = saved(tmp_path / "a.csv", "kind,phrase,case\nnever,rose,yes\n")
    with home.active():
        assert sum("'alais' is not used" in note for note in Editor.open().load_catalogue(rows).notes) == 1
        update_catalogue({"file": str(rows), "language": "", "encoder": "", "remove": False, "corpus": None})
        log += caplog.messages
        update(UPDATE_FORM | {"rules_file": str(rules)}, log.append)
    assert [sum(name in line for line in log) for name in ("'alais' is not used", "'case' is not used")] == [1, 1]


def test_a_folder_names_each_unused_column_once(tmp_path):
    notes = []
    for name in "abc":
        saved(tmp_path / f"{name}.csv", "text,date,\nMars,today,x\n")
    assert len(documents(tmp_path, notes.append)) == 3
    assert [note.split("the column ")[1].split(" is")[0] for note in notes] == ["'date'", "'no. 3'"]
