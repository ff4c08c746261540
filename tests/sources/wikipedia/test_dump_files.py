import bz2
import gzip
import random
from collections import Counter
from itertools import pairwise

import pytest

from mentionary import MentionaryError
from mentionary.sources.wikipedia import dump_pages as reader
from mentionary.sources.wikipedia.dump_files import read_site
from mentionary.sources.wikipedia.page_props import read_page_props
from support.dumps import dump, header, page
from support.needs import real_data

PROPS = b"""CREATE TABLE `page_props` (
  `pp_page` int NOT NULL,
  `pp_propname` varbinary(60) NOT NULL,
  `pp_value` blob NOT NULL,
  `pp_sortkey` float DEFAULT NULL,
  PRIMARY KEY (`pp_page`,`pp_propname`)
);
INSERT INTO `page_props` VALUES (1,'defaultsort','\xff\\'),(7,\\'wikibase_item\\',\\'Q7',NULL);
INSERT INTO `page_props` VALUES (1,'wikibase_item','Q42',NULL);
INSERT INTO `page_props` VALUES
(2,'disambiguation','',NULL),
(3,'wikibase_item','Q5',0.5);
"""


def read(path, start=0, end=1 << 40):
    dropped = Counter()
    return list(reader.read_pages(path, start, end, read_site(path), dropped)), dropped


def multistream(data):
    return b"".join(bz2.compress(data[start : start + 70_000]) for start in range(0, len(data), 70_000))


@pytest.mark.parametrize("pack", [bytes, lambda data: bz2.compress(data, 1), multistream])
def test_any_split_of_a_file_gives_each_page_once(tmp_path, pack):
    chance = random.Random(0)
    pages = {f"Page {number}": chance.randbytes(chance.choice([1, 50, 900, 70_000])).hex() for number in range(40)}
    (path := tmp_path / "dump").write_bytes(pack(dump(pages).encode()))
    size = path.stat().st_size
    for parts in 1, 2, 7, 20:
        cuts = [0, *sorted(chance.sample(range(size), parts - 1)), size]
        found = [(page.title, page.text) for start, end in pairwise(cuts) for page in read(path, start, end)[0]]
        assert found == list(pages.items())


def test_bad_pages_are_counted_and_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PAGE_BYTES", 2000)
    body = [
        page("First", "a"),
        page("Broken", "b").replace("</text>", ""),
        page("Unclosed", "b").replace("</page>", ""),
        page("Entity", "b").replace(">b<", ">&bomb;<"),
        page("Huge", "c" * 3000),
        page("Talk:First", "d", namespace=1),
        page("", "e"),
        page("Away", "#REDIRECT [[Category:X]]"),
        page("Last", "f"),
    ]
    (path := tmp_path / "dump.xml").write_text(header() + "".join(body) + "</mediawiki>")
    pages, dropped = read(path)
    assert [page.title for page in pages] == ["First", "Last"]
    assert dropped == {
        "page with broken XML": 3,
        "page over the size limit": 1,
        "page in another namespace": 1,
        "page without a title or an id": 1,
        "redirect out of the articles": 1,
    }


def test_old_and_new_schemas(tmp_path):
    body = """
    <page><title>Old</title><id>1</id><revision><text>#redirect [[new#Part]]</text></revision></page>
    <page><title>Talk:Old</title><id>2</id><revision><text>chat</text></revision></page>
    <page><title>Slots</title><ns>0</ns><id>3</id>
      <revision><content><text>extra</text></content><text>main</text></revision></page>
    <page><title>Hidden</title><ns>0</ns><id>4</id><revision><text deleted="deleted" /></revision></page>
    <page><title>Alias</title><ns>0</ns><id>5</id><redirect title="Slots" /><revision><text /></revision></page>"""
    (path := tmp_path / "dump.xml").write_text(header() + body + "</mediawiki>")
    assert [page[:4] for page in read(path)[0]] == [
        (1, "Old", "New", ""),
        (3, "Slots", None, "main"),
        (4, "Hidden", None, ""),
        (5, "Alias", "Slots", ""),
    ]


def test_page_props(tmp_path):
    (path := tmp_path / "page_props.sql.gz").write_bytes(gzip.compress(PROPS))
    *columns, newest_page = read_page_props(path)
    assert ([column.tolist() for column in columns], newest_page) == ([[1, 3], [42, 5], [2]], 3)


def test_another_table_is_refused():
    with pytest.raises(MentionaryError, match="not a dump of the page_props table"):
        read_page_props(real_data("dumps/simplewiki-change_tag_def.sql.gz"))
