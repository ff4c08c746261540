"""B-cubed of the archive's grouping on the NIL names of reuters-128, beside grouping by exact spelling.

All labelled spans are given. A NIL name that the linker gives an entity is grouped by that entity, right or wrong.
"""

import shutil
from collections import Counter
from collections.abc import Hashable, Mapping

import rdflib

from benchmarks.sample import DATA, GOLD, WORK, Rows, built, snapshot
from mentionary import Document
from mentionary.archive import open_keeper
from mentionary.archive.name_forms import form_of, unknown_id
from mentionary.evaluation.gold_formats import read_gold
from mentionary.io.document_files import DocumentFile
from mentionary.settings import load_settings
from mentionary.updates.preview import default_options

_NIF = rdflib.Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
_TARGET = rdflib.URIRef("http://www.w3.org/2005/11/its/rdf#taIdentRef")
_BOUNDS = _NIF.beginIndex, _NIF.endIndex
Place = tuple[object, int, int]


def measure() -> Rows:
    gold, release, folder = _nil_names(), snapshot(), WORK / "unknown-names"
    labelled = read_gold(GOLD["reuters-128"], "en").documents
    documents = [Document(each.id, each.text, tuple(sorted({*each.titles, *each.unscored}))) for each in labelled]
    options = default_options(release)._replace(entities=True)
    uses = {
        (document.id, link.start, link.end): (link.mention, subject)
        for document in documents
        for subject in release.run([document], options).subjects[0]
        for link in subject.links
    }
    rows = [_scored("exact spelling", gold, {place: uses[place][0] for place in gold})]
    for name, others in {"the archive": [], "the archive, after 20,089 other stories": [DATA / "news"]}.items():
        shutil.rmtree(folder, ignore_errors=True)
        keeper = open_keeper(load_settings(home=built(), archive=str(folder)))
        keeper.add([*((DocumentFile(path), None) for path in others), (DocumentFile(folder), documents)], {})
        asked = keeper.ask(lambda questions: questions)
        groups = {
            place: subject.key or asked.unknown_name(unknown_id(form_of(subject.entity.name, "en")))[0]
            for place, (_, subject) in uses.items()
        }
        rows.append(_scored(name, gold, groups))
    shutil.rmtree(folder)
    return [row | {"given an entity": sum(bool(uses[place][1].key) for place in gold)} for row in rows]


def _nil_names() -> dict[Place, str]:
    graph = rdflib.Graph().parse(GOLD["reuters-128"], format="turtle")
    return {
        (str(graph.value(node, _NIF.referenceContext)), *(int(graph.value(node, end)) for end in _BOUNDS)): str(uri)
        for node, uri in graph.subject_objects(_TARGET)
        if "notInWiki" in uri
    }


def _scored(grouping: str, gold: Mapping[Place, str], found: Mapping[Place, Hashable]) -> dict[str, object]:
    pairs = [(gold[place], found[place]) for place in gold]
    both, golds, founds = Counter(pairs), *map(Counter, zip(*pairs, strict=True))
    precision = sum(both[pair] / founds[pair[1]] for pair in pairs) / len(pairs)
    recall = sum(both[pair] / golds[pair[0]] for pair in pairs) / len(pairs)
    scores = {"precision": precision, "recall": recall, "F1": 2 * precision * recall / (precision + recall)}
    return {"grouping": grouping, "names": len(pairs), "groups": len(founds), "gold groups": len(golds), **scores}
