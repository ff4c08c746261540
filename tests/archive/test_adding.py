"""Adding, replacing and erasing documents, alone and beside other writers."""

import datetime
import os
import threading
import time

import duckdb
import pandas as pd
import pytest
from deltalake import DeltaTable
from openpyxl import Workbook

from mentionary import Archive, MentionaryError
from mentionary.archive import adding, transactions
from mentionary.build.executor import batch_linking
from mentionary.storage.delta_table import DeltaFolder, Overtaken
from support.archives import STORIES, archive_of, ids, stored_rows, with_stories
from support.home import Home, write_lines
from support.object_store import running_store

OPTIONS = [(), ("--spot", "names", "--top-k", "2", "--explain"), ("--entities", "--type", "person,place")]


def added(home, *arguments):
    return tuple(home.json("archive", "add", *arguments).values())


def dates_of(home, *cells):
    path = home.folder / "dated.csv"
    pd.DataFrame({"Id": range(len(cells)), "Published": cells, "Text": "NASA"}).to_csv(path, index=False, sep=";")
    outcome = home.run("archive", "add", path, "--date-column", "published")
    return outcome.err if outcome.code else [row["date"] and str(row["date"]) for row in stored_rows(home)]


@pytest.mark.parametrize("options", OPTIONS)
def test_the_results_are_those_of_link(home, options):
    stories = [*STORIES, {"id": "s", "text": "Planet Mercury", "spans": [[7, 14]], "context": "orbit of the Sun"}]
    with_stories(home, [*stories, {"id": "t", "text": "We saw the Java Sea."}, {"id": "u", "text": ""}], *options)
    source = "--input", home.folder / "stories.jsonl"
    assert home.ok("archive", "links") == home.ok("link", *source, *options)
    for suffix in "jsonl", "csv", "parquet":
        paths = [home.folder / f"{name}.{suffix}" for name in ("archived", "linked")]
        home.ok("archive", "links", "--output", paths[0])
        home.ok("link", *source, *options, "--output", paths[1])
        assert paths[0].read_bytes() == paths[1].read_bytes()


def test_the_same_id_replaces_a_document_and_an_unchanged_one_is_not_linked(filled, monkeypatch):
    path, version = filled.folder / "stories.jsonl", DeltaTable(filled.path / "archive").version()
    with monkeypatch.context() as patch:
        patch.setattr(transactions, "link_rows", None)
        assert added(filled, path) == (0, 0, 5)
    assert DeltaTable(filled.path / "archive").version() == version
    later = write_lines(filled.folder / "later.jsonl", [{"id": "7", "text": "Rome"}, {"id": "f", "text": "Rome"}])
    assert added(filled, path, later) == (1, 1, 4)
    assert added(filled, later, path) == (0, 1, 5)  # the later file wins
    assert ids(filled.json("archive", "find", "Rome")) == ["f", "e"]
    assert len(DeltaTable(filled.path / "archive").file_uris()) == 1


def test_each_document_keeps_its_options_and_an_add_with_none_takes_the_last(home):
    archive = archive_of(home)
    archive.add(STORIES[:1], type="person")
    assert (
        "options of the last add: type"
        in home.run("archive", "add", write_lines(home.folder / "b.jsonl", STORIES[2:3])).err
    )
    archive.add(STORIES[1:2], spot="all")
    home.ok("rule", "always", "Sun", "James Gosling")
    archive.relink()
    found = [{link.title for link in result} for result in archive.links()]
    assert found == [{"James Gosling"}, {"James Gosling"}, {"NASA", "Jakarta"}]


