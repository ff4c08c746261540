import gzip

import pytest

from mentionary import MentionaryError
from mentionary.sources.wikipedia.folders import find_beside, find_dump_files
from support.dumps import dump, header

STUB = header() + '<page><title>A</title><id>1</id><revision><text bytes="9" id="5" /></revision></page></mediawiki>'
LOG = header() + "<logitem><id>1</id></logitem></mediawiki>"


def folder_of(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(gzip.compress(text.encode()))
    return folder


def test_stubs_logs_and_repeats_are_skipped_with_a_note(tmp_path):
    others = {
        "enwiki-1-stub-articles.xml.gz": STUB,
        "enwiki-1-pages-logging3.xml.gz": LOG,
        "enwiki-1-abstract.xml.gz": "<feed></feed>",
        "enwiki-1-pages-meta-history1.xml-p1p9.gz": dump({"A": "b"}),
        "renamed.xml.gz": STUB,
        "renamed-too.xml.gz": LOG,
    }
    folder, notes = folder_of(tmp_path, others | {"enwiki-1-pages-articles.xml.gz": dump({"A": "b"})}), []
    assert [file.name for file in find_dump_files([folder], notes.append)] == ["enwiki-1-pages-articles.xml.gz"]
    assert sorted(note.partition(" is ignored")[0] for note in notes) == [str(folder / name) for name in sorted(others)]


def test_a_history_alone_is_a_dump_but_stubs_alone_are_not(tmp_path):
    folder_of(tmp_path, {"stub-articles.xml.gz": STUB})
    with pytest.raises(MentionaryError, match="no page's text"):
        find_dump_files([tmp_path], print)
    folder_of(tmp_path, {"pages-meta-history.xml.gz": dump({"A": "b"})})
    assert find_dump_files([tmp_path], print) == [tmp_path / "pages-meta-history.xml.gz"]


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"enwiki-20260101-page_props.sql.gz": "", "enwiki-20260201-page_props.sql.gz": ""}, 0),
        ({"enwiki-20250101-page_props.sql.gz": "", "enwiki-20250201-page_props.sql.gz": ""}, 1),
        ({"dewiki-20260101-page_props.sql.gz": ""}, None),
        ({"enwikiquote-20260101-page_props.sql.gz": ""}, None),
        ({"page_props.sql.gz": "-- Host: db1    Database: dewiki\n"}, None),
        ({"page_props.sql.gz": "-- Host: db1    Database: enwiki\n"}, 0),
        ({"page_props.sql.gz": ""}, 0),
    ],
)
def test_the_table_of_the_same_wiki_is_chosen_and_best_of_the_same_date(tmp_path, files, chosen):
    pages, notes = folder_of(tmp_path, files) / "enwiki-2026-01-01-p1p9.xml.bz2", []
    found = find_beside([pages], "enwiki", "page_props.sql.gz", notes.append)
    assert (found, len(notes)) == ((None, 1) if chosen is None else (tmp_path / list(files)[chosen], 0))
