"""Rules as the rows of a table, and as the commands that add them."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from mentionary.errors import MentionaryError
from mentionary.io.table_files import cell_text, table_rows
from mentionary.io.tabular.columns import Columns, Log
from mentionary.io.text_files import name_of
from mentionary.records import Rule, RuleKind

_EXACT_CASE = "--exact-case"
_YES, _NO = ("true", "yes", "y", "x", "1"), ("false", "no", "n", "0", "")
_COLUMNS = "kind", "phrase", "entity", "into", "exact_case"


def read_rule_file(path: Path, encoding: str | None = None, log: Log = print) -> list[Rule]:
    """Returns the rules of a table in any format, each with its place as its source."""
    rows = table_rows(path, Columns(_COLUMNS[:1], _COLUMNS[1:], log), encoding)
    if not (rules := [rule_from(place, row) for place, row in rows]):
        raise MentionaryError(f"{name_of(path)} holds no rules. Give a table with the columns {', '.join(_COLUMNS)}.")
    return rules


def rule_from(place: str, row: Mapping[str, Any]) -> Rule:
    """Returns the rule of a row with the columns kind, phrase, entity, into and exact_case, of which most are empty."""
    kind, phrase, entity, into, exact = map(cell_text, map(row.get, _COLUMNS))
    if exact.lower() not in _YES + _NO:
        raise MentionaryError(f"{place}: exact_case must be yes or no, not {exact!r:.40}.")
    return Rule(
        cast(RuleKind, kind.lower()), phrase or None, entity or None, into or None, exact.lower() in _YES, source=place
    )


def typed_rule(place: str, line: str) -> Rule:
    """Returns the rule that a line spells as on the command line, such as `always eu "European Union"`."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise MentionaryError(
            f"{place}: {error}. Put a phrase or a title of several words in double quotes."
        ) from error
    kind, *parts = [word for word in words if word != _EXACT_CASE] or [""]
    names = ("phrase", "entity") if kind.lower() in ("always", "never") else ("entity", "into")
    if len(parts) > len(names):
        raise MentionaryError(f"{place}: too many words. Put a phrase or a title of several words in double quotes.")
    return rule_from(place, dict(zip(names, parts, strict=False)) | {"kind": kind, "exact_case": _EXACT_CASE in words})


def rule_row(rule: Rule) -> dict[str, Any]:
    """Returns a rule as `rule list` shows it, which `rule_from` reads back."""
    cells = (
        rule.kind,
        rule.phrase,
        rule.catalogue_id or rule.title,
        rule.into_catalogue_id or rule.into_title,
        rule.exact_case,
    )
    return {"id": rule.id, **dict(zip(_COLUMNS, cells, strict=True)), "source": rule.source}


def rule_command(rule: Rule) -> str:
    """Returns the shell command that adds a rule."""
    parts = [each for each in (rule.phrase, rule.title, rule.into_title) if each]
    guard = ["--"] if any(part.startswith("-") for part in parts) else []
    return shlex.join(["mentionary", "rule", rule.kind, *[_EXACT_CASE] * rule.exact_case, *guard, *parts])
