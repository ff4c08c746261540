"""A text's names that have no entity are grouped, so that `Andy Robinson` and `Mr Robinson` are one, with one type."""

from collections.abc import Sequence

from mentionary.steps.state import LinkingState
from mentionary.text.analyzer import ABBREVIATION, WORD


def group_names(state: LinkingState, spans: Sequence[int]) -> list[int]:
    """Returns, for each of some spans in the order of the text, the first span that has its name in full."""
    codes, _, vocabulary = state.analysis.tokens
    names = []
    for span in spans:
        rows = vocabulary[codes[state.spans.starts[span] : state.spans.ends[span]]]
        has_title = len(rows) == 2 and rows[0, ABBREVIATION]
        names.append(tuple(rows[int(has_title) :, WORD].tolist()))
    firsts, longer = dict[tuple[int, ...], int](), dict[tuple[int, ...], tuple[int, ...]]()
    for span, name in zip(spans, names, strict=True):
        firsts.setdefault(name, span)
    for short_form in slice(-1, None), slice(1), slice(-1):  # a surname; a first word; a name without its `Inc`
        for name in firsts:
            if len(name) > 1:
                longer.setdefault(name[short_form], name)
    return [firsts[longer.get(name, name)] for name in names]
