"""A run of `mention_update` reads its form, publishes the change, and logs what that did."""

import io
from collections.abc import Callable, Mapping
from typing import Any

from mentionary.errors import MentionaryError
from mentionary.io.example_files import ExampleLine, examples_in, read_example_file
from mentionary.io.rule_files import read_rule_file, typed_rule
from mentionary.io.text_files import filled_lines
from mentionary.linking.opening import build_of
from mentionary.orchestration.form_values import ids_in, located
from mentionary.records import Rule
from mentionary.registry.rows import Release
from mentionary.releases.rollback import roll_back_build
from mentionary.settings import load_settings
from mentionary.updates.retrain import Retrained, retrain
from mentionary.updates.rules import RulesChanged, change_rules
from mentionary.upgrade.old_homes import open_upgraded

_PASTED = "the pasted examples"
_MOST_LOGGED = 50


def update(form: Mapping[str, Any], log: Callable[[str], None]) -> dict[str, Any] | None:
    """Returns the new release and its counts, or None if nothing changed."""
    registry, lines, rules = open_upgraded(load_settings()), _example_lines(form), _rules(form, log)
    mentions = [mention for mention in form["mentions"] or () if mention.strip()]
    forget, remove_rules = ids_in(form["forget"]), ids_in(form["remove_rules"])
    is_teaching, is_ruling = bool(lines or mentions or forget), bool(rules or remove_rules)
    if form["undo_build"]:
        if is_teaching or is_ruling:
            raise MentionaryError("A run is one release. Undo the build in a run of its own.")
        undone = roll_back_build(registry)
        for line in *undone.notes, f"Back to {undone.summary}":
            log(line)
        return {"release": undone.release.id} if undone.release else None
    if is_teaching and is_ruling:
        raise MentionaryError("A run is one release, of examples or of rules. Start one for each.")
    if is_ruling:
        return _logged_rules(change_rules(registry, rules, remove_rules), log)
    if is_teaching:
        return _logged_answers(retrain(registry, mentions, lines, forget, is_complete=form["complete"]), log)
    raise MentionaryError("The form is empty. Fill in “Examples” or “Rules”, or give the ids of some to withdraw.")


def _logged_rules(done: RulesChanged, log: Callable[[str], None]) -> dict[str, Any] | None:
    for line in done.notes:
        log(line)
    for verb, rules in ("Added", done.added), ("Withdrew", done.removed):
        for rule in rules[:_MOST_LOGGED]:
            log(f"{verb} rule {rule.id}: {rule}")
    return _report(done.release, len(done.added), len(done.removed))


def _logged_answers(done: Retrained, log: Callable[[str], None]) -> dict[str, Any] | None:
    if done.left:
        log(f"Spans of other mentions that were left: {done.left:,}")
    for line in done.notes:
        log(line)
    for each in done.answers[:_MOST_LOGGED]:
        log(f"{each.context!r}\nbefore {each.before or 'NIL'}\nafter {each.after or 'NIL'}")
    return _report(done.release, done.added, done.forgotten)


def _report(release: Release | None, added: int, withdrawn: int) -> dict[str, Any] | None:
    return {"release": release.id, "added": added, "withdrawn": withdrawn} if release else None


def _example_lines(form: Mapping[str, Any]) -> list[ExampleLine]:
    lines = []
    if pasted := (form["examples"] or "").removeprefix("\ufeff").rstrip():
        lines += examples_in(io.StringIO(pasted, newline=None), _PASTED)
    if file := (form["examples_file"] or "").strip():
        lines += read_example_file(located(file))
    return lines


def _rules(form: Mapping[str, Any], log: Callable[[str], None]) -> list[Rule]:
    typed = filled_lines(io.StringIO((form["rules"] or "").removeprefix("\ufeff"), newline=None), "the pasted rules")
    rules = [typed_rule(place, line) for place, line in typed]
    if file := (form["rules_file"] or "").strip():
        rules += read_rule_file(located(file), log=log)
    return rules


def has_only_a_catalogue() -> bool:
    """Tells whether the home has a release, but no wiki."""
    registry = open_upgraded(load_settings())
    return bool((current := registry.current()) and build_of(registry, current).is_blank)
