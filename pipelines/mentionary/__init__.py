"""Mentionary turns a Wikipedia dump into an entity linker. The names in `__all__` are its public Python surface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mentionary.errors import MentionaryError

if TYPE_CHECKING:
    from mentionary.editor import Edit, Editor
    from mentionary.linking.linker import Linker
    from mentionary.records import Candidate, Document, DocumentEntity, Entity, Explanation, Link, Result, Rule
    from mentionary.text_archive import Archive

__all__ = [
    "Archive",
    "Candidate",
    "Document",
    "DocumentEntity",
    "Edit",
    "Editor",
    "Entity",
    "Explanation",
    "Link",
    "Linker",
    "MentionaryError",
    "Result",
    "Rule",
]
_MODULES = {"Archive": "text_archive", "Linker": "linking.linker", "Edit": "editor", "Editor": "editor"}


def __getattr__(name: str) -> Any:
    """Imports a public name when it is first used, so that `--help` and DAG files stay quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"mentionary.{_MODULES.get(name, 'records')}"), name)
