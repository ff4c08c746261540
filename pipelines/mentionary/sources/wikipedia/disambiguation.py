"""A dump's own templates say which of them mark a disambiguation page.

A template does if it holds the mark, redirects to one that does, or uses one that does.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, text_key
from mentionary.sources.wikipedia.dump_pages import Page
from mentionary.sources.wikipedia.site import Site
from mentionary.sources.wikipedia.tags import included_part
from mentionary.sources.wikipedia.templates import NAME_SEPARATOR, template_name

# In place of a template's key, this stands for the mark itself.
_MARK = 0
_CALL = re.compile(r"(?<!\{)\{\{([^{}|#]{1,255}+)(?=[|}])")


class TemplateUses(NamedTuple):
    """Template `users[i]` puts whatever `used[i]` does on a page. Both are keys of names."""

    users: Array
    used: Array

    @classmethod
    def among(cls, pairs: Sequence[tuple[int, int]]) -> Self:
        """Returns the table of some results of `uses_of`."""
        users, used = np.array(pairs, np.int64).reshape(-1, 2).T
        return cls(users.copy(), used.copy())

    def marking(self) -> frozenset[int]:
        """Returns the keys of the templates that lead to the mark."""
        found = np.array([_MARK])
        while len(more := np.setdiff1d(self.users[np.isin(self.used, found)], found)):
            found = np.append(found, more)
        return frozenset(found[1:].tolist())


def uses_of(template: Page, site: Site) -> list[tuple[int, int]]:
    """Returns a template's key, paired with the key of each template that it uses, or else with the mark."""
    own, code = text_key(template_name(template.title, site)), included_part(template.text)
    if any(mark in code for mark in site.facts.disambiguation_marks):
        return [(own, _MARK)]
    # The box that both kinds of page share leaves the mark off a list of names.
    if any(word in code for word in site.facts.set_index_words):
        return []
    names = [template.redirect] if template.redirect else sorted(set(_CALL.findall(code)))
    return [(own, text_key(template_name(name, site))) for name in names]


def are_marked(templates: Sequence[str], marking: frozenset[int]) -> Array:
    """Marks the pages that use one of some templates. Each page has its templates' names as the scanner joins them."""
    names = {name for page in templates for name in page.split(NAME_SEPARATOR)}
    wanted = {name for name in names if text_key(name) in marking}
    return np.array([not wanted.isdisjoint(page.split(NAME_SEPARATOR)) for page in templates], bool)