def test_frames_texts_pages_and_standard_input_are_taken(home, monkeypatch):
    archive, page = archive_of(home), home.folder / "page.html"
    frame = pd.DataFrame(
        {"key": [1, 2], "body": ["NASA \ud800", None], "day": pd.to_datetime(["2005-03-04", None])}, dtype=object
    )
    assert archive.add(frame, ["Rome", "Rome"], text_column="body", id_column="key", date_column="day") == (3, 0, 0)
    page.write_text("<p class=x>They thanked <b>NASA</b> &amp; left.</p>")
    archive.add(page)
    monkeypatch.setattr("sys.stdin", write_lines(home.folder / "piped", [{"id": "in", "text": "NASA"}]).open())
    assert added(home, "-") == (1, 0, 0)
    found = home.json("archive", "find", "NASA")
    assert [(row["id"], row["date"]) for row in found] == [(1, "2005-03-04"), ("in", None), ("page.html", None)]
    assert found[2]["snippet"] == "They thanked [NASA] & left."
    with pytest.raises(MentionaryError, match="Document 1: no 'body'"):
        archive.add([{"text": "NASA"}], text_column="body")


def test_dates_are_read_as_they_are_written(home):
    cells = (
        "2005-03-04",
        "2005-03-04T23:30:00-08:00",
        "4 March 2005",
        "Mar 4, 2005",
        "04-MAR-2005 15:01:01.79",
        "4.3.2005",
    )
    cells += "Fri, 04 Mar 2005 10:00:00 GMT", "2005/03/04", "20050304", "1109937600", "1109937600000"
    assert dates_of(home, *cells, "") == ["2005-03-04"] * len(cells) + [None]


@pytest.mark.parametrize(("other", "meant"), [("25/12/2004", "2005-04-03"), ("12/25/2004", "2005-03-04")])
def test_a_file_may_show_which_of_day_and_month_is_first(home, other, meant):
    assert dates_of(home, "03/04/2005", other) == [meant, "2004-12-25"]


def test_a_workbooks_dates_are_taken_whatever_their_format(home):
    (book := Workbook()).active.append(["id", "date", "text"])
    book.active.append(["x", datetime.datetime(2005, 3, 4, 10), "NASA"])
    book.active["B2"].number_format = "mm-dd-yy"
    book.save(home.folder / "news.xlsx")
    home.ok("archive", "add", home.folder / "news.xlsx")
    assert stored_rows(home)[0]["date"] == datetime.date(2005, 3, 4)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["03/04/2005"], "is ambiguous: it may be 3 April or 4 March"),
        (["Thu 3-4-2005 10:00", "13/04/2005", "04/13/2005"], "is ambiguous"),
        (["03 04 2005"], "is ambiguous"),
        (["13/04/05"], "a year of four digits"),
        (["March 2005"], "needs a day"),
        (["38415"], "38415"),
        (["2005-02-30"], "is no date"),
        (["yesterday"], "is no date"),
    ],
)
def test_a_date_that_is_in_doubt_is_refused_by_its_row(filled, cells, cause):
    message = dates_of(filled, "2005-01-01", *cells)
    assert "dated.csv, line 3: " in message
    assert cause in message
    assert len(stored_rows(filled)) == len(STORIES)


def test_a_repeated_id_refuses_all_files(home):
    good = write_lines(home.folder / "good.jsonl", STORIES)
    bad = write_lines(
        home.folder / "bad.jsonl", [{"id": 1, "text": "a"}, {"id": 2, "text": "b"}, {"id": "1", "text": "c"}]
    )
    assert "bad.jsonl, line 3: the id '1' is in an earlier row" in home.error("archive", "add", good, bad)
    assert "There is no archive" in home.error("archive", "links")


def test_a_removed_document_is_in_no_file(filled):
    secret = {"id": "whistleblower-77", "text": "Xylophonist Yarrowgate met NASA."}
    with_stories(filled, [secret])
    with_stories(filled, [secret | {"text": secret["text"] + " Again."}])
    reader = archive_of(filled)
    assert len(reader.find("NASA")) == 3
    assert "no document 'z'" in filled.error("archive", "remove", "a", "z")
    filled.ok("archive", "remove", secret["id"], "7")

    assert ids(stored_rows(filled)) == ["a", "b", "c", "e"]
    assert reader.find("NASA")["id"].tolist() == ["c", "b"]
    for path in (path for path in (filled.path / "archive").rglob("*") if path.is_file()):
        content = repr(pd.read_parquet(path).to_dict()) if path.suffix == ".parquet" else repr(path.read_bytes())
        assert "whistleblower" not in content
        assert "Yarrowgate" not in content
    assert reader.remove("a", "b", "c", "e") == 4
    assert (reader.top().empty, reader.quality().empty, reader.relink()) == (True, True, (0, 0, []))


