"""GERBIL's protocol sends a NIF document in Turtle, with spans (D2KB) or without (A2KB)."""

import logging
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from rdflib import RDF, XSD, Graph, Literal, Namespace, URIRef
from rdflib.term import Node

from mentionary.errors import MentionaryError
from mentionary.linking.linker import Linker
from mentionary.records import Document, Link
from mentionary.service.bodies import QueryOptions
from mentionary.service.following import Current, Following
from mentionary.service.http import taking
from mentionary.service.protocols.uris import NOT_IN_WIKI, resource_uri

NIF = Namespace("http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#")
ITS = Namespace("http://www.w3.org/2005/11/its/rdf#")
_MAX_LINKS = 20_000  # as a graph, each takes over 10 KB
_TYPES = "text/turtle", "application/x-turtle"
_TURTLE = {"content": {kind: {"schema": {"type": "string"}} for kind in _TYPES}}

logging.getLogger("rdflib").setLevel(logging.ERROR)  # it warns of every odd URI
router = APIRouter()


@router.post(
    "/nif",
    response_class=Response,
    responses={200: _TURTLE},
    openapi_extra={"requestBody": _TURTLE},
    dependencies=[Depends(taking(*_TYPES))],
)
async def nif(
    request: Request, query: Annotated[QueryOptions, Query()], held: Current, follower: Following
) -> Response:
    """Each context with its spans, linked. A context without spans is spotted."""
    reply = await follower.run(_answer, held.linker, await request.body(), query.model_dump())
    headers = {"Mentionary-Release": str(held.linker.release)}
    return Response(reply, media_type="application/x-turtle; charset=utf-8", headers=headers)


def _answer(linker: Linker, body: bytes, options: dict[str, Any]) -> bytes:
    graph, reply = _parse(body), Graph()
    if not (contexts := dict(graph.subject_objects(NIF.isString))):
        raise MentionaryError("The Turtle has no nif:isString, so there is no text to link.")
    if strays := set(graph.objects(None, NIF.referenceContext)) - contexts.keys():
        raise MentionaryError(f"A span refers to the context {str(strays.pop())!r:.200}, which has no nif:isString.")
    links = 0
    for context, literal in contexts.items():
        # Java's writers may escape an astral character as two surrogates.
        text = str(literal).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        given = {
            _offsets(graph, node): node for node in graph.subjects(NIF.referenceContext, context) if node != context
        }
        empty = [Link(start, end, "") for start, end in given if 0 <= start == end <= len(text)]
        spans = tuple(sorted(given.keys() - {(link.start, link.end) for link in empty})) if given else None
        (result,) = linker.link_many([Document(str(context), text, spans)], **options)
        if (links := links + 1 + len(result.links) + len(empty)) > _MAX_LINKS:
            raise HTTPException(413, f"The reply would be over the limit of {_MAX_LINKS:,} texts and links. Split it.")
        _add_string(reply, context, NIF.Context, 0, len(text))
        reply.add((context, NIF.isString, Literal(text, getattr(literal, "language", None))))
        for link in *result, *empty:
            base = str(context).partition("#")[0]
            node = given.get((link.start, link.end)) or URIRef(f"{base}#char={link.start},{link.end}")
            node = URIRef(f"{node};span") if node == context else node
            _add_string(reply, node, NIF.Phrase, link.start, link.end)
            uri = resource_uri(link) if link.title else NOT_IN_WIKI + quote(link.mention, "")
            reply.add((node, NIF.referenceContext, context))
            reply.add((node, NIF.anchorOf, Literal(link.mention)))
            reply.add((node, ITS.taIdentRef, URIRef(uri)))
            reply.add((node, ITS.taConfidence, Literal(str(link.score), datatype=XSD.double)))
    reply.bind("nif", NIF)
    reply.bind("itsrdf", ITS)
    try:
        return reply.serialize(format="turtle", encoding="utf-8")
    except Exception as error:  # its parser takes some URIs that its writer will not
        raise MentionaryError(f"A URI of the request is not valid: {error!s:.200}") from error


def _parse(body: bytes) -> Graph:
    try:
        # As text and as Turtle alone: other sources and formats would make rdflib fetch things.
        return Graph().parse(data=body.decode("utf-8-sig") + "\n", format="turtle", publicID="http://localhost/")
    except Exception as error:  # rdflib's parser raises many kinds
        raise MentionaryError(f"The body is not valid Turtle in UTF-8: {' '.join(str(error).split()):.200}") from error


def _offsets(graph: Graph, node: Node) -> tuple[int, int]:
    try:
        return int(str(graph.value(node, NIF.beginIndex))), int(str(graph.value(node, NIF.endIndex)))
    except ValueError as error:
        raise MentionaryError(f"The span {str(node)!r:.200} needs a whole nif:beginIndex and nif:endIndex.") from error


def _add_string(graph: Graph, node: Node, kind: URIRef, start: int, end: int) -> None:
    for each in kind, NIF.String, NIF.RFC5147String:
        graph.add((node, RDF.type, each))
    for name, offset in (NIF.beginIndex, start), (NIF.endIndex, end):
        graph.add((node, name, Literal(offset, datatype=XSD.nonNegativeInteger)))
