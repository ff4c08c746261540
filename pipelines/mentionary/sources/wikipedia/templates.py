"""One spelling for the name of a template, and a limit on their nesting."""

from mentionary.sources.wikipedia.site import TEMPLATE_NAMESPACE, Site

# MediaWiki itself stops expanding at this depth.
MAX_NESTING = 100
# No template's name can hold this, so it stands between those of a page.
NAME_SEPARATOR = "|"


class NestedTooDeep(Exception):
    """A page nests its templates deeper than MediaWiki expands them."""


def template_name(written: str, site: Site) -> str:
    """Returns the one name of a template, however a page writes it. Only the case of its first letter is free."""
    name = written.strip()
    if ":" in name and site.namespace_of(name) == TEMPLATE_NAMESPACE:
        name = name.partition(":")[2]
    return site.capitalised(" ".join(name.replace("_", " ").split()))
