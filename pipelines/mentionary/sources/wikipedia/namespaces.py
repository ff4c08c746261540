"""A dump's own header has no aliases and marks no content namespaces. `siteinfo-namespaces.json.gz` has both."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia.dump_files import reading
from mentionary.sources.wikipedia.site import ARTICLE_NAMESPACE, Site

NAMESPACES_FILE = "siteinfo-namespaces.json.gz"


def with_namespaces(site: Site, path: Path) -> Site:
    """Returns a site with what the file adds. It holds a reply of MediaWiki's API, in either of its two forms."""
    with reading(path):
        data = gzip.decompress(path.read_bytes())
    try:
        reply = json.loads(data)["query"]
        namespaces = [each for each in reply["namespaces"].values() if each["id"] != ARTICLE_NAMESPACE]
        names = {
            str(each[key]): int(each["id"])
            for each in (*namespaces, *reply.get("namespacealiases", ()))
            for key in ("name", "*", "canonical", "alias")
            if each.get(key)
        }
        content = [int(each["id"]) for each in namespaces if each.get("content", False) is not False]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MentionaryError(f"{path} does not list a wiki's namespaces. Replace it, or move it away.") from error
    return replace(site, namespaces=site.namespaces | names, content_namespaces=content)
