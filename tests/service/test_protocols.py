import json
from urllib.parse import quote_plus

import pytest
import spacy
import spotlight
from rdflib import RDF, Graph, Literal, URIRef
from requests import HTTPError

from mentionary.evaluation.gold_formats import read_gold
from mentionary.service.protocols.nif import ITS, NIF
from support.home import write_lines
from support.needs import real_data
from support.service import serving

TEXT = '😀 """Mercury""" is the <b>closest</b> planet to the Sun,\r\nsays Zork\\.'
PLANET, DBPEDIA = "Mercury_(planet)", "http://dbpedia.org/resource/"


def request_for(text, spans=()):
    graph, context = Graph(), URIRef(f"http://example.org/d#char=0,{len(text)}")
    graph += [(context, RDF.type, NIF.Context), (context, NIF.isString, Literal(text, "en"))]
    for number, (start, end) in enumerate(spans):
        node = URIRef(f"http://example.org/span{number}")
        graph += [
            (node, NIF.referenceContext, context),
            (node, NIF.beginIndex, Literal(start)),
            (node, NIF.endIndex, Literal(str(end))),
        ]
    return graph.serialize(format="turtle")


def post_nif(service, turtle):
    return service.post("/nif", content=turtle, headers={"Content-Type": "application/x-turtle; charset=UTF-8"})


def linked(service, turtle):
    graph = Graph().parse(data=post_nif(service, turtle).raise_for_status().content, format="turtle")
    (text,) = map(str, graph.objects(None, NIF.isString))
    found = {}
    for node, uri in graph.subject_objects(ITS.taIdentRef):
        start, end, _ = (graph.value(node, name).value for name in (NIF.beginIndex, NIF.endIndex, ITS.taConfidence))
        assert text[start:end] == str(graph.value(node, NIF.anchorOf))
        found[start, end] = str(uri)
    return text, found


def test_nif_with_spans_and_without(service):
    zork = TEXT.index("Zork"), TEXT.index("Zork") + 4
    given = {(5, 12): DBPEDIA + PLANET, zork: "http://aksw.org/notInWiki/Zork"}
    assert linked(service, request_for(TEXT, [zork, (5, 12)])) == (TEXT, given)
    assert {DBPEDIA + PLANET, DBPEDIA + "Sun"} <= set(linked(service, request_for(TEXT))[1].values())
    assert linked(service, "\ufeff" + request_for(TEXT).replace("😀", "\\uD83D\\uDE00")) == linked(
        service, request_for(TEXT)
    )