def test_old_versions_go_after_an_hour_and_nothing_else_does(filled):
    folder = filled.path / "archive"
    (orphan := folder / "0-of-a-writer-that-died.parquet").write_bytes(b"")
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - 7200,) * 2)
    filled.ok("cleanup")
    with_stories(filled, [{"id": "f", "text": "Rome"}], "--spot", "names")
    assert not orphan.exists()
    assert len(list(folder.glob("*.parquet"))) == 2
    assert len(list(archive_of(filled).links())) == len(STORIES) + 1


def test_only_the_new_files_of_an_inbox_are_added_as_it_was_read_before(home):
    (inbox := home.folder / "inbox").mkdir()
    assert added(home, inbox, "--new-files") == (0, 0, 0)
    write_lines(inbox / "1.jsonl", [{"id": 1, "body": "NASA"}, {"id": 2, "body": "Rome"}])
    assert added(home, inbox, "--new-files", "--text-column", "body") == (2, 0, 0)
    home.ok("archive", "remove", "1")
    write_lines(inbox / "2.jsonl", [{"id": 3, "body": "NASA"}])
    assert added(home, inbox, "--new-files") == (1, 0, 0)
    assert ids(stored_rows(home)) == ["2", "3"]


def test_pandas_and_duckdb_read_it_without_us(filled):
    filled.ok("rule", "never", "NASA")
    filled.ok("archive", "relink")
    table = DeltaTable(filled.path / "archive")
    assert table.to_pandas(engine="datafusion")["text"].tolist() == [story["text"] for story in STORIES]
    query = (
        "SELECT id FROM (SELECT id, unnest(links) AS link FROM read_parquet(?)) WHERE link.title IN ('Jakarta', 'NASA')"
    )
    assert duckdb.execute(query, [table.file_uris()]).fetchall() == [("a",), ("b",)]


def test_a_large_job_runs_on_dask_and_goes_on_after_it_was_stopped(filled, monkeypatch):
    monkeypatch.setattr(batch_linking, "CHUNK_DOCUMENTS", 3)
    monkeypatch.setattr(adding, "FILE_BYTES", 10_000)
    many = [{"id": f"n{number}", "text": f"NASA launched {number} probes."} for number in range(60)]
    path, writing = write_lines(filled.folder / "many.jsonl", many), batch_linking.writing

    def stop_after_ten(part):
        if len(list(part.parent.glob("[!.]*"))) == 10:
            raise KeyboardInterrupt
        return writing(part)

    with monkeypatch.context() as patch:
        patch.setattr(batch_linking, "writing", stop_after_ten)
        assert filled.run("archive", "add", path).code
    assert len(stored_rows(filled)) == len(STORIES)
    filled.ok("rule", "never", "Venus")
    filled.ok("archive", "relink")  # which leaves the other job's parts alone
    filled.ok("rollback")
    filled.ok("archive", "relink")
    assert "Going on after" in filled.run("archive", "add", path).err
    assert list(archive_of(filled).links()) == list(filled.linker().link_many([*STORIES, *many]))
    assert len(DeltaTable(filled.path / "archive").file_uris()) > 1


