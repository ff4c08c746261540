"""A folder may hold much else beside the files of one dump, which are picked out of it."""

import gzip
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia.dump_files import head_of, reading

Log = Callable[[str], None]

_DUMP_NAME = re.compile(r"\.xml(-p\d+p\d+)?(\.bz2|\.gz)?$", re.IGNORECASE)
_WITHOUT_TEXT = re.compile(r"(?:^|-)(?:stub-(?:articles|meta)|pages-logging|abstract\d*\.|flow(?:history)?\.)")
_LEFT_OUT_TEXT = re.compile(r'<text [^<>]*\bbytes="[1-9][^<>]*/>')
# Each of these has all the articles. The first that a folder holds is the least work.
_KINDS_OF_DUMP = "pages-articles", "pages-meta-current", "pages-meta-history"
_WIKI_IN_NAME = re.compile(r"[a-z_]+wi(?:ki[a-z]*|ktionary)(?=[-_.])")
_WIKI_IN_HEADER = re.compile(rb"^-- Host: .*Database: (\w+wi(?:ki[a-z]*|ktionary))\s", re.MULTILINE)


def find_dump_files(paths: Sequence[Path], log: Log) -> list[Path]:
    """Returns the dump files that some paths name or hold, in order. It notes each that it skips."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise MentionaryError(f"{path} does not exist. Give a dump file or a folder of them.")
        found = sorted(file for file in path.iterdir() if _DUMP_NAME.search(file.name)) if path.is_dir() else [path]
        if not found:
            raise MentionaryError(f"{path} holds no dump: no file there ends in .xml, .xml.bz2 or .xml.gz.")
        files += found
    with_text = _without(sorted({file.resolve() for file in files}), _has_no_text, "holds no page's text", log)
    if not with_text:
        raise MentionaryError(
            f"{files[0]} holds stubs, abstracts or logs, and no page's text. "
            "Give a pages-articles dump or a content export."
        )
    kinds = [kind for kind in _KINDS_OF_DUMP if any(kind in file.name for file in with_text)]
    if len(kinds) < 2:
        return with_text
    return _without(with_text, lambda file: any(kind in file.name for kind in kinds[1:]), f"repeats {kinds[0]}", log)


def find_beside(dump_files: Sequence[Path], wiki: str, ending: str, log: Log) -> Path | None:
    """Returns the wiki's file with some ending that lies beside its dump. Of several, one of the same date wins."""
    found = sorted({path for file in dump_files for path in file.parent.glob(f"*{ending}")})
    own = _without(found, lambda path: _wiki_of(path) not in (None, wiki), f"is not from {wiki}", log)
    name = re.sub(r"(?<=\d)-(?=\d)", "", dump_files[0].name)
    same = [path for path in own if path.name != ending and name.startswith(path.name.removesuffix(ending))]
    # Content exports have no such files of their own, so theirs come from a run of another date.
    usable = same or [path for path in own if path.name.startswith(wiki)] or own
    return usable[-1] if usable else None


def _without(files: list[Path], is_unwanted: Callable[[Path], bool], reason: str, log: Log) -> list[Path]:
    unwanted = list(filter(is_unwanted, files))
    for file in unwanted:
        log(f"{file} is ignored: it {reason}.")
    return [file for file in files if file not in unwanted]


def _has_no_text(file: Path) -> bool:
    """A stub gives the size of each text in place of the text. That tells one which has been renamed."""
    if _WITHOUT_TEXT.search(file.name):
        return True
    head = head_of(file)
    return "</text>" not in head and ("<logitem>" in head or bool(_LEFT_OUT_TEXT.search(head)))


def _wiki_of(path: Path) -> str | None:
    """A table that has been renamed still names its database in its header."""
    if named := _WIKI_IN_NAME.match(path.name):
        return named[0]
    with reading(path), gzip.open(path) as file:
        stated = _WIKI_IN_HEADER.search(file.read(4096))
    return stated[1].decode() if stated else None