@pytest.mark.parametrize(
    ("turtle", "cause"),
    [
        ("<a> <b> ", "not valid Turtle"),
        (b"\xff", "not valid Turtle"),
        ("", "no nif:isString"),
        (request_for("Mars", [(2, 9)]), "is out of range"),
        (request_for("Mars", [("x", 2)]), "needs a whole nif:beginIndex"),
        (request_for("Mars").replace("example.org/d", "example.org/a b"), "not valid"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_turtle_is_refused(service, turtle, cause):
    reply = post_nif(service, turtle)
    assert (reply.status_code, cause in reply.text) == (400, True), reply.text


def test_gerbils_own_requests_are_answered(service, example):
    requests = real_data("gold/gerbil-requests.ttl").read_text().split("@prefix rdf: ")[1:]
    replies = [linked(service, "@prefix rdf: " + each) for each in requests]
    assert [sorted(found) for _, found in replies] == [
        [(each.start, each.end) for each in example.linker().link(text)] for text, _ in replies
    ]
    assert len(replies) == 50


def test_scoring_through_nif_equals_evaluate(new_home, tmp_path):
    path, rows = real_data("gold/kore50.ttl"), []
    documents = read_gold(path, "en").documents
    links = (
        f"[[{titles[0]}|{each.text[start:end]}]]"
        for each in documents[::2]
        for (start, end), titles in each.titles.items()
    )
    home = new_home({"Names": ", ".join(links)})
    with serving(home) as client:
        for each in documents:
            found = linked(client, request_for(each.text, each.titles))[1]
            answers = [
                {"start": start, "end": end, "title": uri} for (start, end), uri in found.items() if DBPEDIA in uri
            ]
            rows.append({"id": each.id, "links": answers})
    (through,), (direct,) = (
        home.json("evaluate", path, *how) for how in (["--predictions", write_lines(tmp_path / "r", rows)], [])
    )
    assert (through["right"], through["answers"]) == (direct["right"], direct["answers"])
    assert 40 < direct["right"] < direct["answers"]


@pytest.fixture
def rest(service, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return f"{service.url}/rest"


def test_pyspotlight_annotates(rest, example):
    resources, links = (
        spotlight.annotate(f"{rest}/annotate", TEXT, confidence=0.3),
        example.linker().link(TEXT, threshold=0.3),
    )
    assert [(each["surfaceForm"], each["offset"], each["similarityScore"]) for each in resources] == [
        (each.mention, each.start, each.score) for each in links
    ]
    assert resources[0]["URI"] == DBPEDIA + PLANET
    most = max(each["support"] for each in resources)
    assert {each["support"] for each in spotlight.annotate(f"{rest}/annotate", TEXT, support=most - 1)} == {most}
    with pytest.raises(spotlight.SpotlightException, match="No Resources"):
        spotlight.annotate(f"{rest}/annotate", "nothing")


def test_candidates_and_spots_are_objects_or_lists(rest, service):
    (form,) = spotlight.candidates(f"{rest}/candidates", "It is Mercury")
    assert (form["offset"], PLANET in [each["uri"] for each in form["resource"]]) == (6, True)
    assert spotlight.candidates(f"{rest}/candidates", "Canada")[0]["resource"]["label"] == "Canada"
    assert service.get("/rest/spot?text=In+Canada").json() == {
        "annotation": {"@text": "In Canada", "surfaceForm": {"@name": "Canada", "@offset": "3"}}
    }
    assert (
        service.post("/rest/annotate", data={"text": "Mars"}).json() == service.get("/rest/annotate?text=Mars").json()
    )


@pytest.mark.parametrize("given", [{"sparql": "x"}, {"spotter": "LingPipeSpotter"}, {"url": "x"}])
def test_what_cannot_be_honoured_is_refused(rest, service, given):
    with pytest.raises(HTTPError) as refusal:
        spotlight.annotate(f"{rest}/annotate", "Mars", filters=given)
    assert next(iter(given)) in json.loads(refusal.value.response.text)["detail"]
    assert service.get("/rest/annotate?text=Mars", headers={"Accept": "text/xml"}).status_code == 406


def test_spotlights_types_are_given_and_filtered(rest, service):
    def found(**filters):
        resources = spotlight.annotate(f"{rest}/annotate", "James Gosling flew to Jakarta.", filters=filters)
        return {each["surfaceForm"]: each["types"] for each in resources}

    assert found(types="DBpedia:Place") == {"Jakarta": "Schema:Place,DBpedia:Place"}
    assert list(found(types="Schema:Place", policy="blacklist")) == ["James Gosling"]
    assert "no type 'Film'" in service.get("/rest/annotate?text=Mars&types=DBpedia:Film").text.replace("film", "Film")


def _rest(service, route, **form):
    return service.post(f"/rest/{route}", data=form)


@pytest.mark.parametrize("process", ["annotate", "candidates", "spot"])
def test_the_spacy_client_of_spotlight_works(service, process, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    pipeline = spacy.blank("en")
    pipeline.add_pipe("dbpedia_spotlight", config={"dbpedia_rest_endpoint": f"{service.url}/rest", "process": process})
    found = {each.text: each.kb_id_ for each in pipeline("Mercury is the closest planet to the Sun.").ents}
    assert found["Mercury"] == ("" if process == "spot" else "http://dbpedia.org/resource/Mercury_(planet)")


def test_confidence_filters_each_candidate_and_support_is_exclusive(service):
    def first(**form):
        forms = _rest(service, "candidates", text="Mercury orbits.", **form).json()["annotation"].get("surfaceForm")
        return forms and forms["resource"]

    best = first(confidence=0.3)
    assert (best["@label"], len(first(confidence=0))) == ("Mercury (planet)", 3)
    assert (first(support=int(best["@support"]) - 1), first(support=best["@support"])) == (best, None)


def test_disambiguate_links_just_the_spans_of_its_xml(service):
    xml = '<annotation text="Mercury &amp; the Sun orbit."><surfaceForm name="Sun" offset="14"/></annotation>'
    reply = _rest(service, "disambiguate", text=xml).json()
    assert (reply["@text"], [each["@surfaceForm"] for each in reply["Resources"]]) == (
        "Mercury & the Sun orbit.",
        ["Sun"],
    )
    for bad, cause in (
        ("The Sun", "not Spotlight's XML"),
        (xml.replace("14", "3"), "at 3"),
        (f"<!DOCTYPE a>{xml}", "DOCTYPE"),
    ):
        assert cause in _rest(service, "disambiguate", text=bad).json()["detail"]


def _java_length(text):
    return len(text.encode("utf-16-le")) // 2


def _as_gerbil(service, route, text, names=()):
    """Sends what its Spotlight adapter does. Java's encoder leaves `*`, and escapes `~`."""

    def encoded(plain):
        return quote_plus(plain, "*").replace("~", "%7E")

    if route == "disambiguate":
        forms = "".join(
            f'<surfaceForm name="{encoded(name)}" offset="{_java_length(text[: text.index(name)])}" />'
            for name in names
        )
        text = f'<?xml version="1.0" encoding="UTF-8"?><annotation text="{encoded(text)}">{forms}</annotation>'
    headers = {"Content-Type": "application/x-www-form-urlencoded;charset=UTF-8", "Accept": "application/json"}
    return service.post(f"/rest/{route}", content=f"text={encoded(text)}", headers=headers).raise_for_status().json()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Well, Mercury orbits the Sun.", ["Mercury", "Sun"]),
        ("James Gosling flew to Jakarta", ["Jakarta", "James Gosling"]),
        ("Canada", ["Canada"]),
        ('😀 "Mars" & <é> 1+1 %2C *~\r\n😀😀Canada😀', ["Mars", "Canada"]),
        ("No spans, here.", []),
    ],
)
def test_gerbils_spotlight_adapter_is_understood_on_each_route(service, text, names):
    reply = _as_gerbil(service, "disambiguate", text, [*names, ""])
    found = [(each["@surfaceForm"], int(each["@offset"])) for each in reply.get("Resources", ())]
    assert (reply["@text"], found) == (text, [(name, _java_length(text[: text.index(name)])) for name in names])
    for route in "annotate", "spot":
        assert _as_gerbil(service, route, text) == _rest(service, route, text=text).json()
    assert _as_gerbil(service, "annotate", text)["@text"] == text


@pytest.mark.parametrize(
    ("start", "text", "name"),
    [
        ("", "Mars+Canada", "Canada"),
        ("", "Mars%2C+Canada", "Canada"),
        ("", "Mars%2C", "Mars"),
        ('<?xml version="1.0" encoding="UTF-8"?>', "Mars+Canada, or %2C", "Mars"),
        ('<?xml version="1.0" encoding="UTF-8"?>', "Mars%2C+Canada", "Canada"),
        ('<?xml version="1.0" encoding="UTF-8"?>', "C++", "C++"),
    ],
)
def test_another_clients_plus_and_percent_are_kept(service, start, text, name):
    xml = f'{start}<annotation text="{text}"><surfaceForm name="{name}" offset="{text.index(name)}"/></annotation>'
    assert _rest(service, "disambiguate", text=xml).json()["@text"] == text
    assert _rest(service, "annotate", text=text).json()["@text"] == text


def test_an_empty_span_of_nif_is_nil(service):
    spans = "".join(
        f"<http://x/1#char={a},{b}> nif:referenceContext <http://x/1> ; nif:beginIndex {a} ; nif:endIndex {b} ."
        for a, b in ((2, 2), (4, 7))
    )
    prefix = "@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> ."
    turtle = f'{prefix} <http://x/1> nif:isString "The Sun" . {spans}'
    reply = service.post("/nif", content=turtle, headers={"Content-Type": "text/turtle"}).text
    assert ("resource/Sun" in reply, "notInWiki" in reply) == (True, True)


def test_only_the_origins_of_the_setting_are_allowed(service, correctable):
    def allowed(client, origin):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return client.options("/link", headers=asking).headers.get("access-control-allow-origin")

    correctable.settings |= {"allowed_origins": "https://Example.org/, http://localhost:3000"}
    with serving(correctable) as client:
        assert [allowed(client, f"https://{host}") for host in ("example.org", "example.com")] == [
            "https://example.org",
            None,
        ]
    assert allowed(service, "https://example.org") is None
