"""What ontologies, reloads and `--under` cost, in CPU seconds. Loads are whole processes, and the rest is warm."""

import resource
import shutil
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import obonet
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from benchmarks.catalogue_speed import written
from benchmarks.catalogues import CATALOGUES
from benchmarks.hierarchy import places_with_parents
from benchmarks.sample import DATA, WORK, Rows, run
from mentionary import Linker
from mentionary.io.catalogue_files import read_catalogue_file
from mentionary.io.corpora import texts_in
from mentionary.io.lists.listings import Entry

_HOME, _TERMS, _ROUNDS = WORK / "list-timed", 50_000, 3
_SKOS, _TYPE = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_OBO = "http://purl.obolibrary.org/obo/"


def measure() -> Rows:
    return [
        {"task": task, "seconds": seconds, "baseline": baseline, "its seconds": its, "ratio": seconds / its}
        for task, seconds, baseline, its in (*_ontologies(), *_reloads_and_under())
    ]


def _ontologies() -> list[tuple]:
    """Made-up terms: the diseases' names, numbered, with a definition, up to three synonyms and a parent each."""
    real, terms = read_catalogue_file(CATALOGUES / "diseases.csv.gz"), []
    for number in range(_TERMS):
        like, name = real[number % len(real)], f"{real[number % len(real)].name} {number // len(real)}"
        about = f"A disorder that is akin to {real[number * 7 % len(real)].name}, and is found in the young."
        parents = (f"T:{(number - 1) // 8}",) if number else ()
        terms.append(Entry(f"T:{number}", name, like.aliases[:3], about, parents=parents))
    as_csv, obo = min(_first_load(written("terms.csv", terms)) for _ in range(_ROUNDS)), WORK / "terms.obo"
    obo.write_text("ontology: t\n" + "".join(map(_stanza, terms)))
    parsers = {obo: lambda: obonet.read_obo(obo)}
    for form in RdfFormat.TURTLE, RdfFormat.RDF_XML:
        path = WORK / f"terms.{form.file_extension}"
        serialize((triple for each in terms for triple in _triples(each)), path, form, prefixes={"skos": _SKOS})
        parsers[path] = lambda path=path: list(parse(path=path))
    return [
        (
            f"load {path.name}",
            min(_first_load(path) for _ in range(_ROUNDS)),
            "parse it twice, and load its rows as CSV",
            2 * min(_cpu(parser) for _ in range(_ROUNDS)) + as_csv,
        )
        for path, parser in parsers.items()
    ]


def _stanza(term: Entry) -> str:
    synonyms = "".join(f'synonym: "{each.replace(chr(34), "")}" EXACT []\n' for each in term.aliases)
    parents = "".join(f"is_a: {each}\n" for each in term.parents)
    return f'\n[Term]\nid: {term.id}\nname: {term.name}\ndef: "{term.description}" []\n{synonyms}{parents}'


def _triples(term: Entry) -> list[Triple]:
    own, *parents = (NamedNode(_OBO + each.replace(":", "_")) for each in (term.id, *term.parents))
    texts = ("prefLabel", term.name), ("definition", term.description), *(("altLabel", each) for each in term.aliases)
    return [
        Triple(own, NamedNode(_TYPE), NamedNode(_SKOS + "Concept")),
        *(Triple(own, NamedNode(_SKOS + name), Literal(text, language="en")) for name, text in texts),
        *(Triple(own, NamedNode(_SKOS + "broader"), each) for each in parents),
    ]


def _reloads_and_under() -> list[tuple]:
    places = [each._replace(parents=each.parents or ("world",)) for each in places_with_parents()]
    places.append(Entry("world", "All the world"))
    edited = [each._replace(name=f"{each.name} East") if n % 100 == 0 else each for n, each in enumerate(places)]
    first, second, few = (
        written("first.csv", places),
        written("second.csv", edited),
        written("few.csv", [Entry("C", "Acme")]),
    )
    rounds = [(_first_load(first), _load(second), _load(few, "--name=few")) for _ in range(_ROUNDS)]
    whole, reloading, beside = map(min, zip(*rounds, strict=True))
    linker, stories = Linker.open(_HOME), list(islice(texts_in(DATA / "news" / "bbc-2005.jsonl.gz", 100_000), 100))

    def least(story: str) -> tuple[float, ...]:
        rounds = (
            [_cpu(partial(linker.link, story, under=each)) for each in (None, "world")] for _ in range(3 * _ROUNDS)
        )
        return tuple(map(min, zip(*rounds, strict=True)))

    plain, under = map(sum, zip(*map(least, stories), strict=True))
    return [
        ("reload the places with 1% of them renamed", reloading, "load them first", whole),
        ("load one row beside them", beside, "load them first", whole),
        ("link 100 stories under a root of all the places", under, "link them", plain),
    ]


def _first_load(source: Path) -> float:
    shutil.rmtree(_HOME, ignore_errors=True)
    return _load(source)


def _load(source: Path, *options: str) -> float:
    def clock() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    return _cpu(lambda: run(_HOME, "catalogue", "load", source, *options), clock)


def _cpu(task: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    started = clock()
    task()
    return clock() - started
