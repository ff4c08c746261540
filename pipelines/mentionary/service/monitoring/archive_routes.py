"""The archive over HTTP. These are users' texts, so every route needs the token."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from mentionary.io.rule_files import rule_row
from mentionary.service.following import Current, Following
from mentionary.service.http import taking
from mentionary.service.token_check import holds_token, may_correct

if TYPE_CHECKING:
    from mentionary.archive.keeper import Keeper

_MAX_ROWS = 10_000
Rows = list[dict[str, Any]]
Entities = Annotated[list[str], Query(max_length=60, description="A title, a catalogue id, or an `unknown_id`.")]
Exact = Annotated[bool, Query(description="Leave out what a catalogue has below the entities.")]
Day = Annotated[
    str | None, Query(max_length=100, description="A day, a month or a year, as 2005-03-04. It counts too.")
]
By = Annotated[Literal["day", "week", "month", "year"] | None, Query(description="By default, what suits a plot.")]


def _kept_from_caches(response: Response) -> None:
    response.headers["Cache-Control"] = "no-store"


router = APIRouter(prefix="/archive", dependencies=[Depends(holds_token), Depends(_kept_from_caches)])


def _keeper(follower: Following) -> "Keeper":
    if not (follower.may_have_archive and follower.keeper().exists()):
        raise HTTPException(404, "This service has no archive yet.")
    return follower.keeper()


Kept = Annotated[Any, Depends(_keeper)]  # naming its class here would need the extra


class PromotionIn(BaseModel):
    model_config = ConfigDict(extra="forbid")
    unknown_id: str = Field(max_length=100)
    type: str | None = Field(None, max_length=100, description="In place of the one that was guessed.")


@router.get("/status")
def status(keeper: Kept, held: Current, follower: Following) -> dict[str, Any]:
    """How many documents it has, from when, and whether their links are those of the release that answers."""
    asked, releases = keeper.ask(lambda questions: questions), keeper.releases()
    return {
        "documents": asked.documents,
        "first_day": asked.first_day,
        "last_day": asked.last_day,
        "period": asked.period(None),
        "releases": releases,
        "is_current": set(releases) <= {held.linker.release},
        "takes_corrections": follower.takes_corrections,
    }


@router.get("/find")
def find(
    entity: Entities,
    keeper: Kept,
    exact: Exact = False,
    since: Day = None,
    until: Day = None,
    limit: Annotated[int, Query(ge=1, le=_MAX_ROWS)] = 1000,
) -> Rows:
    """The documents that mention all of some entities, or anything under them; the newest first."""
    return keeper.ask(lambda asked: asked.find(entity, exact, since, until, limit))


@router.get("/top")
def top(
    keeper: Kept,
    type: Annotated[list[str] | None, Query(max_length=100)] = None,
    others: Annotated[list[str] | None, Query(alias="with", max_length=60, description="Only where this is.")] = None,
    unknown: Annotated[bool, Query(description="The names that have no entity.")] = False,
    rising: Annotated[bool, Query(description="By the rise over the time before the period.")] = False,
    since: Day = None,
    until: Day = None,
    top_k: Annotated[int, Query(ge=1, le=_MAX_ROWS)] = 50,
) -> Rows:
    """The entities, or the unknown names, that most documents mention."""
    return keeper.ask(lambda asked: asked.top(type, others or (), unknown, rising, since, until, top_k))


@router.get("/timeline")
def timeline(entity: Entities, keeper: Kept, by: By = None, exact: Exact = False) -> Rows:
    """For each period, how many documents mention all of some entities, and how often."""
    return keeper.ask(lambda asked: asked.timeline(entity, by, exact))


@router.get("/quality")
def quality(keeper: Kept, by: By = None) -> Rows:
    """For each period, the share of NIL names, the links by type, and how many scores fall in each tenth."""
    return keeper.ask(lambda asked: asked.quality(by))


@router.get("/document")
def document(id: str, keeper: Kept, entity: str | None = None) -> dict[str, Any]:
    """A document's text, and where it first mentions an entity."""
    if not (found := keeper.ask(lambda asked: asked.document(id, entity))):
        raise HTTPException(404, "The archive has no such document.")
    return found


@router.get("/suggestions")
def suggestions(keeper: Kept) -> Rows:
    """What is most worth correcting in the newest million characters, each with one use and maybe a rule."""
    return [
        {name: getattr(each, name) for name in ("kind", "mention", "uses", "texts")}
        | {"answers": each.answers[:3], "rule": each.rule and rule_row(each.rule), "use": [*each.examples, each.use][0]}
        for each in keeper.suggestions()
    ]


@router.post("/relink")
def relink(keeper: Kept) -> dict[str, Any]:
    """Brings the archive to the current release, and lists the documents whose links changed."""
    return keeper.relink()._asdict()


@router.post("/promote", dependencies=[Depends(may_correct), Depends(taking("application/json"))])
def promote(body: PromotionIn, keeper: Kept, follower: Following) -> dict[str, Any]:
    """Makes an unknown name a row of the catalogue `archive`, as a new release."""
    done = keeper.promote([body.unknown_id], "archive", body.type, dry_run=False)
    follower.catch_up()
    return {"release": (done.release or follower.registry().release()).id, "notes": done.notes}
