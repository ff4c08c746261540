"""What backs `nlp.add_pipe("mentionary")`. spaCy imports it through an entry point, so it must be cheap."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from mentionary.errors import MentionaryError

if TYPE_CHECKING:
    from mentionary.records import Link

NIL = "NIL"
_KB_IDS = "title", "qid", "url", "catalogue_id"
# As spaCy's own models label them, as far as the types tell. A catalogue's own type is its label, in capitals.
_LABELS = {"person": "PERSON", "organisation": "ORG", "place": "GPE", "other": "MISC", None: "ENTITY"}
# The labels that spaCy's own models give to numbers and dates.
_NUMBERS = frozenset(["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"])

Span.set_extension("mentionary", default=None, force=True)


@Language.factory(
    "mentionary",
    default_config={"home": None, "release": None, "method": None, "spot": None, "threshold": None, "kb_id": "title"},
    assigns=["doc.ents", "token.ent_kb_id", "span._.mentionary"],
)
def make_component(
    nlp: Language,
    name: str,
    home: str | None,
    release: int | None,
    method: str | None,
    spot: str | None,
    threshold: float | None,
    kb_id: str,
) -> "Component":
    """Returns the component for a pipeline's configuration."""
    if kb_id not in _KB_IDS:
        raise MentionaryError(f"kb_id must be {' or '.join(_KB_IDS)}, not {kb_id!r}.")
    return Component(
        home, release, {"method": method, "spot": spot or "names", "threshold": threshold}, bool(spot), kb_id
    )


class Component:
    """The component links `doc.ents` where an earlier one has set them, and otherwise spots."""

    def __init__(self, home: str | None, release: int | None, options: dict[str, Any], spots: bool, kb_id: str) -> None:
        from mentionary.linking.linker import Linker

        self._linker, self._options, self._always_spots, self._kb_id = Linker.open(home, release), options, spots, kb_id
        self._linker.link_many([], **options)  # checks the options

    def __call__(self, doc: Doc) -> Doc:
        if self._always_spots or not doc.has_annotation("ENT_IOB"):
            links = self._linker.link(doc.text, **self._options)
            spans = [self._span(doc, link, _LABELS.get(link.type) or str(link.type).upper()) for link in links]
            doc.ents = filter_spans(spans)
            return doc
        names, others = ([each for each in doc.ents if (each.label_ in _NUMBERS) == are] for are in (False, True))
        links = self._linker.link(doc.text, [(each.start_char, each.end_char) for each in names], **self._options)
        spans = [self._span(doc, link, each.label_, each.id_) for each, link in zip(names, links, strict=True)]
        doc.set_ents([*spans, *others], default="unmodified")
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        return map(self, docs)

    def _span(self, doc: Doc, link: "Link", label: str, span_id: str = "") -> Span:
        kb_id = getattr(link, self._kb_id) or NIL
        span = doc.char_span(link.start, link.end, label, kb_id, alignment_mode="expand", span_id=span_id)
        assert span is not None
        span._.mentionary = link.to_json()
        return span
