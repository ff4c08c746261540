"""Choosing a build's normaliser. A refresh inherits it with the basis, and a new basis learns its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from mentionary.artefacts.basis import may_be_held_out
from mentionary.settings import Recipe
from mentionary.sources.wikipedia.dump_pages import first_pages
from mentionary.sources.wikipedia.site import Site, without_qualifier
from mentionary.sources.wikipedia.templates import NestedTooDeep
from mentionary.sources.wikipedia.wikitext import Scanner
from mentionary.text.analyzer import analyzer_of, fingerprinted
from mentionary.text.languages.endings import learn_endings
from mentionary.text.languages.normaliser import Normaliser

# The sample is read by one process, before the stages, so it is kept to some seconds.
_SAMPLE_CHARACTERS = 20_000_000
_IS_NUMBER = re.compile(r"\d").search


def new_normaliser(site: Site, files: Sequence[Path], recipe: Recipe) -> Normaliser:
    """Returns the normaliser for a new basis. Without a stemmer, it has the endings of the dump's first links."""
    normaliser = Normaliser.for_language(site.language, "nltk" if recipe.stems_with_nltk else "pystemmer")
    if not normaliser.stemmer:
        normaliser = replace(normaliser, endings=learn_endings(_last_words(site, files, normaliser)))
    return fingerprinted(normaliser)


def _last_words(site: Site, files: Sequence[Path], normaliser: Normaliser) -> Iterator[tuple[str, str]]:
    """Yields the normal form of the last word of each link's title, and of the word that its anchor ends in."""
    analyzer, scanner, read = analyzer_of(normaliser), Scanner(site), 0
    for page in chain.from_iterable(first_pages(file, site) for file in files):
        if (read := read + len(page.text)) > _SAMPLE_CHARACTERS:
            return
        if "[[" not in page.text or may_be_held_out(np.array([page.id]))[0]:
            continue
        try:
            scan = scanner.scan(page.text)
        except NestedTooDeep:
            continue
        analysis = analyzer.analyze(scan.text)
        starts, ends = analysis.covering(np.array(scan.starts, np.int64), np.array(scan.ends, np.int64))
        for start, end, target in zip(starts.tolist(), ends.tolist(), scan.targets, strict=True):
            written = analysis.spellings[analysis.tokens.codes[end - 1]] if end > start else ""
            if written and not _IS_NUMBER(written):
                yield analyzer.normal_form(without_qualifier(target).split()[-1]), analyzer.normal_form(written)
