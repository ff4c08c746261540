"""After a retraining, the examples' own texts are linked again, to say where examples are not enough."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mentionary.core.options import Options, methods_of
from mentionary.io.rule_files import rule_command
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document, Link, Rule
from mentionary.registry.rows import Example
from mentionary.updates.examples import Placed
from mentionary.updates.preview import Versions, answer_of, default_options, in_context


class Checked(NamedTuple):
    """One example's own use, with the title that it got before a retraining and gets after it."""

    context: str
    before: str | None
    after: str | None
    holds: bool


def check_examples(versions: Versions, given: Sequence[Example], withdrawn: Sequence[Example] = ()) -> list[Checked]:
    """Returns the answers for the examples that were given, and then for those that were withdrawn."""
    before, after, examples = versions.before(), versions.after(), [*given, *withdrawn]
    checked, kb = [], after.kb
    for number, (example, old, new) in enumerate(
        zip(examples, _links(before, examples), _links(after, examples), strict=True)
    ):
        wanted = kb.merged_key(kb.entity_key(*example.entity))
        holds = number >= len(given) or kb.key_of(new) == wanted
        checked.append(
            Checked(in_context(example.text, example.start, example.end), answer_of(old), answer_of(new), holds)
        )
    return checked


def advice(after: Snapshot, placed: Mapping[int, Sequence[Placed]]) -> Iterator[str]:
    """Yields the rule that would carry further, for each mention whose examples agree but do not move its plain use."""
    for examples in placed.values():
        first = examples[0].example
        phrase = first.phrase
        if len({each.entity for each in examples}) > 1:
            continue
        (alone,) = after.link(Document(None, phrase, ((0, len(phrase)),)), Options(methods_of(after.build)[-1]))
        if after.kb.key_of(alone) != after.kb.merged_key(examples[0].entity):
            rule = Rule("always" if first.title else "never", phrase, first.catalogue_id or first.title)
            yield f"The examples of {phrase!r} reach only texts like their own. For every text: {rule_command(rule)}"


def _links(snapshot: Snapshot, examples: Sequence[Example]) -> list[Link]:
    spans, links = defaultdict(list), dict[tuple[str, int, int], Link]()
    for each in examples:
        spans[each.text].append((each.start, each.end))
    for text, own in spans.items():
        found = snapshot.link(Document(None, text, tuple(own)), default_options(snapshot))
        links |= {(text, link.start, link.end): link for link in found}
    return [links[each.text, each.start, each.end] for each in examples]
