"""A run of `wikipedia_catch_up` takes changed pages from the wiki's API or from files, or adopts an export."""

from collections.abc import Mapping
from typing import Any

from mentionary.errors import MentionaryError
from mentionary.orchestration.form_values import located


def command_for(form: Mapping[str, Any]) -> list[str]:
    """Returns the arguments of the command that does what a form asks for."""
    options = [f"--title={title.strip()}" for title in form["titles"] or () if title.strip()]
    options += ["--skip-gap"] * form["skip_gap"]
    files = [str(located(path)) for path in form["files"] or () if path.strip()]
    if not (export := (form["export"] or "").strip()):
        return ["catch-up", "--format=json", *options, "--", *files]
    if options or files:
        raise MentionaryError("A run is one release, of changed pages or of an export. Start one for each.")
    return ["adopt", "--format=json", "--", export if "://" in export else str(located(export))]
