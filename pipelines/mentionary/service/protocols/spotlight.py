"""DBpedia Spotlight's routes, in its JSON, where every number is a string."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from mentionary.phases.document_entities import checked_types
from mentionary.records import Candidate, Link, Spot
from mentionary.service.following import Current, Following, Held
from mentionary.service.http import Json, taking
from mentionary.service.protocols.spotted_xml import read_spotted
from mentionary.service.protocols.uris import resource_name, resource_uri

_CANDIDATES = 10
_USUAL_CONFIDENCE = 0.5  # Spotlight's own, which leaves one candidate at most
_CLASSES = {
    "person": "Schema:Person,DBpedia:Person",
    "organisation": "Schema:Organization,DBpedia:Organisation",
    "place": "Schema:Place,DBpedia:Place",
}


class Parameters(BaseModel):
    """SPARQL filters and other spotters are refused, since they cannot be honoured."""

    model_config = ConfigDict(extra="forbid")

    text: str
    confidence: float | None = Field(None, ge=0, le=1, description="The threshold.")
    support: int = Field(0, description="More articles than this must link to an entity. 0 lets all through.")
    spotter: Literal["Default", "SpotXmlParser"] = Field(
        "Default", description="The latter takes the text as XML, with spans."
    )
    disambiguator: Literal["Default"] = "Default"
    policy: Literal["whitelist", "blacklist"] = "whitelist"
    types: str = Field("", description="Such as DBpedia:Person,Schema:Place. `policy` keeps them, or leaves them out.")
    sparql: Literal[""] = ""
    coreferenceResolution: Literal["true", "True"] = "true"
    spot: Spot = "all"


def _annotate(held: Held, asked: Parameters) -> dict[str, Any]:
    """As DBpedia Spotlight: each mention's entity."""
    text, links = _links(held, asked)
    resources = [
        {"@URI": resource_uri(best), "@support": str(_support(held, best)), "@types": _types(best)}
        | {"@surfaceForm": link.mention, "@offset": str(link.start), "@similarityScore": str(best.score)}
        | {"@percentageOfSecondRank": _second_rank(link, 0)}
        for link in links
        for best in (link.candidates or ())[:1]
    ]
    confidence = held.linker.threshold if asked.confidence is None else asked.confidence
    echoed = {"@text": text, "@confidence": str(confidence), "@support": str(asked.support)}
    return (
        echoed
        | {"@types": asked.types, "@sparql": "", "@policy": asked.policy}
        | ({"Resources": resources} if resources else {})
    )


def _candidates(held: Held, asked: Parameters) -> dict[str, Any]:
    """As DBpedia Spotlight: each mention's candidates."""
    (text, links), forms = _links(held, asked), []
    confidence = _USUAL_CONFIDENCE if asked.confidence is None else asked.confidence
    for link in links:
        resources = [
            {"@label": each.title, "@uri": resource_name(each.title), "@support": str(support), "@types": _types(each)}
            | {"@finalScore": str(each.score), "@contextualScore": str(each.score)}
            | {"@percentageOfSecondRank": _second_rank(link, rank)}
            for rank, each in enumerate(link.candidates or ())
            if _is_enough(support := _support(held, each), asked) and (rank == 0 or each.score >= confidence)
        ]
        forms.append(_form(link) | _one_or_many("resource", resources))
    return {"annotation": {"@text": text} | _one_or_many("surfaceForm", forms)}


def _spot(held: Held, asked: Parameters) -> dict[str, Any]:
    """As DBpedia Spotlight: the mentions alone."""
    text, links = _links(held, asked.model_copy(update={"confidence": asked.confidence or 0}))
    return {"annotation": {"@text": text} | _one_or_many("surfaceForm", list(map(_form, links)))}


def _disambiguate(held: Held, asked: Parameters) -> dict[str, Any]:
    """As DBpedia Spotlight: the entities of the spans that an XML text gives."""
    return _annotate(held, asked.model_copy(update={"spotter": "SpotXmlParser"}))


def _links(held: Held, asked: Parameters) -> tuple[str, list[Link]]:
    text, spans, offsets = read_spotted(asked.text) if asked.spotter == "SpotXmlParser" else (asked.text, None, None)
    links = held.linker.link(text, spans, spot=asked.spot, threshold=asked.confidence, top_k=_CANDIDATES).links
    if offsets:
        links = tuple(replace(link, start=offset) for link, offset in zip(links, offsets, strict=True))
    names = [name.rpartition(":")[2] for name in asked.types.split(",") if name.strip()]
    types = checked_types(held.snapshot.kb, names) if names else None
    return text, [
        link
        for link in links
        if link.title and link.candidates and _is_enough(_support(held, link.candidates[0]), asked)
        if types is None or ((link.type or "").lower() in types) == (asked.policy == "whitelist")
    ]


def _is_enough(support: int, asked: Parameters) -> bool:
    return support > asked.support or asked.support <= 0


def _types(candidate: Candidate) -> str:
    return _CLASSES.get(candidate.type or "", "")


def _support(held: Held, candidate: Candidate) -> int:
    kb = held.snapshot.kb
    (entity,) = kb.entities([kb.key_of(candidate)])
    return int(entity.popularity) if entity else 0


def _second_rank(link: Link, rank: int) -> str:
    own, following = [*(each.score for each in (link.candidates or ())[rank:]), 0.0][:2]
    return str(round(following / own, 4) if own else 0.0)


def _form(link: Link) -> dict[str, Any]:
    return {"@name": link.mention, "@offset": str(link.start)}


def _one_or_many(name: str, items: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: items if len(items) > 1 else items[0]} if items else {}


async def _wants_json(request: Request) -> None:
    accepted = request.headers.get("accept", "*/*").lower()
    if not any(kind in accepted for kind in ("application/json", "application/*", "*/*")):
        raise HTTPException(406, "Only JSON is offered. Send Accept: application/json.")
    if request.method == "POST" and request.query_params:
        raise HTTPException(400, "With POST, give every parameter in the form, and none in the address.")


def _add_routes(name: str, answer: Callable[[Held, Parameters], dict[str, Any]]) -> None:
    async def by_get(asked: Annotated[Parameters, Query()], held: Current, follower: Following) -> Response:
        return Json(await follower.run(answer, held, asked), headers={"Mentionary-Release": str(held.linker.release)})

    async def by_post(asked: Annotated[Parameters, Form()], held: Current, follower: Following) -> Response:
        return await by_get(asked, held, follower)

    add = partial(router.add_api_route, f"/{name}", name=f"spotlight_{name}", description=answer.__doc__)
    add(by_get, methods=["GET"])
    add(by_post, methods=["POST"])


router = APIRouter(
    prefix="/rest", dependencies=[Depends(taking("application/x-www-form-urlencoded")), Depends(_wants_json)]
)
for _name, _answer in {
    "annotate": _annotate,
    "candidates": _candidates,
    "spot": _spot,
    "disambiguate": _disambiguate,
}.items():
    _add_routes(_name, _answer)
