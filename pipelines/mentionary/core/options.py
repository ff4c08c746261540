"""Options say how a document is to be linked."""

from typing import Literal, NamedTuple, cast, get_args

from mentionary.artefacts.builds import Build
from mentionary.errors import MentionaryError
from mentionary.io.documents import is_offset
from mentionary.records import Markup, Method, Spot

METHODS: tuple[Method, ...] = get_args(Method)
# These need no stage after `train-mentions`.
LOCAL_METHODS: tuple[Method, ...] = "prior", "local"


class Options(NamedTuple):
    """A call's options, checked and with their defaults filled in."""

    method: Method
    spot: Spot = "all"
    threshold: float = 0
    top_k: int = 0
    explain: bool = False
    entities: bool = False
    types: frozenset[str] | None = None  # in lower case
    only: frozenset[int] | Literal["catalogue"] | None = None  # the keys of a watch list
    markup: Markup | None = None
    under: frozenset[int] | None = None  # the keys of entities that stand for all below them too
    keeps_unknown: bool = False  # whether `entities` leaves the unknown names among the links too
    render: Markup | None = None
    every_mention: bool = False  # in what is rendered


def checked_options(
    methods: tuple[Method, ...], method: Method | None, spot: Spot, threshold: float, top_k: int, explain: bool
) -> Options:
    """Returns the options that a user gave, or raises an error that names the bad one."""
    if method is not None and method not in methods:
        cure = ", or build with --until train-global" if method in METHODS else ""
        raise MentionaryError(f"This release has no method {method!r}. Use {' or '.join(methods)}{cure}.")
    if spot not in get_args(Spot):
        raise MentionaryError(f"There is no way to spot {spot!r}. Use {' or '.join(get_args(Spot))}.")
    if not 0 <= threshold <= 1:
        raise MentionaryError(f"The threshold is a probability from 0 to 1, not {threshold}.")
    if not is_offset(top_k) or top_k < 0:
        raise MentionaryError(f"top-k is the number of candidates to list, 0 or more, not {top_k!r}.")
    return Options(method or methods[-1], spot, threshold, top_k, explain)


def checked_markup(markup: str | None) -> Markup | None:
    """Returns the markup that a user named, or raises an error."""
    if markup not in (None, *get_args(Markup)):
        raise MentionaryError(f"There is no markup {markup!r:.40}. Use {' or '.join(get_args(Markup))}.")
    return cast(Markup | None, markup)


def checked_render(render: Markup | None, markup: Markup | None, every_mention: bool) -> Markup | None:
    """Returns the markup that a user wants a text back in, or raises an error."""
    if checked_markup(render) and markup not in (None, render):
        raise MentionaryError(f"A text in {markup} keeps its markup, so render it as {markup}, not as {render}.")
    if every_mention and not render:
        raise MentionaryError("Every mention is in the results anyway. To link each in the text, also render it.")
    return render


def methods_of(build: Build) -> tuple[Method, ...]:
    """Returns the methods that a build can link with. The last is the best."""
    return METHODS if build.inputs else LOCAL_METHODS
