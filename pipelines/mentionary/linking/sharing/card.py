"""An export describes itself in a `README.md`, with the front matter that the Hugging Face Hub shows."""

import json
import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from mentionary.core.options import methods_of
from mentionary.linking.snapshot import Snapshot

_WIKIPEDIAS_LICENCE = (
    "It is made from Wikipedia's text, under [CC BY-SA 4.0](https://creativecommons.org/licenses/by-sa/4.0/). "
    "Its titles and descriptions are its editors': credit them, and share it under the same licence."
)
_MARKUP = re.compile(r"[^\w ,.:/-]")


def card_of(release: int, snapshot: Snapshot, checks: list[dict[str, Any]], url: str | None) -> str:
    """Returns the card of a release. `checks` are the gate's, on its build."""
    build, kb = snapshot.build, snapshot.kb
    host = urlsplit(build.site.article_url).hostname or ""
    is_wikipedia, counts = host.endswith(".wikipedia.org"), kb.counts()
    facts = {
        "wiki": None if build.is_blank else f"{build.site.name}, at {host}" if host else build.site.name,
        "language": build.site.language,
        "as of": datetime.fromtimestamp(snapshot.as_of, UTC).date().isoformat() if snapshot.as_of else build.dated,
        "release": release,
        "entities": f"{counts['entities']:,}",
        "phrases of the wiki": counts["mentions"] and f"{counts['mentions']:,}",
        "rows of a catalogue": kb.catalogue and f"{len(kb.catalogue.is_new):,}",
        "mentions taught by examples": len(kb.overrides.references),
        "methods": ", ".join(methods_of(build)),
        "default threshold": round(snapshot.threshold, 2),
    }
    for check in checks:
        if check["size"]:
            facts[f"accuracy on {check['name']}, {check['size']:,} spans given"] = f"{check['candidate']:.3f}"
    front = {"library_name": "mentionary", "language": [build.site.language], "tags": ["entity-linking"]}
    front["license"] = "cc-by-sa-4.0" if is_wikipedia and not kb.catalogue else "other"
    licences = [_WIKIPEDIAS_LICENCE] if is_wikipedia else [] if build.is_blank else ["Its wiki's own licence applies."]
    licences += ["The catalogue's rows are under their owner's terms."] if kb.catalogue else []
    return "\n".join(
        [
            "---",
            *(f"{name}: {json.dumps(value)}" for name, value in front.items()),
            "---",
            f"\n# An entity linker for {'a catalogue' if build.is_blank else _as_text(build.site.name)}\n",
            "| | |\n| --- | --- |",
            *(f"| {_as_text(name)} | {_as_text(value)} |" for name, value in facts.items() if value),
            "\n## Using it\n\nInstall Mentionary, and give it this folder or its address:\n",
            "    from mentionary import Linker\n",
            f"    for link in Linker.open({json.dumps(url or 'FOLDER_OR_URL')}).link(text):",
            "        print(link.mention, link.title, link.score)",
            "\n## Licence\n",
            " ".join(licences) + "\n",
        ]
    )


def _as_text(value: object) -> str:
    """A dump or a file's name may hold markup."""
    return _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", str(value))
