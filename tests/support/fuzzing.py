"""What must hold for any input to our own parsers. `python -m support.fuzzing NAME FLAG...` runs one under atheris."""

import gzip
import sys
from collections import Counter
from contextlib import nullcontext, suppress
from pathlib import Path

if __name__ == "__main__":
    import atheris

with (
    atheris.instrument_imports(include=["mentionary", "support.plain_scanner"], enable_loader_override=False)
    if __name__ == "__main__"
    else nullcontext()
):
    from mentionary.errors import MentionaryError
    from mentionary.evaluation.gold_formats import read_gold
    from mentionary.sources.wikipedia.dump_pages import read_pages
    from mentionary.sources.wikipedia.page_props import read_page_props
    from mentionary.sources.wikipedia.site import Site
    from mentionary.sources.wikipedia.templates import NestedTooDeep
    from mentionary.sources.wikipedia.wikitext import Scanner
    from mentionary.text.analyzer import analyzer_for
    from support.plain_scanner import PlainScanner, outcome

SITE = Site("testwiki", "en", "")
SCANNER, PLAIN_SCANNER = Scanner(SITE), PlainScanner(SITE)
NIF = "@prefix n: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> . "


def wikitext(data, folder):
    """The plain scanner's branches guide the fuzzer."""
    text = data.decode(errors="replace")
    assert outcome(SCANNER, text) == outcome(PLAIN_SCANNER, text)
    with suppress(NestedTooDeep):
        scanned = SCANNER.scan(text)
        edges = [
            0,
            *(edge for pair in zip(scanned.starts, scanned.ends, strict=True) for edge in pair),
            len(scanned.text),
        ]
        assert (edges, len(scanned.starts)) == (sorted(edges), len(scanned.targets))
        assert 0 <= scanned.prose_end <= len(scanned.text)
        "".join([scanned.text, *scanned.targets]).encode()


def pages(data, folder):
    (path := folder / "dump.xml").write_bytes(data)
    with suppress(MentionaryError):
        assert all(0 <= page.id < 2**63 and page.title for page in read_pages(path, 0, len(data), SITE, Counter()))


def sql(data, folder):
    (path := folder / "page_props.sql.gz").write_bytes(gzip.compress(data, 0))
    with suppress(MentionaryError):
        found = read_page_props(path)
        assert len(found.pages) == len(found.qids)


def tokens(data, folder):
    analysis = analyzer_for("en").analyze(text := data.decode(errors="surrogateescape"))
    bounds = list(zip(analysis.starts.tolist(), analysis.ends.tolist(), strict=True))
    edges = [0, *(edge for pair in bounds for edge in pair), len(text)]
    assert edges == sorted(edges)
    assert [text[start:end] for start, end in bounds if start < end] == [
        analysis.spellings[code] for code in analysis.tokens.codes
    ]


def gold(data, folder):
    """The first byte picks the format."""
    (folder / "RawText").mkdir(exist_ok=True)
    (folder / "RawText" / "a").write_text("Oslo is here.")
    (path := folder / f"gold.{('jsonl', 'tsv', 'xml', 'ttl')[sum(data[:1]) % 4]}").write_bytes(data[1:])
    with suppress(MentionaryError):
        for document in read_gold(path, "en").documents:
            assert all(0 <= start < end <= len(document.text) for start, end in document.titles)


SEEDS = {
    wikitext: [
        "A [[b|c]]s {{nowrap|[[d]]}} <ref name=a>e</ref> ''f'' [http://g h] &#x41;&amp; <!-- i --> [[%41&#66;]]",
        "[[File:a|thumb|b [[c]]]]\n{|\n| a || [[d]]\n|}\n* [[e]]\n<gallery>\nx|[[f]]</gallery><nowiki>[[</nowiki>",
    ],
    pages: [
        '<page><title>A</title><ns>0</ns><id>1</id><redirect title="B"/><revision><text>c</text></revision></page>'
    ],
    sql: [
        "  `pp_page` int,\n  `pp_propname` a,\n  `pp_value` b,\n"
        "INSERT INTO `a` VALUES (123456789012,'wikibase_item','Q123456789012'),(2,'disambiguation','\\'');\n"
    ],
    tokens: ["The U.S. and C++ é.\n\nMr. X’s 東京 カー a\u00adb 3.5%"],
    gold: [
        '0{"id": 1, "text": "Oslo", "links": [{"start": 0, "end": 4, "title": "Oslo"}]}',
        '0{"text": "Oslo", "index": [[0, 4]], "wikipedia_titles": ["Oslo"]}',
        "1-DOCSTART- (1)\nNew\tB\tNew York\tNew_\\u0059ork\thttp://en.wikipedia.org/wiki/A\nYork\tI\n\nis\n",
        '2<a><document docName="a"><annotation><mention>Oslo</mention><wikiName>Oslo</wikiName><offset>0</offset>'
        "<length>4</length></annotation></document></a>",
        f'3{NIF}<a> n:isString "Oslo" . <b> n:referenceContext <a> ; n:beginIndex 0 ; n:endIndex 4 ; '
        "<http://www.w3.org/2005/11/its/rdf#taIdentRef> <http://dbpedia.org/resource/Oslo> .",
    ],
}
TARGETS = {target.__name__: target for target in SEEDS}

if __name__ == "__main__":
    target = TARGETS[sys.argv.pop(1)]
    atheris.Setup(sys.argv, lambda data: target(data, Path()))
    atheris.Fuzz()
