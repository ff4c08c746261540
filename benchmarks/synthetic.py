"""A made-up wiki of any size, with Wikipedia's skew.

Words, names and link targets are drawn from fixed power laws, whose tails are far longer than any wiki drawn here. So a
larger wiki has more of each, as by Heaps' law. At size 1 it has about the sample's counts.
"""

import json
import shutil
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.sample import WORK
from mentionary.sources.wikipedia.site import Site
from mentionary.sources.wikipedia.wikitext import Scanner

ARTICLES = 31_500
HEADER = (
    '<mediawiki xml:lang="en"><siteinfo><dbname>madeupwiki</dbname><base>https://example.org/wiki/Main_Page</base>'
    "</siteinfo>\n"
)
_PAGE_EVERY = 7  # as in the sample, most links lead to no page
_MAX_WORDS = 20_000
_TEXTS, _TEXT_WORDS = 4000, 200


def write_wiki(path: Path, size: float) -> None:
    with path.open("wb") as file:
        file.write(HEADER.encode())
        for number in range(round(size * ARTICLES)):
            entity, words = number * _PAGE_EVERY, min(_MAX_WORDS, np.random.default_rng(number).lognormal(6.9, 0.9))
            title, text = _writer().title(entity), _writer().article(entity, int(words))
            file.write(page(2 * number + 1, title, text))
            if number % 9 == 0:
                file.write(page(2 * number + 2, b"The " + title, b"#REDIRECT [[%s]]" % title))
        file.write(b"</mediawiki>\n")


def page(number: int, title: bytes, text: bytes) -> bytes:
    return b"<page><title>%s</title><ns>0</ns><id>%d</id><revision><text>%s</text></revision></page>\n" % (
        title,
        number,
        text,
    )


def write_corpus(path: Path) -> list[str]:
    """Short texts about entities that have no page."""
    scanner = Scanner(Site("madeupwiki", "en", ""))
    sources = (_writer().article(n * _PAGE_EVERY + 1, _TEXT_WORDS).decode() for n in range(_TEXTS))
    texts = [scanner.scan(source.replace("&lt;", "<").replace("&gt;", ">")).text for source in sources]
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return texts


def titles(entities: range) -> list[str]:
    return [_writer().title(entity).decode() for entity in entities]


def commonest_name() -> str:
    return _writer().name(0).decode()


@cache
def _writer() -> Any:
    (folder := WORK / "compiled").mkdir(parents=True, exist_ok=True)
    source = shutil.copy2(Path(__file__).with_name("made_up_prose.py"), folder)
    cythonize = sys.executable, "-m", "Cython.Build.Cythonize", "-3", "-X", "infer_types=True", "--inplace", "--quiet"
    subprocess.run([*cythonize, source], stdout=subprocess.DEVNULL, check=True)
    sys.path.append(str(folder))
    return import_module("made_up_prose").Writer()
