"""OBO, SKOS and OWL."""

import socket

import pytest
from rdflib import Graph

from mentionary.io.lists.listings import Entry
from support.catalogues import id_in, ids_in, listing_of, refusal_of, saved
from support.home import Home
from support.needs import real_data

OBO = r"""format-version: 1.2
import: http://127.0.0.1:9/other.obo

[Term]
id: ILL:1
name: neoplasm
def: "A \"new\" growth ! of tissue." [Book:a page\, or two]
synonym: "tumour" EXACT []
synonym: "lump" BROAD []

[Term]
id: ILL:2
name: melanoma ! a comment
alt_id: ILL:20
synonym: "black spot" RELATED []
synonym: "nodular melanoma" NARROW [] {source="x"}
is_a: ILL:1 ! neoplasm
is_a: OTHER:5
xref: whatever a curator typed
[Term]
id: ILL:3
name: obsolete black cancer
is_obsolete: true
replaced_by: ILL:2

[Typedef]
id: part_of
name: part of
"""
OWL = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [
  <!ENTITY ill '&obo;ILL_'>
  <!ENTITY obo "http://purl.obolibrary.org/obo/">
  <!ENTITY owl "http://www.w3.org/2002/07/owl#">
]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"
    xmlns:owl="&owl;" xmlns:obo="&obo;" xmlns:oio="http://www.geneontology.org/formats/oboInOwl#">
  <owl:Ontology rdf:about=""><owl:imports rdf:resource="http://127.0.0.1:9/other.owl"/></owl:Ontology>
  <owl:ObjectProperty rdf:about="&obo;part_of"><rdfs:label>part of</rdfs:label></owl:ObjectProperty>
  <owl:Class rdf:about="&ill;1">
    <rdfs:label xml:lang="en">neoplasm</rdfs:label><rdfs:label xml:lang="fr">néoplasme</rdfs:label>
    <obo:IAO_0000115>A "new" growth ! of tissue.</obo:IAO_0000115>
    <oio:hasExactSynonym>tumour</oio:hasExactSynonym><oio:hasBroadSynonym>lump</oio:hasBroadSynonym>
    <rdfs:subClassOf rdf:resource="&owl;Thing"/>
  </owl:Class>
  <owl:Class rdf:about="&ill;2">
    <rdfs:label>melanoma</rdfs:label><oio:hasAlternativeId>ILL:20</oio:hasAlternativeId>
    <oio:hasRelatedSynonym>black spot</oio:hasRelatedSynonym>
    <oio:hasNarrowSynonym>nodular melanoma</oio:hasNarrowSynonym>
    <rdfs:subClassOf rdf:resource="&ill;1"/><rdfs:subClassOf rdf:resource="&obo;OTHER_5"/>
    <rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="&obo;part_of"/></owl:Restriction></rdfs:subClassOf>
  </owl:Class>
  <owl:Class rdf:about="&ill;3">
    <rdfs:label>obsolete black cancer</rdfs:label><obo:IAO_0100001 rdf:resource="&ill;2"/>
    <owl:deprecated rdf:datatype="http://www.w3.org/2001/XMLSchema#boolean">true</owl:deprecated>
  </owl:Class>
</rdf:RDF>
""".encode("latin-1")
ILLNESSES = [
    Entry("ILL:1", "neoplasm", ("tumour",), 'A "new" growth ! of tissue.', "concept", loose_aliases=("lump",)),
    Entry(
        "ILL:2", "melanoma", ("nodular melanoma",), type="concept", parents=("ILL:1",), loose_aliases=("black spot",)
    ),
]
SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix : <urn:tools:> .
:all a skos:ConceptScheme ; skos:prefLabel "Tools"@en .
:tool a skos:Concept ; skos:prefLabel "tool"@en , "outil"@fr ; skos:narrower :blade .
:blade a skos:Concept ; skos:prefLabel "lame"@fr .
:axe a skos:Concept ; skos:broader :blade ; skos:prefLabel "axe"@en-GB , "ax"@en-US , "hache"@fr ;
    skos:definition "Fells trees"@en , "Abat les arbres"@fr ; xl:altLabel [ xl:literalForm "hatchet"@en ] .
"""


def rdf_with(entities, label):
    return (
        f'<!DOCTYPE r [{entities}]><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        f'xmlns:s="http://www.w3.org/2004/02/skos/core#"><s:Concept r:about="urn:a"><s:prefLabel>{label}</s:prefLabel>'
        "</s:Concept></r:RDF>"
    )


