"""The terms of an OBO file, in any of its versions. obonet parses the clauses that are used."""

import re
from collections.abc import Iterable

from obonet.read import parse_tag_line

from mentionary.errors import MentionaryError
from mentionary.io.lists.ontology_terms import Ontology, Term

_SCOPES_OF_OLD_TAGS = {f"{scope.lower()}_synonym": scope for scope in ("EXACT", "NARROW", "BROAD", "RELATED")}
_QUOTED_TAGS = frozenset(("def", "synonym", *_SCOPES_OF_OLD_TAGS))
_LISTED_IN = {"is_a": "parents", "instance_of": "parents", "replaced_by": "replaced_by", "alt_id": "former_ids"}
_TAGS = frozenset(("id", "name", "is_obsolete", *_QUOTED_TAGS, *_LISTED_IN))
_TYPES = {"[Term]": "concept", "[Instance]": ""}
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*(\w*)').match
_ESCAPE = re.compile(r"\\(.)")


def read_obo(lines: Iterable[str], source: str) -> Ontology:
    """Returns the terms and instances. The stanzas of one id add up."""
    terms, stanza, term = dict[str, Term](), "", None
    for number, line in enumerate(map(str.strip, lines), 1):
        tag, colon, _ = line.partition(":")
        if line.startswith("["):
            stanza, term = line.partition("]")[0] + "]", None
        elif stanza not in _TYPES or not line or line[0] == "!" or (colon and tag not in _TAGS):
            continue
        elif not colon:
            raise MentionaryError(f"{source}, line {number}: not valid OBO, which has `tag: value` on each line.")
        elif tag == "id" and not term and (id := " ".join(_plain(_value(line)).split())):
            term = terms.setdefault(id, Term(number, type=_TYPES[stanza]))
        elif tag == "id" or not term:
            raise MentionaryError(f"{source}, line {number}: not valid OBO, in which each {stanza} starts with one id.")
        elif tag not in _QUOTED_TAGS:
            _add_plain(term, tag, _plain(_value(line)))
        elif quoted := _QUOTED(_value(line.replace(" !", " \\!"))):  # obonet would take that for a comment
            _add_quoted(term, tag, _plain(quoted[1]), _SCOPES_OF_OLD_TAGS.get(tag, quoted[2]))
        else:
            raise MentionaryError(f"{source}, line {number}: not valid OBO, in which a {tag} is in quotation marks.")
    return Ontology(terms)


def _add_plain(term: Term, tag: str, value: str) -> None:
    if tag == "name":
        term.name = term.name or value
    elif tag == "is_obsolete":
        term.is_obsolete = value.lower() == "true"
    elif value:
        getattr(term, _LISTED_IN[tag]).append(value)


def _add_quoted(term: Term, tag: str, text: str, scope: str) -> None:
    if tag == "def":
        term.description = term.description or text
    else:  # with no scope, it is related
        (term.aliases if scope in ("EXACT", "NARROW") else term.loose_aliases).append(text)


def _value(line: str) -> str:
    return (parse_tag_line(line).value or "").strip()


def _plain(value: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], value) if "\\" in value else value
