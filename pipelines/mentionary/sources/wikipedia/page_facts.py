"""The compiled passes ask what a wiki's templates and prefixes mean. What that says of a page is gathered here."""

import re
import unicodedata
from typing import NamedTuple

from mentionary.sources.wikipedia.inline_templates import entry_for, hatnote_text, inline_text
from mentionary.sources.wikipedia.kernels.argument_loops import arguments
from mentionary.sources.wikipedia.kernels.tag_loops import cleaned
from mentionary.sources.wikipedia.site import CATEGORY_NAMESPACE, FILE_NAMESPACE, FILE_TYPE, Site, folded, interwiki
from mentionary.sources.wikipedia.templates import template_name
from mentionary.text.memo import Memo

_NOTHING = "\x02"  # the passes leave it where something invisible was
_NUMBER = "formatnum:"
_IS_FILE_NAME = re.compile(rf".*{FILE_TYPE} *", re.DOTALL).fullmatch
_IS_PLAIN_PREFIX = re.compile(r"[A-Za-z][A-Za-z -]*").fullmatch


class Template(NamedTuple):
    """What the language's data says of a template."""

    name: str
    folded_name: str
    patterns: tuple[str, ...] | None
    hatnote: str | None
    marks_disambiguation: bool
    marks_person: bool
    needs_arguments: bool  # whether `shown_by` has anything to say of it


class Prefix(NamedTuple):
    """What the words before the first colon of a link's target say of it."""

    is_known: bool
    is_file: bool
    may_be_file: bool  # if the name has a file's type
    # These two hold only where nothing after the colon could say otherwise.
    is_category: bool
    is_language: bool


class PageFacts:
    """Holds what one wiki's names mean, and what they have said of the page in hand."""

    def __init__(self, site: Site) -> None:
        self._site, self.capitals = site, Memo(site.capitalised)  # of first letters
        self._is_file = re.compile(f" *(?i:{'|'.join(map(re.escape, site.names_of(FILE_NAMESPACE)))}) *").fullmatch
        self._person_category = re.compile(rf":\s*(?:{'|'.join(site.facts.person_categories)})")
        self.template, self.prefix = Memo(self._describe_template).__getitem__, Memo(self._describe_prefix).__getitem__
        self.start_page()

    def start_page(self) -> None:
        """Forgets the last page."""
        self.unseen_templates: set[Template] = set()  # those that show nothing
        self.categories: list[str] = []
        self.short_description, self.is_in_person_category, self.outside_links = "", False, 0

    def shown_by(self, template: Template, body: str) -> tuple[str | None, str]:
        """Returns the wikitext that a template shows in the prose, or None if it is not of that kind, and its aside."""
        if template.patterns and (shown := inline_text(template.folded_name, template.patterns, body)):
            return shown, ""
        if template.folded_name.startswith(_NUMBER):
            return template.folded_name.removeprefix(_NUMBER), ""
        if template.hatnote:
            return "", hatnote_text(template.hatnote, body)
        if template.folded_name in self._site.facts.description_templates:
            given = next((value for name, value in arguments(body) if name in ("", "1")), "")
            self.short_description = "" if given.lower() == "none" else " ".join(cleaned(given).split())
        return None, ""

    def follow(self, target: str) -> tuple[str | None, bool]:
        """Returns the article that a link leads to, or None, and whether a reader sees the link in the text."""
        before, colon, after = target.partition(":")
        if colon and ((prefix := self.prefix(before)).is_language or prefix.is_category):
            is_category = prefix.is_category
        elif (title := self._site.article_title(target.replace(_NOTHING, ""))) is not None:
            return title, True
        elif self._site.is_invisible(target.strip()):
            is_category = self._site.namespace_of(target.strip()) == CATEGORY_NAMESPACE
        else:
            self.outside_links += 1
            return None, True
        if self._person_category.search(target):
            self.is_in_person_category = True
        if is_category:
            self.categories.append(after.strip())
        return None, False

    def is_hidden_option(self, name: str) -> bool:
        """Tells whether a reader does not see the text of a file's option."""
        return name.strip() in self._site.facts.hidden_file_options

    def is_file_name(self, name: str) -> bool:
        """Tells whether a name ends in a file's type."""
        return bool(_IS_FILE_NAME(name))

    def _describe_template(self, written: str) -> Template:
        facts, name = self._site.facts, template_name(written.replace(_NOTHING, ""), self._site)
        lowered = folded(name)
        inline, hatnote = entry_for(lowered, facts.inline_templates), facts.hatnotes.get(lowered)
        return Template(
            name,
            lowered,
            facts.inline_templates[inline] if inline else None,
            hatnote,
            lowered in facts.disambiguation_templates,
            bool(entry_for(lowered, facts.person_templates)),
            bool(inline or hatnote or lowered.startswith(_NUMBER) or lowered in facts.description_templates),
        )

    def _describe_prefix(self, written: str) -> Prefix:
        site, name = self._site, written.lstrip(" ")
        is_known, namespace = site.has_known_prefix(f"{name}:"), site.namespace_of(f"{name}:")
        is_plain = bool(_IS_PLAIN_PREFIX(written) or (written.isalpha() and unicodedata.is_normalized("NFC", written)))
        return Prefix(
            is_known,
            bool(self._is_file(written)),
            bool(name) and "\n" not in name and not is_known,
            is_plain and namespace == CATEGORY_NAMESPACE and not site.holds_articles(namespace),
            is_plain and not namespace and folded(name) in interwiki().languages,
        )
