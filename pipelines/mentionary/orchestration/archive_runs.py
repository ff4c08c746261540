"""The tasks of `archive_update`. Each returns what its event says, or None if nothing changed."""

from collections.abc import Mapping
from typing import Any

from mentionary.archive import open_keeper
from mentionary.build.executor.child import run_in_child
from mentionary.orchestration.form_values import located
from mentionary.settings import load_settings

_IDS_IN_AN_EVENT = 1000
_COLUMNS = "text_column", "id_column", "date_column", "markup"


def add_new_files(form: Mapping[str, Any]) -> dict[str, Any] | None:
    """Adds the new files of the form's folder, or else of the inbox, if there is one."""
    given = {name: value for name in ("folder", *_COLUMNS) if (value := (form.get(name) or "").strip())}
    if not (folder := given.pop("folder", None) or load_settings().archive_inbox):
        return None
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in given.items())
    done = run_in_child("archive", "add", "--new-files", *flags, "--format=json", "--", str(located(str(folder))))
    return done if done["added"] or done["replaced"] else None


def relink_archive() -> dict[str, Any] | None:
    """Brings the archive to the current release, if the home has one."""
    if not open_keeper(load_settings()).exists():
        return None
    done = run_in_child("archive", "relink", "--format=json")
    changed = done["changed"]
    return done | {"changed": changed[:_IDS_IN_AN_EVENT], "changed_count": len(changed)} if changed else None
