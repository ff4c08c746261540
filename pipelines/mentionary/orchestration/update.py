"""A run of `mention_update` reads the form's examples, retrains, and logs the answers before and after."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mentionary.io.documents import json_lines_in
from mentionary.linking.linker import Linker
from mentionary.registry.queries import Registry
from mentionary.settings import load_settings
from mentionary.updates.examples import example_lines, read_example_file
from mentionary.updates.retrain import retrain

_PASTED = "the pasted examples"
_ANSWERS_LOGGED = 50
_SNIPPET = 40


def update(form: Mapping[str, Any], log: Callable[[str], None]) -> dict[str, Any] | None:
    """Returns the new release and its counts, or None if nothing changed."""
    lines, registry = [], Registry.open(load_settings())
    if pasted := (form["examples"] or "").removeprefix("\ufeff").rstrip():
        lines += example_lines(json_lines_in(io.StringIO(pasted, newline=None), _PASTED), _PASTED)
    if file := (form["examples_file"] or "").strip():
        lines += read_example_file(Path(file).absolute())
    mentions = [mention for mention in form["mentions"] or () if mention.strip()]
    done = retrain(registry, mentions, lines, form["forget"] or ())
    if done.left:
        log(f"Spans of other mentions that were left: {done.left:,}")
    for title in done.new_entities:
        log(f"{title!r} is not in the wiki, so it is a new entity.")

    numbers = (done.release.parent, done.release.id) if done.release else (None, None)
    before, after = (Linker.open(release=number) for number in numbers)
    uses = [(each.text, each.start, each.end) for each in done.examples] or [(each, 0, len(each)) for each in mentions]
    for text, start, end in uses[:_ANSWERS_LOGGED]:
        old, new = (linker.link(text, [(start, end)]).links[0] for linker in (before, after))
        shown = f"{text[max(0, start - _SNIPPET) : start]}[{text[start:end]}]{text[end : end + _SNIPPET]}"
        log(f"{shown!r}: before {old.title or 'NIL'} ({old.score:.2f}), after {new.title or 'NIL'} ({new.score:.2f})")
    return {"release": done.release.id, "added": done.added, "withdrawn": done.forgotten} if done.release else None
