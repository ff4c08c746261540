"""What a run of `wikipedia_refresh` builds follows from its form, the settings and the dump site."""

from collections.abc import Callable, Mapping
from typing import Any

from mentionary.build.fetch import new_dump, parse_date
from mentionary.errors import MentionaryError
from mentionary.orchestration.form_values import located
from mentionary.settings import load_settings
from mentionary.upgrade.old_homes import open_upgraded

_REASONS_TO_BUILD_AGAIN = "date", "corpus", "types", "preset", "rebase"


def source_of(form: Mapping[str, Any], is_scheduled: bool) -> dict[str, str] | None:
    """Returns a `path` or a `wiki`, or None for a scheduled run with no wiki to follow."""
    settings, path, wiki = load_settings(), (form["path"] or "").strip(), (form["wiki"] or "").strip()
    if path and (wiki or form["date"]):
        raise MentionaryError("The form has both a dump's path, and a wiki or a date to download. Leave one out.")
    if path:
        return {"path": str(located(path))}
    if wiki := wiki or settings.wiki or "":
        return {"wiki": wiki}
    if is_scheduled:
        return None
    if not settings.dump:
        raise MentionaryError("There is nothing to build. Give a path or a wiki, or set MENTIONARY_WIKI.")
    return {"path": str(settings.dump.expanduser())}


def ready(source: dict[str, str], form: Mapping[str, Any], log: Callable[[str], None]) -> dict[str, str] | None:
    """Returns the source, with the date to download if that is settled. It is None while there is no new dump."""
    if "path" in source or any(form[name] for name in _REASONS_TO_BUILD_AGAIN):
        return source | ({"date": parse_date(form["date"]).isoformat()} if form["date"] else {})
    day = new_dump(open_upgraded(load_settings(), create=True), source["wiki"], log)
    return source | {"date": day.isoformat()} if day else None
