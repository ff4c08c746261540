"""Correcting a home from Python, as the commands do."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from mentionary.errors import MentionaryError
from mentionary.io.corpora import store_corpus
from mentionary.io.documents import document_from
from mentionary.io.example_files import example_lines
from mentionary.io.lists.column_mapping import mapping_from
from mentionary.io.lists.list_sources import ListSource
from mentionary.linking.opening import open_home
from mentionary.records import DEFAULT_CATALOGUE, Document, Rule
from mentionary.registry.queries import Registry
from mentionary.registry.rule_sets import active_rules
from mentionary.releases.rollback import RolledBack, roll_back_build
from mentionary.settings import load_settings
from mentionary.updates.catalogues.loading import (
    CatalogueChanged,
    CatalogueRequest,
    change_catalogue,
    current_catalogues,
    read_source,
)
from mentionary.updates.preview import Versions, altered_links
from mentionary.updates.retrain import Retrained, retrain
from mentionary.updates.rules import RulesChanged, change_rules
from mentionary.updates.show import list_examples

if TYPE_CHECKING:
    from mentionary.build.exporting import Exported

_SOURCE = "Python"


@dataclass(frozen=True)
class Edit:
    """An edit says what one change did or, in a dry run, would do."""

    release: int | None  # the one that it published; None if nothing changed, or in a dry run
    notes: tuple[str, ...]
    _versions: Versions = field(repr=False)

    def preview(self, documents: Iterable[Document | Mapping[str, Any] | str]) -> dict[str, Any]:
        """Returns the links of some documents that the change alters, as `--on` lists them."""
        if isinstance(documents, str | Mapping):
            raise MentionaryError("preview takes a list of documents.")
        return altered_links(self._versions, map(document_from, documents))


class Editor:
    """An editor changes the rules, examples, catalogue and pages of a home. Each call is one release."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    @classmethod
    def open(cls, home: str | os.PathLike[str] | None = None) -> Self:
        """Opens a home; by default, `MENTIONARY_HOME`. It may still be empty."""
        return cls(open_home(load_settings(home=home), create=True))

    def add_rules(self, *rules: Rule, dry_run: bool = False) -> Edit:
        """Adds rules, such as `Rule("never", "rose")` or `Rule("block", title="Ship breaking")`."""
        return _edit(
            change_rules(
                self._registry, [replace(rule, source=rule.source or _SOURCE) for rule in rules], dry_run=dry_run
            )
        )

    def remove_rules(self, *ids: int, dry_run: bool = False) -> Edit:
        """Withdraws rules."""
        return _edit(change_rules(self._registry, remove=ids, dry_run=dry_run))

    def rules(self) -> list[Rule]:
        """Returns the active rules, the oldest first."""
        return active_rules(self._registry, self._registry.release())

    def teach(self, *examples: str | Mapping[str, Any], complete: bool = False, dry_run: bool = False) -> Edit:
        """Adds examples. Each is a text in wiki markup, or a mapping with `text` and `links`.

        If they are `complete`, they mark every mention, and what they leave unmarked is taken for no mention.
        """
        rows = (
            (f"{_SOURCE}, example {number}", {"text": each} if isinstance(each, str) else each)
            for number, each in enumerate(examples, 1)
        )
        return _edit(retrain(self._registry, [], example_lines(rows, "The call"), [], dry_run, complete))

    def forget(self, *ids: int, dry_run: bool = False) -> Edit:
        """Withdraws examples."""
        return _edit(retrain(self._registry, [], [], ids, dry_run))

    def load_catalogue(
        self,
        file: str | os.PathLike[str],
        *,
        name: str = DEFAULT_CATALOGUE,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        table: str | None = None,
        sheet: str | None = None,
        language: str | None = None,
        encoder: str | None = None,
        corpus: Sequence[str | os.PathLike[str]] | str | os.PathLike[str] = (),
        encoding: str | None = None,
        dry_run: bool = False,
    ) -> Edit:
        """Loads some entities in place of the last catalogue of that name, on top of the wiki or alone.

        Args:
            file: A table, an ontology, an SQLite file, or a database's SQLAlchemy URL.
            name: Which of several catalogues it is.
            columns: The column or columns of each field, such as `{"id": "Symbol", "aliases": ["Short", "Former"]}`.
                Like `table` and `sheet`, they are remembered for the next load.
            table: A database's table or view.
            sheet: A workbook's. By default, it is the first visible one.
            language: With no wiki, that of the texts, and of the names to take from an ontology.
            encoder: A sentence encoder, from the model hub or a folder; or "none".
            corpus: Files of unlabelled texts to learn from. By default, it learns from those that it was given last.
            encoding: That of the text files. By default, it is UTF-8.
            dry_run: Whether to publish nothing.
        """
        notes, by_field = list[str](), (columns or {}).items()
        pairs = ((field, each) for field, own in by_field for each in ([own] if isinstance(own, str) else own or [""]))
        source = ListSource(os.fspath(file), mapping_from(pairs), sheet, table, encoding)
        listing = read_source(self._registry, source, name, language, notes.append)
        request = CatalogueRequest(listing, None, language, encoder)
        if paths := [Path(corpus)] if isinstance(corpus, str | os.PathLike) else list(map(Path, corpus)):
            request = request._replace(corpus=partial(store_corpus, paths=paths, encoding=encoding, log=notes.append))
        edit = _edit(change_catalogue(self._registry, request, dry_run))
        return replace(edit, notes=(*notes, *edit.notes))

    def remove_catalogue(self, *, name: str = DEFAULT_CATALOGUE, dry_run: bool = False) -> Edit:
        """Goes on without one catalogue."""
        return _edit(change_catalogue(self._registry, CatalogueRequest(removed=name), dry_run))

    def catalogues(self) -> list[dict[str, Any]]:
        """Returns each catalogue's name, its number of rows, and how it was read."""
        return listed.overview() if (listed := current_catalogues(self._registry)) else []

    def catch_up(
        self,
        *files: str | os.PathLike[str],
        api: str | None = None,
        titles: Sequence[str] = (),
        skip_gap: bool = False,
        dry_run: bool = False,
    ) -> Edit:
        """Takes in changed pages: from files of MediaWiki's XML, or else from the wiki's API.

        That is asked for some `titles`, or for all that has changed, which may take several releases. Its address is
        `MENTIONARY_API_URL` by default. It is an error if the gate refuses the changes.
        """
        from mentionary.build import catch_up as catching  # which no other change should have to load

        notes, registry = list[str](), self._registry
        if isinstance(titles, str) or (files and (api or titles or skip_gap)):
            raise MentionaryError("Give either files, or what asks the wiki's API. `titles` is a list.")
        if files:
            done = catching.catch_up_with_files(registry, list(map(Path, files)), dry_run, notes.append)
        else:
            wiki = catching.api_at(registry.settings, api, notes.append)
            done = catching.together(
                catching.catch_up_with_wiki(registry, wiki, titles, skip_gap, dry_run, notes.append)
            )
        done.expect_passed()
        return Edit(done.release.id if done.release else None, (*notes, *done.notes), done.versions)

    def adopt(self, export: str | os.PathLike[str], *, dry_run: bool = False) -> Edit:
        """Makes the export in a folder, or at an address, the home's base. The home's corrections go along."""
        from mentionary.build.adopting.adopt import adopt

        done = adopt(self._registry, os.fspath(export), dry_run)
        return Edit(done.release.id if done.release else None, tuple(done.notes), done.versions)

    def export(self, destination: str | os.PathLike[str], *, size: str | None = None) -> "Exported":
        """Writes the current release to a folder or an address. To fit a `size`, as "100MB", the least used goes."""
        from mentionary.build.exporting import export

        return export(self._registry.settings, os.fspath(destination), None, size)

    def roll_back_build(self, *, dry_run: bool = False) -> Edit:
        """Undoes the last build alone, and keeps the corrections that were made since."""
        return _edit(roll_back_build(self._registry, dry_run=dry_run))

    def examples(self) -> list[dict[str, Any]]:
        """Returns the active examples with their ids, the oldest first."""
        return list_examples(self._registry)


def _edit(done: Retrained | RulesChanged | CatalogueChanged | RolledBack) -> Edit:
    return Edit(done.release.id if done.release else None, tuple(done.notes), done.versions)
