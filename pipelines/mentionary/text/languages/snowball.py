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

_PLAIN = re.compile("[a-z0-9]+").fullmatch
# Every suffix that the English stemmer acts on ends in one of these.
_ENGLISH_ENDINGS = (
    "s", "e", "y", "ed", "ing", "li", "nci", "iti", "ogi", "al", "ful", "ll", "er", "ator", "ion", "ism", "ant", "ent",
    "ic",
)  # fmt: skip


def stemmer(language: str) -> Callable[[str], str]:
    """Returns the stemmer that Snowball has under a language's English name."""
    stem = _load("nltk.stem.snowball").SnowballStemmer(language).stem
    if language != "english":
        return stem

    def stem_english(word: str) -> str:
        """Most distinct words are names, with no suffix to lose."""
        return word if not word.endswith(_ENGLISH_ENDINGS) and _PLAIN(word) else stem(word)

    return stem_english


@cache
def nltk_version() -> str:
    """Returns the installed version. Its own file is many times as fast to read as the package's metadata."""
    return _source("nltk.stem").with_name("VERSION").read_text().strip()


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