@pytest.mark.parametrize("ours", ["add", "relink", "remove"])
@pytest.mark.parametrize("theirs", ["add", "remove"])
def test_a_writer_that_another_machine_overtakes_loses_nothing(filled, monkeypatch, ours, theirs):
    archive, commit = archive_of(filled), DeltaFolder.commit
    filled.ok("rule", "never", "Jakarta")

    def overtaken(*arguments):
        monkeypatch.setattr(DeltaFolder, "commit", commit)
        monkeypatch.setattr(transactions.ArchiveWriter, "folder", filled.folder / "elsewhere")
        filled.ok("archive", *(("remove", "b") if theirs == "remove" else ("add", late, "--release", "1")))
        commit(*arguments)

    late = write_lines(filled.folder / "late.jsonl", [{"id": "late", "text": "Jakarta"}])
    monkeypatch.setattr(DeltaFolder, "commit", overtaken)
    {
        "add": lambda: archive.add([{"id": "own", "text": "Rome"}]),
        "relink": archive.relink,
        "remove": lambda: archive.remove("c"),
    }[ours]()
    expected = (
        {"a", "b", "c", "7", "e"} ^ {"b" if theirs == "remove" else "late"} ^ {{"add": "own", "remove": "c"}.get(ours)}
    )
    assert sorted(ids(stored_rows(filled))) == sorted(filter(None, expected))
    assert archive.find("Jakarta").empty == (ours == "relink")


def test_readers_see_a_change_whole_while_writers_work_side_by_side(home, monkeypatch):
    monkeypatch.setattr(adding, "FILE_BYTES", 1)
    archive, seen = archive_of(home), set()
    archive.add([{"id": f"first-{number}", "text": "NASA"} for number in range(3)])

    def write(name):
        own = Archive.open(home.path)
        for turn in range(3):
            own.add([{"id": f"{name}-{turn}-{number}", "text": "NASA"} for number in range(3)])
        own.remove(*(f"{name}-0-{number}" for number in range(3)))

    writers = [threading.Thread(target=write, args=[name]) for name in "xy"]
    for each in writers:
        each.start()
    while any(each.is_alive() for each in writers):
        seen.add(len(archive.find("NASA")) % 3)
    assert seen == {0}
    assert len(archive.find("NASA")) == 15


def test_a_folder_of_other_files_a_newer_format_and_damage_are_refused(filled, tmp_path):
    filled.settings = filled.settings | {"archive": filled.folder}
    assert "has other files in it" in filled.error("archive", "add", filled.folder / "stories.jsonl")
    filled.settings.pop("archive")
    (path,) = (filled.path / "archive").glob("*.parquet")
    path.write_bytes((whole := path.read_bytes())[:40] + bytes([whole[40] ^ 1]) + whole[41:])
    assert "is missing or damaged" in filled.error("archive", "links")
    table = DeltaTable(filled.path / "archive")
    table.alter.set_table_properties({"mentionary.format": "2"}, raise_if_not_exists=False)
    assert "from a newer Mentionary" in filled.error("archive", "top")


def test_an_export_needs_a_place_for_its_archive(home, tmp_path):
    home.ok("export", tmp_path / "shared" / "home")
    export, path = Home(tmp_path / "shared"), write_lines(tmp_path / "stories.jsonl", STORIES)
    assert "Set MENTIONARY_ARCHIVE" in export.error("archive", "add", path)
    export.settings["archive"] = tmp_path / "kept"
    export.ok("archive", "add", path)
    assert ids(export.json("archive", "find", "NASA")) == ["c", "b"]


def test_it_lives_in_an_object_store(home, tmp_path):
    (tmp_path / "store").mkdir()
    with running_store(tmp_path / "store") as store:
        home.settings = home.settings | {"archive": (url := store.new_url())}
        assert "There is no archive" in home.error("archive", "top")
        with_stories(home).ok("rule", "never", "Jakarta")
        assert home.json("archive", "relink")["changed"] == ["a", "b"]
        first, second = DeltaFolder(url, 1), DeltaFolder(url, 1)
        assert first.latest() == second.latest()
        first.commit([], [], {"first": 1})
        with pytest.raises(Overtaken):
            second.commit([], [], {"second": 1})
        home.ok("archive", "remove", "b")
        assert ids(home.json("archive", "find", "NASA")) == ["c"]
        assert len(store.files.glob(f"{url}/*.parquet")) == 1
        assert "in 1 of 4 documents" in home.ok("rule", "never", "NASA", "--dry-run", "--on", "archive")
    assert not (home.path / "archive").exists()
