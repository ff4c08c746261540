"""The terms of a SKOS vocabulary or an OWL ontology, from the triples that Oxigraph parses. Nothing is inferred."""

import re
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from mentionary.errors import MentionaryError
from mentionary.io.lists.ontology_terms import Ontology, Term

_PREFIXES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "dct": "http://purl.org/dc/terms/",
    "obo": "http://purl.obolibrary.org/obo/",
    "oio": "http://www.geneontology.org/formats/oboInOwl#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xl": "http://www.w3.org/2008/05/skos-xl#",
}


def _iris(names: str) -> list[str]:
    return [_PREFIXES[prefix] + name for prefix, _, name in (each.partition(":") for each in names.split())]


# The predicates of each fact, the best first.
_PREDICATES = {
    "name": _iris("skos:prefLabel xl:prefLabel rdfs:label"),
    "alias": _iris(
        "skos:altLabel xl:altLabel skos:hiddenLabel xl:hiddenLabel oio:hasExactSynonym oio:hasNarrowSynonym "
        "obo:IAO_0000118"
    ),
    "loose alias": _iris("oio:hasBroadSynonym oio:hasRelatedSynonym oio:hasSynonym"),
    "description": _iris("skos:definition obo:IAO_0000115 dct:description dc:description skos:scopeNote rdfs:comment"),
    "label's text": _iris("xl:literalForm"),
    "class": _iris("rdf:type"),
    "superclass": _iris("rdfs:subClassOf"),
    "broader": _iris("skos:broader"),
    "narrower": _iris("skos:narrower"),
    "deprecated": _iris("owl:deprecated"),
    "replaced by": _iris("dct:isReplacedBy obo:IAO_0100001"),
    "replaces": _iris("dct:replaces oio:hasAlternativeId"),
}
_CLASSES = frozenset(_iris("owl:Class rdfs:Class owl:DeprecatedClass"))
_INDIVIDUALS = frozenset(_iris("skos:Concept owl:NamedIndividual"))
_OBSOLETE = frozenset(_iris("owl:DeprecatedClass oio:ObsoleteClass"))
_CONCEPT = _PREFIXES["skos"] + "Concept"
_BUILT_IN = tuple(_PREFIXES[each] for each in ("owl", "rdf", "rdfs", "skos", "xl", "oio"))
_OBO_ADDRESS = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]\w*?)_(\w+)").fullmatch
# A relative address must not depend on where the file lies.
_BASE = "http://relative.invalid/"
_TAGS_OF = {"simple": ("en",), "no": ("no", "nb"), "nb": ("nb", "no")}
_OTHER_LANGUAGE = 3
_NODES = NamedNode, Literal, BlankNode  # and not the triples that RDF 1.2 can quote

Facts = dict[str, dict[str, list[Any]]]  # by predicate and subject, the objects


def read_turtle(text: str, source: str, language: str) -> Ontology:
    """Returns the concepts, classes and individuals, with their texts in a language, or else in none."""
    return _read(text, RdfFormat.TURTLE, source, language)


def read_rdf_xml(plain_xml: bytes, source: str, language: str) -> Ontology:
    """Works as `read_turtle`."""
    return _read(plain_xml, RdfFormat.RDF_XML, source, language)


def _read(content: bytes | str, form: RdfFormat, source: str, language: str) -> Ontology:
    facts: Facts = {iri: defaultdict(list) for own in _PREDICATES.values() for iri in own}
    by_node = {NamedNode(iri): own for iri, own in facts.items()}
    try:
        for triple in parse(content, form, base_iri=_BASE, lenient=True):
            if (own := by_node.get(triple.predicate)) is not None and type(given := triple.object) in _NODES:
                own[triple.subject.value].append(given)
    except SyntaxError as error:
        place = f"{source}, line {error.lineno}" if error.lineno else source
        raise MentionaryError(f"{place}: not valid {form.name} ({error.msg:.200}).") from error
    return _Graph(facts, language).ontology()


