"""The formats of gold files, which are told apart by their names."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from mentionary.errors import MentionaryError
from mentionary.evaluation.gold import Annotation, Gold, entity_name, flaw_lines, title_in
from mentionary.io.documents import checked, naming
from mentionary.io.labelled import Label, labels_from
from mentionary.io.table_files import suffix_of, table_rows
from mentionary.io.tabular.columns import Columns
from mentionary.io.text_files import joined, text_lines

_NIL_NAMES = ("", "nil", "--nme--", "*null*")
_AIDA_START = re.compile(r"-DOCSTART-\s*\(?([^)\t]*)", re.IGNORECASE)


def read_gold(path: Path, language: str, encoding: str | None = None) -> Gold:
    """Returns the gold set in a file or folder. Links to a wiki of another language are left out."""
    gold, suffix = Gold(), suffix_of(path)
    if path.is_dir() or suffix == ".xml":
        _read_wned(path, encoding, gold)
    elif suffix in (".ttl", ".nif", ".n3", ".nt"):
        _read_nif(path, encoding, gold, "en" if language == "simple" else language)
    elif suffix in (".tsv", ".conll"):
        _read_aida(path, encoding, gold)
    else:
        _read_table(path, encoding, gold)
    if not any(document.titles or document.types for document in gold.documents):
        flaws = "".join(f" {line}." for line in flaw_lines(gold.flaws, gold.places))
        raise MentionaryError(f"{path} holds no labelled mention, so there is nothing to score against.{flaws}")
    return gold


def _read_table(path: Path, encoding: str | None, gold: Gold) -> None:
    columns = Columns(["text", "links"], ["id"], expected=["release", "entities", "spans"])
    for number, (place, row) in enumerate(table_rows(path, columns, encoding), 1):
        with naming(place):
            is_zelda = "index" in row and "links" not in row
            annotations = _zelda_annotations(row) if is_zelda else list(map(_annotation, labels_from(row)))
            document = checked(row.get("id"), row.get("text"), None)
        gold.add(number if document.id is None else document.id, document.text, annotations)
    gold.flaws.update(f"column {name!r:.80} (not used)" for name in columns.unused)


def _annotation(label: Label) -> Annotation:
    name = entity_name(label.title, label.catalogue_id)
    return Annotation(label.start, label.end, name, type=label.type, is_only_typed=label.is_only_typed)


def _zelda_annotations(row: dict[str, Any]) -> list[Annotation]:
    try:
        pairs = zip(row["index"], row["wikipedia_titles"], strict=True)
        return [Annotation(int(start), int(end), title and title.strip()) for (start, end), title in pairs]
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise MentionaryError('"index" needs a [start, end] for each of the "wikipedia_titles".') from error


def _read_wned(path: Path, encoding: str | None, gold: Gold) -> None:
    files = [file for file in path.iterdir() if file.suffix.lower() == ".xml"] if path.is_dir() else [path]
    if len(files) != 1:
        raise MentionaryError(f"{path} holds {len(files)} XML files. A WNED folder has one, beside RawText/.")
    try:
        root = ElementTree.fromstring(joined(text_lines(files[0], encoding)).lstrip())
    except ElementTree.ParseError as error:
        raise MentionaryError(f"{files[0]} is not well-formed XML: {error}.") from error
    for document in root.iter("document"):
        name = document.get("docName", "")
        if Path(name).name != name or not name:
            raise MentionaryError(f"{files[0]}: the docName {name!r} must be the name of a file in RawText/.")
        try:
            annotations = list(map(_wned_annotation, document.iter("annotation")))
        except ValueError as error:
            raise MentionaryError(f"{files[0]}: an annotation of {name} lacks a whole offset or length.") from error
        text = joined(text_lines(files[0].parent / "RawText" / name, encoding))
        # Offsets count the line ends that the text had when it was labelled, which copying may have changed.
        texts = text, text.replace("\r\n", "\n")
        gold.add(
            name, max(texts, key=lambda each: sum(each[a.start : a.end] == a.mention for a in annotations)), annotations
        )


def _wned_annotation(node: ElementTree.Element) -> Annotation:
    start, title = int(node.findtext("offset", "")), node.findtext("wikiName", "").strip()
    end = start + int(node.findtext("length", ""))
    return Annotation(start, end, None if title.lower() in _NIL_NAMES else title, node.findtext("mention"))


def _read_nif(path: Path, encoding: str | None, gold: Gold, language: str) -> None:
    import rdflib  # a quarter of a second that the other formats can save

    logging.getLogger("rdflib").setLevel(logging.ERROR)  # it warns of every odd URI
    nif = rdflib.Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
    target, graph = rdflib.URIRef("http://www.w3.org/2005/11/its/rdf#taIdentRef"), rdflib.Graph()
    source = joined(text_lines(path, encoding)).replace("\r\n", "\n")
    try:
        graph.parse(data=source, format="turtle")
    except Exception as error:  # rdflib's parser raises many kinds
        raise MentionaryError(f"{path} is not valid Turtle: {' '.join(str(error).split()):.200}") from error
    annotations = defaultdict(list)
    for node, uri in graph.subject_objects(target):
        try:
            start, end = (int(str(graph.value(node, name))) for name in (nif.beginIndex, nif.endIndex))
        except ValueError:
            gold.note("link without offsets (left out)", node)
            continue
        wiki, title = title_in(str(uri)) or (language, None)
        mention = graph.value(node, nif.anchorOf)
        annotation = Annotation(start, end, title, None if mention is None else str(mention), wiki == language)
        annotations[str(graph.value(node, nif.referenceContext))].append(annotation)
    for context, text in sorted((str(context), str(text)) for context, text in graph.subject_objects(nif.isString)):
        gold.add(context, text, annotations.pop(context, []))
    if orphans := sum(map(len, annotations.values())):
        gold.flaws["link without a text (left out)"] = orphans


def _read_aida(path: Path, encoding: str | None, gold: Gold) -> None:
    """Each line has a token, B or I, the mention, its YAGO name or --NME--, and its Wikipedia address."""
    for name, rows in _aida_documents(path, encoding):
        text, annotations = "", list[Annotation]()
        for number, (token, tag, mention, entity, address) in rows:
            if not token:
                text = text.rstrip() + "\n" if text else text
                continue
            start, text = len(text), f"{text}{token} "
            if tag.upper() == "B":
                title = None if entity.lower() in _NIL_NAMES else (title_in(address) or ("", _unescaped(entity)))[1]
                annotations.append(Annotation(start, len(text) - 1, title, mention or None))
            elif tag.upper() == "I" and annotations and annotations[-1].end == start - 1:
                annotations[-1] = annotations[-1]._replace(end=len(text) - 1)
            elif tag.upper() not in ("", "O"):
                raise MentionaryError(
                    f"{path}, line {number}: the second column must be B, or I after a B, not {tag!r:.40}."
                )
        gold.add(name, text.rstrip(), annotations)


def _aida_documents(path: Path, encoding: str | None) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    name, rows = None, list[tuple[int, list[str]]]()
    for number, line in enumerate(text_lines(path, encoding), 1):
        if start := _AIDA_START.match(line.lstrip()):
            if name is not None:
                yield name, rows
            name, rows = start[1].strip(), []
        elif name is not None:
            rows.append((number, [cell.strip() for cell in (line + "\t" * 4).split("\t")[:5]]))
        elif line.strip():
            raise MentionaryError(f"{path}, line {number}: an AIDA-CoNLL file must begin with -DOCSTART-.")
    if name is not None:
        yield name, rows


def _unescaped(yago_name: str) -> str:
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)), yago_name).replace("_", " ")
