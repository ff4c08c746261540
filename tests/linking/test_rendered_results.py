"""The command, Python and files all give a text back with its links."""

import csv
import json

import pandas as pd
import pyarrow.parquet as pq
import pytest

from mentionary import MentionaryError
from support.catalogues import alone
from support.home import write_lines

MARS = "https://en.wikipedia.org/wiki/Mars"
TEXT, HTML = "We saw Mars <3. Mars!", f'We saw <a href="{MARS}">Mars</a> &lt;3. Mars!'


def test_python_renders_one_text_many_and_a_column(example):
    linker = example.linker()
    assert (linker.link(TEXT, render="html").rendered, linker.link(TEXT).rendered) == (HTML, None)
    assert [each.rendered for each in linker.link_many([TEXT, ""], render="html")] == [HTML, ""]
    assert linker.link_column(pd.Series([TEXT]), render="html").tolist() == [HTML]
    assert linker.link(TEXT, render="markdown", every_mention=True).rendered.count(f"[Mars]({MARS})") == 2
    for options in {"render": "pdf"}, {"render": "html", "markup": "markdown"}, {"every_mention": True}:
        with pytest.raises(MentionaryError, match=r"pdf|render it"):
            linker.link(TEXT, **options)


def test_the_command_prints_one_text_alone_and_puts_many_in_their_results(example, tmp_path):
    assert example.ok("link", TEXT, "--render", "HTML") == HTML
    assert json.loads(example.ok("link", TEXT, "--render", "html", "--format", "jsonl"))["rendered"] == HTML
    arguments = "link", "--input", write_lines(tmp_path / "in.jsonl", [{"id": "a", "text": TEXT}]), "--render", "html"
    assert json.loads(example.ok(*arguments))["rendered"] == HTML
    for name in "out.parquet", "out.csv":
        example.ok(*arguments, "--output", tmp_path / name)
    assert pq.read_table(tmp_path / "out.parquet")["rendered"].to_pylist() == [HTML]
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert list(rows) == [{"id": "a", "rendered": HTML}]


@pytest.mark.parametrize(("mark", "codec", "named"), [("\ufeff", "utf-16-be", "utf-16"), ("", "cp1252", "cp1252")])
def test_a_file_comes_back_with_its_own_bytes(example, tmp_path, mark, codec, named):
    page = mark + "<title>Mars</title>\r\n<p>Café on {}\r"
    (tmp_path / "page.html").write_bytes(page.format("Mars").encode(codec))
    arguments = "link", "--input", tmp_path / "page.html", "--render", "html", "--encoding", named
    with example.start(*arguments, text=False) as process:
        assert process.communicate()[0] == page.format(f'<a href="{MARS}">Mars</a>').encode(codec)


def test_a_catalogues_script_is_no_link(tmp_path):
    rows = [{"id": 1, "name": "Zorblat", "url": "javascript:alert(1)"}, {"id": 2, "name": "Quuxley", "url": "/q"}]
    result = alone(tmp_path, rows).linker().link("We met Zorblat and Quuxley.", render="html")
    assert (len(result.links), result.rendered) == (2, 'We met Zorblat and <a href="/q">Quuxley</a>.')