class _Graph:
    def __init__(self, facts: Facts, language: str) -> None:
        self._facts = {fact: [facts[iri] for iri in iris if facts[iri]] for fact, iris in _PREDICATES.items()}
        self._tags, self._languages = _TAGS_OF.get(language, (language,)), set[str]()
        self._rank, self._id = cache(partial(_rank_of, self._tags, self._languages)), cache(_id_of)

    def ontology(self) -> Ontology:
        terms = self._terms()
        for iri, names in self._texts("name", terms).items():
            terms[iri].name, *terms[iri].aliases = names
        for iri, descriptions in self._texts("description", terms).items():
            terms[iri].description = descriptions[0]
        for fact, field in ("alias", "aliases"), ("loose alias", "loose_aliases"):
            for iri, texts in self._texts(fact, terms).items():
                getattr(terms[iri], field).extend(texts)
        for iri, value in self._pairs("deprecated", terms):
            terms[iri].is_obsolete |= value.lower() in ("true", "1")
        for fact, field in ("replaced by", "replaced_by"), ("replaces", "former_ids"):
            for iri, other in self._pairs(fact, terms):
                getattr(terms[iri], field).append(self._id(other))
        self._add_parents(terms)
        return Ontology({self._id(iri): term for iri, term in terms.items()}, self._languages)

    def _terms(self) -> dict[str, Term]:
        """An instance of one of the file's classes is a term too, and so is whatever is broader or narrower."""
        members = defaultdict[str, set[str]](set)
        for iri, kind in self._pairs("class"):
            members[kind].add(iri)

        def of_any(kinds: Iterable[str]) -> set[str]:
            return set[str]().union(*(members[kind] for kind in kinds if kind in members))

        classes, concepts = of_any(_CLASSES).union(*self._facts["superclass"]), of_any([_CONCEPT])
        # A SKOS file's classes are its schema, such as a kind of concept, and seldom what its texts are about.
        kinds = {iri for iri, above in self._pairs("superclass") if above == _CONCEPT}
        kinds |= {kind for kind, own in members.items() if not own.isdisjoint(concepts)}
        schema = of_any(kind for kind in members if kind.startswith(_BUILT_IN)) - concepts
        found = (classes - kinds) | of_any(_INDIVIDUALS) | (of_any(classes) - schema)
        found |= set().union(*self._facts["broader"], *self._facts["narrower"]) - schema
        found |= {other for _, other in self._pairs("narrower")} & set().union(*self._facts["name"])
        terms = {
            iri: Term(type="concept" if iri in classes else "", url=_url_of(iri))
            for iri in sorted(found)
            if ":" in iri and not iri.startswith(_BUILT_IN)  # a blank node has no scheme
        }
        obsolete = of_any(_OBSOLETE) | {iri for iri, above in self._pairs("superclass") if above in _OBSOLETE}
        for iri in obsolete & terms.keys():
            terms[iri].is_obsolete = True
        return terms

    def _add_parents(self, terms: dict[str, Term]) -> None:
        """Every class is a subclass of itself, and some files say so."""
        pairs = [
            *self._pairs("broader", terms),
            *((child, parent) for parent, child in self._pairs("narrower") if child in terms),
            *(pair for pair in self._pairs("superclass", terms) if pair[0] != pair[1]),
            *(pair for pair in self._pairs("class", terms) if pair[1] in terms and pair[0] != pair[1]),
        ]
        for child, parent in pairs:
            if not parent.startswith(_BUILT_IN):
                insort(terms[child].parents, self._id(parent))

    def _pairs(self, fact: str, terms: dict[str, Term] | None = None) -> Iterable[tuple[str, str]]:
        """Leaves out blank objects, such as restrictions."""
        return (
            (iri, each.value)
            for by_subject in self._facts[fact]
            for iri, objects in by_subject.items()
            if terms is None or iri in terms
            for each in objects
            if type(each) is not BlankNode
        )

    def _texts(self, fact: str, terms: dict[str, Term]) -> dict[str, list[str]]:
        """Returns each term's texts that suit the language, the best first, whatever the order of the file."""
        ranked, forms = defaultdict(list), next(iter(self._facts["label's text"]), {})
        for number, by_subject in enumerate(self._facts[fact]):
            for iri, objects in by_subject.items():
                for each in objects if iri in terms else ():
                    for text in (each,) if type(each) is Literal else forms.get(each.value, ()):
                        if type(text) is Literal and (rank := self._rank(text.language)) < _OTHER_LANGUAGE:
                            ranked[iri].append((rank, number, text.value))
        return {iri: [text for _, _, text in sorted(own)] for iri, own in ranked.items()}


def _rank_of(wanted: tuple[str, ...], seen: set[str], tag: str | None) -> int:
    """The language itself comes first, then a region's, and then no language."""
    if not tag:
        return 2
    seen.add(language := tag.lower().partition("-")[0])
    return 0 if tag.lower() in wanted else 1 if language in wanted else _OTHER_LANGUAGE


def _id_of(iri: str) -> str:
    """A term of the OBO Foundry has the id that it has in OBO."""
    return f"{obo[1]}:{obo[2]}" if (obo := _OBO_ADDRESS(iri)) else " ".join(iri.removeprefix(_BASE).split())


def _url_of(iri: str) -> str:
    return iri if iri.startswith(("http://", "https://")) and not iri.startswith(_BASE) else ""