@pytest.mark.parametrize("name", ["a.obo", "windows.txt", "a.owl", "a.ttl", "turtle.owl", "a.nt"])
def test_one_ontology_gives_the_same_rows_in_each_format_and_fetches_nothing(tmp_path, monkeypatch, name):
    graph, notes = Graph().parse(data=OWL.decode("latin-1"), format="xml", publicID="urn:ill"), []
    written = {"a.obo": OBO, "windows.txt": "\ufeff" + OBO.replace("\n", "\r\n"), "a.owl": OWL}
    path = saved(tmp_path / name, written.get(name) or graph.serialize(format="nt" if ".nt" in name else "turtle"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("an import was fetched"))
    listing = listing_of(path, log=notes.append)
    assert [each._replace(url="") for each in listing.entries] == ILLNESSES
    assert listing.replacements == {"ILL:3": "ILL:2", "ILL:20": "ILL:2"}
    assert "the parent OTHER:5 of ILL:2 is not in the file" in notes[-1]


def test_names_are_taken_in_the_language_and_parents_reach_past_a_term_with_none(tmp_path):
    path, notes = saved(tmp_path / "a.ttl", SKOS), []
    assert listing_of(path, log=notes.append).entries == [
        Entry("urn:tools:axe", "ax", ("axe", "hatchet"), "Fells trees", parents=("urn:tools:tool",)),
        Entry("urn:tools:tool", "tool"),
    ]
    assert "urn:tools:blade has no name in en" in notes[0]
    assert "Its names are in en, fr" in refusal_of(path, language="de")
    home = Home(tmp_path)
    home.ok("catalogue", "load", path, "--language", "fr")
    assert "Nothing changed" in home.ok("catalogue", "load", path)
    assert ids_in(home, "Il prend sa hache.") == [("hache", "urn:tools:axe")]


def test_a_loose_synonym_counts_for_less(tmp_path):
    terms = [("A:1", "ataxia", "EXACT", "clumsy gait"), ("A:2", "apraxia", "RELATED", "clumsy gait")]
    terms += [("A:3", "alexia", "EXACT", "word blindness"), ("A:4", "aphasia", "BROAD", "word deafness")]
    obo = "".join(f'[Term]\nid: {id}\nname: {name}\nsynonym: "{text}" {scope} []\n' for id, name, scope, text in terms)
    (home := Home(tmp_path)).ok("catalogue", "load", saved(tmp_path / "a.obo", obo))
    assert [id_in(home, "clumsy gait", method=method) for method in ("prior", "local")] == ["A:1", "A:1"]
    (exact,), (loose,) = (home.linker().link(f"She has word {each}.") for each in ("blindness", "deafness"))
    assert loose.catalogue_id == "A:4" and loose.score < exact.score - 0.05


def test_corrections_follow_an_obsolete_term_to_its_replacement(tmp_path):
    home, text = Home(tmp_path), "The sooty mole was cut out."
    home.ok("catalogue", "load", saved(tmp_path / "a.obo", OBO.replace("is_obsolete: true", "")))
    home.ok("rule", "always", "dark patch", "ILL:3")
    home.teach("sooty mole", "ILL:3", [text])
    said = home.run("catalogue", "load", saved(tmp_path / "a.obo", OBO)).err
    assert said.count("the row ILL:3 is replaced by ILL:2 ('melanoma'), and it follows") == 2
    for later in OBO, OBO.partition("[Term]\nid: ILL:3")[0].replace("a comment", "").replace("lump", "mass"):
        home.ok("catalogue", "load", saved(tmp_path / "a.obo", later))
        assert (id_in(home, "A dark patch.", "dark patch"), id_in(home, text, "sooty mole")) == ("ILL:2", "ILL:2")
    assert home.json("entity", "ILL:20")["catalogue_id"] == "ILL:2"
    assert ids_in(home, "A black cancer.") == []


LAUGHS = '<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rdf", rdf_with(LAUGHS, "&a12;"), "expand without bound"),
        ("a.rdf", rdf_with(LAUGHS, "unused"), "expand without bound"),
        ("a.rdf", rdf_with('<!ENTITY a "&b;"><!ENTITY b "&a;">', "&a;"), "expand without bound"),
        ("a.rdf", rdf_with(f'<!ENTITY a "{"x" * 1999}">', "&a;" * 10_000), "expand to far more than the file"),
        ("a.rdf", rdf_with('<!ENTITY a SYSTEM "other.txt">', "&a;"), "never fetched"),
        ("a.rdf", rdf_with("", "\n<"), "line 2: not valid XML"),
        ("a.ttl", SKOS + ":saw a skos:Concept :oops", "line 8: not valid Turtle"),
        ("a.ttl", SKOS + ":tool skos:broader :axe .", "term urn:tools:"),
        ("a.obo", OBO.replace("name: neoplasm", "name: neoplasm\nis_a: ILL:2"), "line 5: its parents form a cycle"),
        ("a.obo", "[Term]\nname: x\n", "line 2: not valid OBO"),
        ("a.obo", "format-version: 1.2\n", "has no current term"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_ontology_is_refused_by_place(tmp_path, name, content, message):
    assert message in refusal_of(saved(tmp_path / name, content))


def test_published_ontologies_load():
    pato = {each.id: each for each in listing_of(real_data("lists/pato.obo")).entries}
    assert (len(pato), pato["PATO:0000008"].loose_aliases) == (1769, ("velocity",))
    for language, name in ("fi", "pronssikausi"), ("sv", "bronsåldern"), ("en", "Bronze Age"):
        entries = listing_of(real_data("lists/yso-archaeology.ttl"), language=language).entries
        assert (len(entries), next(each.name for each in entries if each.id.endswith("/p4625"))) == (130, name)
