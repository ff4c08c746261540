"""The shapes of requests and replies, for validation and for the OpenAPI document."""

from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, field_validator, model_validator

from mentionary.io.documents import MAX_SPANS, whole
from mentionary.records import Markup, Method, RuleKind, Spot

Offset = Annotated[StrictInt, BeforeValidator(whole)]
_FIELDS_NAMED = 10


class LinkOptions(BaseModel):
    """Options go in the query, or beside the text. The body wins."""

    method: Method | None = Field(None, description="By default, the best that the release holds.")
    spot: Spot = Field("all", description="What to look for where no spans are given.")
    threshold: float | None = Field(None, ge=0, le=1, description="A link that scores less is NIL.")
    top_k: int = Field(0, ge=0, le=100, description="Also list so many candidates of each link.")
    explain: bool = False
    type: list[str] | None = Field(None, max_length=100, description="Only links of these types.")
    only: list[str] | None = Field(None, max_length=1000, description='Titles and catalogue ids, or ["catalogue"].')
    under: list[str] | None = Field(None, max_length=1000, description="Only these entities, and all below them.")
    entities: bool = Field(False, description="Also list the document's distinct entities.")
    markup: Markup | None = Field(None, description="Skip the tags and code of the text. Offsets still count them.")
    render: Markup | None = Field(None, description="Also give the text with its links in it, as `rendered`.")
    every_mention: bool = Field(False, description="Link each mention there, and not just an entity's first.")

    @field_validator("type", "only", "under", mode="before")
    @classmethod
    def _from_one(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given


class QueryOptions(LinkOptions):
    """In an address, an option that is not understood is refused."""

    model_config = ConfigDict(extra="forbid")


class DocumentIn(BaseModel):
    model_config = ConfigDict(extra="allow")  # the reply names what it does not understand

    id: str | StrictInt | None = None
    text: str = Field(examples=["Mercury is the closest planet to the Sun."])
    spans: list[tuple[Offset, Offset]] | None = Field(
        None, max_length=MAX_SPANS, fail_fast=True, description="Offsets in code points. Without, mentions are spotted."
    )
    context: str | None = Field(None, description="More text, which gives evidence and antecedents, and is not linked.")


class LinkIn(DocumentIn, LinkOptions):
    pass


class BatchIn(LinkOptions):
    model_config = ConfigDict(extra="allow")

    documents: list[DocumentIn] = Field(fail_fast=True)

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_list(cls, given: Any) -> Any:
        return {"documents": given} if isinstance(given, list) else given


class LabelIn(BaseModel):
    start: Offset
    end: Offset
    title: Annotated[str | None, Field(description="Null teaches NIL.")] = None
    catalogue_id: str | None = Field(None, description="In place of a title.")
    catalogue: str | None = Field(None, description="The one that the id is from, where several have it.")


class ExampleIn(BaseModel):
    model_config = ConfigDict(extra="allow")  # the reply names what it does not understand

    text: str = Field(examples=["The [[Monty Python|Python]] troupe made a film."])
    links: list[LabelIn] | None = Field(None, min_length=1, max_length=100, description="Without, the text is markup.")


class WordsIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    start: Offset
    end: Offset
    markup: Markup | None = None


class CorrectionIn(WordsIn):
    title: str | None = Field(description="What the words mean. Null, with no `catalogue_id`, says that it is nothing.")
    catalogue_id: str | None = Field(None, description="It outranks the title.")
    catalogue: str | None = Field(None, description="The one that the id is from, where several have it.")
    is_new: bool = Field(False, description="Make an entity with this title, which must not be taken.")
    always: bool = Field(False, description="In every text, by a rule, and not just in texts like this one.")
    exact_case: bool | None = Field(None, description="For that rule. By default, it is if the phrase's case matters.")


class RuleIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: RuleKind
    phrase: str | None = None
    entity: str | None = None
    into: str | None = None
    exact_case: bool = False


class Refusal(BaseModel):
    detail: str


def unknown_fields(body: BaseModel) -> list[str]:
    """Returns a warning for each of the first few fields that a body should not have."""
    warnings = []
    for name in list(body.model_extra or ())[:_FIELDS_NAMED]:
        near = get_close_matches(name[:40].lower(), type(body).model_fields, 1, 0.75)
        warnings.append(f"The field {name!r:.40} is ignored." + (f" Did you mean {near[0]!r}?" if near else ""))
    return warnings


def merged(query: LinkOptions, body: LinkOptions) -> dict[str, Any]:
    """Returns the query's options, with those that the body gives in their place."""
    return query.model_dump() | {
        name: getattr(body, name) for name in body.model_fields_set & LinkOptions.model_fields.keys()
    }
