"""This module loads NLTK's Snowball stemmers without the rest of NLTK.

`import nltk` pulls in scikit-learn and scipy.stats, which takes longer than all the rest of a `link`. So the
stemmer module and the few NLTK modules that it imports are run privately, leaving `sys.modules` untouched.
"""

import builtins
import importlib.util
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

LANGUAGES = {
    "ar": "arabic", "da": "danish", "de": "german", "en": "english", "es": "spanish", "fi": "finnish",
    "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian", "nl": "dutch", "no": "norwegian",
    "pt": "portuguese", "ro": "romanian", "ru": "russian", "simple": "english", "sv": "swedish",
}  # fmt: skip

_PLAIN = re.compile("[a-z0-9]+").fullmatch
# Every suffix that the English stemmer acts on ends in one of these.
_ENGLISH_ENDINGS = (
    "s", "e", "y", "ed", "ing", "li", "nci", "iti", "ogi", "al", "ful", "ll", "er", "ator", "ion", "ism", "ant", "ent",
    "ic",
)  # fmt: skip


def stemmer(language: str) -> Callable[[str], str]:
    """Returns the stemmer for a wiki's language code. Words of a language that Snowball lacks stay as they are."""
    if language not in LANGUAGES:
        return str
    stem = _load("nltk.stem.snowball").SnowballStemmer(LANGUAGES[language]).stem
    if LANGUAGES[language] != "english":
        return stem

    def stem_english(word: str) -> str:
        """Most distinct words are names, with no suffix to lose."""
        return word if not word.endswith(_ENGLISH_ENDINGS) and _PLAIN(word) else stem(word)

    return stem_english


def normaliser_name(language: str) -> str:
    """Returns the name and version of what normalises a language's words, which a build records."""
    from importlib.metadata import version

    return f"snowball-{LANGUAGES[language]} (nltk {version('nltk')})" if language in LANGUAGES else "case folding"


@cache
def _source(name: str) -> Path:
    package = importlib.util.find_spec("nltk")
    assert package and package.origin
    return Path(package.origin).parent.joinpath(*name.split(".")[1:]).with_suffix(".py")


@cache
def _load(name: str) -> Any:
    spec = importlib.util.spec_from_file_location(name, _source(name))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import}
    spec.loader.exec_module(module)
    return module


def _import(name: str, scope: Any = None, local: Any = None, names: Sequence[str] = (), level: int = 0) -> Any:
    if name.partition(".")[0] != "nltk":
        return __import__(name, scope, local, names, level)
    if name == "nltk.corpus":  # stop-word lists, which the stemmers only read when asked to
        return SimpleNamespace(stopwords=None)
    if name in ("nltk", "nltk.stem"):
        return SimpleNamespace(**{child: _load(f"{name}.{child}") for child in names})
    return _load(name)
