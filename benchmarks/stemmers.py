"""What Dutch's three stemmers join, rightly and wrongly, by the OpenTaal dictionary in Debian's `hunspell-nl`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

from benchmarks.sample import Rows
from mentionary.text.languages.normaliser import Normaliser

_DICTIONARY = Path("/usr/share/hunspell/nl")
_STEMMERS = ("dutch", "pystemmer"), ("dutch_porter", "pystemmer"), ("dutch", "nltk")
# The dictionary's tags of the forms that a mention takes.
_KINDS = {"NN2": "plurals", "AJe": "adjectives", "DT": "possessives"}
_SUFFIX = re.compile(r"^SFX\s+(\w\w)\s+(\S+)\s+([^\s/]+)\S*\s+(\S+)\s+ts:(\w+)", re.M)


def measure() -> Rows:
    flags = _flags_by_word()
    pairs = _inflections(flags)
    names = {word.lower() for word, own in flags.items() if "PN" in own and word.istitle()}
    nouns = {word for word, _ in pairs["plurals"] if word.islower()}
    rows = []
    for algorithm, library in _STEMMERS:
        normal_form = Normaliser(f"snowball-{algorithm} ({library} 0.0)").normal_forms()
        joined = {
            f"{kind} joined, of {len(own):,}": mean(normal_form(word) == normal_form(form) for word, form in own)
            for kind, own in pairs.items()
        }
        confused = {
            f"{kind} confused, of {len(own):,}": _confused(own, names | nouns, normal_form)
            for kind, own in (("nouns", nouns), ("names", names))
        }
        rows.append({"stemmer": f"{algorithm} ({library})"} | joined | confused)
    return rows


def _flags_by_word() -> dict[str, set[str]]:
    flags = defaultdict[str, set[str]](set)
    for line in _DICTIONARY.with_suffix(".dic").read_text().splitlines()[1:]:
        word, _, own = line.partition("/")
        if word.isalpha():
            flags[word].update(re.findall("..", own))
    return flags


def _inflections(flags: dict[str, set[str]]) -> dict[str, set[tuple[str, str]]]:
    """Forms with an apostrophe or a hyphen are left out, since the tokeniser parts them."""
    rules, pairs = defaultdict(list), {kind: set() for kind in _KINDS.values()}
    for flag, cut, added, condition, tag in _SUFFIX.findall(_DICTIONARY.with_suffix(".aff").read_text()):
        if tag in _KINDS and added.isalpha():
            rules[flag].append((cut.strip("0"), added, re.compile(f"{condition}$").search, _KINDS[tag]))
    for word, own in flags.items():
        for cut, added, applies, kind in (rule for flag in own for rule in rules[flag]):
            if word.endswith(cut) and applies(word):
                pairs[kind].add((word, word.removesuffix(cut) + added))
    return pairs


def _confused(words: Iterable[str], headwords: set[str], normal_form: Callable[[str], str]) -> float:
    """Returns the share of some headwords that have the normal form of another."""
    sharing = Counter(map(normal_form, headwords))
    return mean(sharing[normal_form(word)] > 1 for word in words)
