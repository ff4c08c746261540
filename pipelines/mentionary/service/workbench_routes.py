"""What only the page at `/` asks for. These routes change with it, and are no part of the API."""

from typing import Any, Literal

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel, Field

from mentionary.io.documents import checked
from mentionary.records import Markup, Result, Spot
from mentionary.service.bodies import WordsIn
from mentionary.service.following import Current, Following
from mentionary.service.http import taking
from mentionary.service.replies import reply_with_one
from mentionary.text.plain.markup import guessed_markup, markup_replacements
from mentionary.updates.correcting.chosen_words import ChosenWords
from mentionary.updates.correcting.letter_case import case_matters
from mentionary.updates.preview import default_options

_CANDIDATES = 6

router = APIRouter(prefix="/workbench", include_in_schema=False, dependencies=[Depends(taking("application/json"))])


class StoryIn(BaseModel):
    text: str
    markup: Markup | Literal["guess"] | None
    spot: Spot
    threshold: float = Field(ge=0, le=1)


@router.post("/link")
async def link_story(story: StoryIn, held: Current, follower: Following) -> Response:
    """A text's result with its unknown names, its `markup`, and the `replacements` that show it to a reader."""

    def answer() -> Response:
        markup = guessed_markup(story.text) if story.markup == "guess" else story.markup
        options = default_options(held.snapshot)._replace(spot=story.spot, threshold=story.threshold, markup=markup)
        options = options._replace(top_k=_CANDIDATES, explain=True, entities=True, keeps_unknown=True)
        batch = held.snapshot.run([checked(None, story.text, None)], options)
        result = Result(None, held.linker.release, batch.links[0], batch.entities[0])
        return reply_with_one(result, markup=markup, replacements=list(markup_replacements(story.text, markup)))

    return await follower.run(answer)


@router.post("/reach")
def reach(body: WordsIn, held: Current) -> dict[str, Any]:
    """The phrase that a rule for some words would be for, and how their text spells that."""
    words = ChosenWords(held.snapshot.kb, body.text, body.markup, body.start, body.end)
    is_exact = case_matters(held.snapshot.kb, words.phrase)
    return {"phrase": words.phrase, "exact_case": is_exact, "spellings": list(words.spellings().items())}
