"""`entity` and `search` show what a release knows, and change nothing."""

from typing import Annotated

import typer

from mentionary.cli.arguments import Format, FormatOption, ReleaseOption, TypeOption, open_chosen_release
from mentionary.cli.output import print_json, print_records, say
from mentionary.records import DEFAULT_CATALOGUE, qualified_id

_FAMILY_SHOWN = 50


def entity(
    name: Annotated[str, typer.Argument(metavar="ENTITY", help="A title, its address, or a catalogue id.")],
    output: FormatOption = Format.table,
    release: ReleaseOption = None,
) -> None:
    """Show an entity's type, description, other names, related entities, parents and children."""
    from mentionary.linking.linker import Linker

    number, snapshot = open_chosen_release(release)
    found = Linker(number, snapshot).entity(name).to_json()
    if output is Format.json:
        print_json(found)
        return
    for field in "parents", "children":
        ids, more = found[field][:_FAMILY_SHOWN], len(found[field]) - _FAMILY_SHOWN
        family = snapshot.kb.entities(
            [snapshot.kb.entity_key(None, None, qualified_id(found["catalogue"], id)) for id in ids]
        )
        found[field] = (
            *(f"{each.title} [{each.catalogue_id}]" for each in family if each),
            *[f"and {more:,} more"] * (more > 0),
        )
    for field, value in found.items():
        if value:
            say(f"{field.replace('_', ' '):13}{'; '.join(value) if isinstance(value, tuple) else value}")


def search(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The start of a name, some of its words, or a guess.")],
    types: TypeOption = None,
    top_k: Annotated[int, typer.Option(metavar="K", help="How many to list.")] = 10,
    output: FormatOption = Format.table,
    release: ReleaseOption = None,
) -> None:
    """Find entities by name, the best first."""
    from mentionary.linking.linker import Linker

    found = [each.to_json() for each in Linker(*open_chosen_release(release)).search(text, type=types, top_k=top_k)]
    if output is Format.json:
        print_json(found)
    elif found:
        listed = ["catalogue_id"] if any(each["catalogue_id"] for each in found) else []
        listed += ["catalogue"] if any(each["catalogue"] not in (None, DEFAULT_CATALOGUE) for each in found) else []
        print_records(("title", *listed, "type", "popularity", "description"), found)
    else:
        say("No entity has a name like that.")
