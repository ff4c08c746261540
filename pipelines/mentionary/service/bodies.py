"""These are the shapes of requests and replies, for validation and for the OpenAPI document."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt, field_validator, model_validator

from mentionary.records import Method, RuleKind, Spot


class LinkOptions(BaseModel):
    """Options go in the query, or beside the text. The body wins."""

    method: Method | None = Field(None, description="By default, the best that the release holds.")
    spot: Spot = Field("all", description="What to look for where no spans are given.")
    threshold: float | None = Field(None, ge=0, le=1, description="A link that scores less is NIL.")
    top_k: int = Field(0, ge=0, le=100, description="Also list so many candidates of each link.")
    explain: bool = False
    type: list[str] | None = Field(None, max_length=100, description="Only links of these types.")
    only: list[str] | None = Field(None, max_length=1000, description='Titles and catalogue ids, or ["catalogue"].')
    entities: bool = Field(False, description="Also list the document's distinct entities.")

    @field_validator("type", "only", mode="before")
    @classmethod
    def _from_one(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given


class QueryOptions(LinkOptions):
    model_config = ConfigDict(extra="forbid")


class DocumentIn(BaseModel):
    id: str | StrictInt | None = None
    text: str = Field(examples=["Mercury is the closest planet to the Sun."])
    spans: list[tuple[StrictInt, StrictInt]] | None = Field(
        None, description="Offsets in code points. Without, mentions are spotted."
    )


class LinkIn(DocumentIn, LinkOptions):
    pass


class BatchIn(LinkOptions):
    documents: list[DocumentIn]

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_list(cls, given: Any) -> Any:
        return {"documents": given} if isinstance(given, list) else given


class LabelIn(BaseModel):
    start: StrictInt
    end: StrictInt
    title: Annotated[str | None, Field(description="Null teaches NIL.")] = None
    catalogue_id: str | None = Field(None, description="In place of a title.")


class ExampleIn(BaseModel):
    model_config = ConfigDict(extra="allow")  # the reply names what it does not understand

    text: str = Field(examples=["The [[Monty Python|Python]] troupe made a film."])
    links: list[LabelIn] | None = Field(None, min_length=1, max_length=100, description="Without, the text is markup.")


class RuleIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: RuleKind
    phrase: str | None = None
    entity: str | None = None
    into: str | None = None
    exact_case: bool = False


class Refusal(BaseModel):
    detail: str


def merged(query: LinkOptions, body: LinkOptions) -> dict[str, Any]:
    """Returns the query's options, with those that the body gives in their place."""
    return query.model_dump() | {
        name: getattr(body, name) for name in body.model_fields_set & LinkOptions.model_fields.keys()
    }
