"""Dumps do not expand templates, so each language's data has patterns for the common ones that show words or links.

A template shows the first of its patterns whose slots can all be filled:

    <2>            the second argument, which must not be empty
    <lt/1>         the argument `lt`, or else the first
    <all>, <last>  all the positional arguments, or the last
    <template>     the template's name; <TEMPLATE> has it in capitals
    <3=2|6>        nothing, provided that the third argument matches the regular expression
"""

import re
from collections.abc import Collection, Sequence

from mentionary.sources.wikipedia.kernels.argument_loops import arguments

_SLOT = re.compile(r"<([^<>=]+)(?:=([^<>]+))?>")
_PIPE = "&#124;"


def entry_for(name: str, listed: Collection[str]) -> str | None:
    """Returns the entry that a template falls under: its name, or else a start of it with `*`."""
    if name in listed:
        return name
    return next((entry for entry in listed if entry[-1] == "*" and name.startswith(entry[:-1])), None)


def inline_text(name: str, patterns: Sequence[str], body: str) -> str:
    """Returns the wikitext that a template shows inside a sentence. It is empty if no pattern fits."""
    values = _values(body)
    positional = [value for key, value in values.items() if key.isdecimal()]
    values |= {"template": name, "TEMPLATE": name.upper()}
    if positional:
        values |= {"all": " ".join(positional), "last": positional[-1]}
    for pattern in patterns:
        if (shown := _filled(pattern, values)) is not None:
            return shown
    return ""


def hatnote_text(words: str, body: str) -> str:
    """Returns the line that a template such as `main` shows, with a link for each positional argument."""
    values, links = _values(body), []
    for key, value in values.items():
        if "[[" in value:
            links.append(value)
        elif key.isdecimal():
            target, _, label = value.partition(_PIPE)
            label = values.get(f"l{key}") or values.get(f"label {key}") or label
            page, _, section = target.partition("#")
            links.append(f"[[{target}|{label}]]" if label else f"[[{page}]]" + (section and f" § {section}"))
    return f"{words}: {', '.join(links)}"


def _values(body: str) -> dict[str, str]:
    """Returns the arguments that are not empty, by name or by number."""
    values, position = {}, 0
    for key, value in arguments(body):
        position += not key
        if value:
            values[key or str(position)] = value
    return values


def _filled(pattern: str, values: dict[str, str]) -> str | None:
    first, *parts = _SLOT.split(pattern)
    pieces = [first]
    for keys, condition, after in zip(parts[0::3], parts[1::3], parts[2::3], strict=True):
        value = next((values[key] for key in keys.split("/") if key in values), None)
        if value is None or (condition and not re.fullmatch(condition, value)):
            return None
        pieces += ["" if condition else value, after]
    return "".join(pieces)
