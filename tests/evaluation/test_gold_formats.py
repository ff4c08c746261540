import json

import pytest

from mentionary import MentionaryError
from mentionary.evaluation.gold_formats import read_gold
from support.needs import real_data

TEXT = "Café Noir met Zork .\nOslo won"
TITLES = {(0, 9): ["Café Noir"], (14, 18): [], (21, 25): ["Oslo"]}
AIDA = (
    "-DOCSTART- (1 Test)\n"
    "Café\tB\tCafé Noir\tCaf\\u00e9_Noir\thttp://en.wikipedia.org/wiki/Caf%C3%A9_Noir\t1\t/m/1\n"
    "Noir\tI\tCafé Noir\tCaf\\u00e9_Noir\thttp://en.wikipedia.org/wiki/Caf%C3%A9_Noir\t1\t/m/1\n"
    "met\nZork\tB\tZork\t--NME--\n.\n\nOslo\tB\tOslo\tOslo\nwon\n\n"
)
NIF = """@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
@prefix its: <http://www.w3.org/2005/11/its/rdf#> .
<http://a/d> nif:isString "Café Noir met Zork .\\nOslo won"@en .
""" + "".join(
    f"<http://a/{a}> nif:referenceContext <http://a/d> ; nif:beginIndex {a} ;"
    f" nif:endIndex '{b}' ; its:taIdentRef <{uri}> .\n"
    for a, b, uri in [
        (21, 25, "https://en.wikipedia.org/wiki/Oslo"),
        (0, 9, "http://dbpedia.org/resource/Caf%C3%A9_Noir"),
        (14, 18, "http://aksw.org/notInWiki/Zork"),
        (10, 13, "http://de.dbpedia.org/resource/Met"),
    ]
)
OWN = json.dumps(
    {
        "text": TEXT,
        "links": [{"start": a, "end": b, "title": (titles or [None])[0]} for (a, b), titles in TITLES.items()],
    }
)
ZELDA = json.dumps({"id": 0, "text": TEXT, "index": list(TITLES), "wikipedia_titles": ["Café Noir", None, "Oslo"]})
WNED = '<?xml version="1.0" encoding="UTF-8"?>\n<a><document docName="one">{}</document></a>'.format(
    "".join(
        f"<annotation><mention>{TEXT[a:b]}</mention><wikiName>{''.join(titles)}</wikiName>"
        f"<offset>{a}</offset><length>{b - a}</length></annotation>"
        for (a, b), titles in TITLES.items()
    )
)


@pytest.mark.parametrize("save", [str.encode, lambda text: (text + "\n").replace("\n", "\r\n").encode("utf-8-sig")])
@pytest.mark.parametrize(
    ("name", "content"), {"a.tsv": AIDA, "a.TTL": NIF, "a.jsonl": OWN, "z.jsonl": ZELDA, "a.xml": WNED}.items()
)
def test_every_format_gives_the_same_document(tmp_path, name, content, save):
    (tmp_path / "RawText").mkdir()
    (tmp_path / "RawText" / "one").write_bytes(save(TEXT))
    (tmp_path / name).write_bytes(save(content))
    (document,) = read_gold(tmp_path / name, "en").documents
    assert (document.text.rstrip(), document.titles) == (TEXT, TITLES)


def test_flaws_are_counted_and_reading_goes_on(tmp_path):
    (path := tmp_path / "a.ttl").write_text(NIF.replace("'25'", "'250'").replace("Index 14", "Index 'x'"))
    gold = read_gold(path, "en")
    assert gold.documents[0].titles == {(0, 9): ["Café Noir"]}
    assert sorted(gold.flaws) == [
        "link to another wiki (left out)",
        "link without offsets (left out)",
        "span outside its text (left out)",
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", "word\tB\n", "line 1: an AIDA-CoNLL file must begin"),
        ("a.tsv", AIDA.replace("Café\tB", "Café\tI"), "line 2: the second column"),
        ("a.ttl", "not turtle", "not valid Turtle"),
        ("a.xml", "<a>", "not well-formed"),
        ("a.xml", WNED.replace('"one"', '"../one"'), "must be the name of a file"),
        ("a.jsonl", "", "no labelled mention"),
        ("a.jsonl", ZELDA.replace(", null", ""), "line 1"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(MentionaryError, match=f"{name}.*{cause}"):
        read_gold(tmp_path / name, "en")


@pytest.mark.parametrize(
    ("name", "linked"),
    {
        "wiki-dev.jsonl.gz": 37_032,
        "msnbc": 656,
        "msnbc/msnbc.xml": 656,
        "cweb.zelda.jsonl.gz": 11_116,
        "tweeki.zelda.jsonl.gz": 860,
        "reuters-128.ttl": 634,
        "kore50.ttl": 144,
        "spotlight.ttl": 330,
    }.items(),
)
def test_the_real_sets_have_their_known_sizes(name, linked):
    documents = read_gold(real_data(f"gold/{name}"), "en").documents
    assert sum(bool(titles) for document in documents for titles in document.titles.values()) == linked
