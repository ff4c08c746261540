"""After any changes, a relink leaves what linking everything again would give, and names what changed."""

import copy
import random
from contextlib import suppress

import pytest

from mentionary import Editor, MentionaryError, Rule
from mentionary.archive import adding
from mentionary.io.document_files import DocumentFile, read_documents
from mentionary.updates.catching_up import merging
from support.archives import STORIES, archive_of, stored_rows, with_stories
from support.biographies import PLACES, biography_pages
from support.catalogues import alone, load, write_catalogue
from support.dumps import TOPICS, topical_sentence
from support.edited_wiki import TITLES, EditedWiki, change_at_random, page_xml, random_wiki, write_export
from support.home import labelled
from support.needs import EXAMPLE, real_data

NAMES = [title.partition(" (")[0] for title in TITLES[:20]] + PLACES
NAMES += [
    "Kelvor Quantum Institute",
    "Kelvor",
    "Quentin Zorblatt",
    "Zorblatt",
    "Zorblat Ltd",
    "Red Sea Ferries",
    "Wham!",
]
ROWS = [{"id": f"R{number}", "name": name} for number, name in enumerate(NAMES[-8:])]
ROWS += [{"id": "J", "name": "Java", "description": "volcano rice"}, {"id": "O", "name": "Oslo", "wikipedia": "Oslo"}]
OPTIONS = [
    {"spot": "all"},
    {"spot": "names", "top_k": 3, "explain": True},
    {"entities": True, "threshold": 0.1},
    {"method": "prior", "threshold": 0},
    {"method": "local", "markup": "html"},
]


def written(chance, name):
    """Each way of reading a text asks the release in its own way."""
    cut = len(name) // 2
    return chance.choice(
        [
            *[name] * 6,
            name.lower(),
            name.upper(),
            "#" + name.replace(" ", "").lower(),
            f"{name[:cut]}-\n{name[cut:]}",
            f"{name[:cut]}{name[cut + 1 :]}",
            f"{name} Inc",
            f"the {name}",
            f"{name} ({''.join(word[0] for word in name.split())})",
            f"{name} {chance.choice(NAMES)}",
        ]
    )


def sentence(chance, shown):
    return topical_sentence(chance, chance.choice(list(TOPICS)), shown)


def random_document(chance, id):
    shown = written(chance, chance.choice(NAMES))
    text = " ".join(
        [sentence(chance, shown), *(sentence(chance, chance.choice(NAMES)) for _ in range(chance.randrange(2)))]
    )
    start, kind = text.index(shown), chance.random()
    if kind < 0.15:
        return {"id": id, "text": text, "spans": [[start, start + len(shown) - (kind < 0.04)]]}
    if kind < 0.25:
        return {"id": id, "text": text, "context": sentence(chance, chance.choice(NAMES))}
    return {"id": id, "text": chance.choice([*[text] * 4, text.lower(), text.upper()])}


class Changes:
    """Each method makes one kind of change at random, or is refused."""

    def __init__(self, home, wiki, chance):
        self.home, self.wiki, self.chance, self.editor = home, wiki, chance, Editor.open(home.path)

    def entity(self):
        return self.chance.choice([*(list(self.wiki.pages)[-25:] if self.wiki else ()), *(row["id"] for row in ROWS)])

    def rule(self):
        phrase, exact = self.chance.choice(NAMES), self.chance.random() < 0.3
        rules = [Rule("always", phrase, self.entity(), None, exact), Rule("never", phrase, None, None, exact)]
        rules += [Rule("block", title=self.entity()), Rule("merge", title=self.entity(), into_title=self.entity())]
        self.editor.add_rules(self.chance.choice(rules))

    def example(self):
        text = sentence(self.chance, phrase := self.chance.choice(NAMES))
        title = self.chance.choice([self.entity(), self.entity(), None, "A new thing"])
        self.editor.teach(labelled(text, phrase, title), complete=self.chance.random() < 0.04)

    def withdrawal(self):
        if rules := self.editor.rules():
            self.editor.remove_rules(self.chance.choice(rules).id)
        elif examples := self.editor.examples():
            self.editor.forget(self.chance.choice(examples)["id"])

    def catalogue(self):
        rows = [
            row | {"popularity": self.chance.randrange(9)}
            for row in self.chance.sample(ROWS, self.chance.randrange(1, 4))
        ]
        self.editor.load_catalogue(write_catalogue(self.home.folder / "rows.csv", rows))

    def catch_up(self):
        if self.wiki:
            if self.chance.random() < 0.4:
                self.wiki.edit(
                    self.chance.choice(NAMES) + self.chance.choice(["", " Institute"]), "A volcano near [[Oslo]]."
                )
            else:
                change_at_random(self.wiki, self.chance, deletes=False)
            self.editor.catch_up(self.wiki.export(self.home.folder / "changes.xml"))

    def rollback(self):
        self.home.run("rollback")

    def any(self):
        kinds = [self.rule, self.example, self.catch_up] * 2 + [self.withdrawal, self.catalogue, self.rollback]
        with suppress(MentionaryError), self.home.active():
            self.chance.choice(kinds)()


def expect_relinks_to_hold(home, wiki, chance, steps, documents=None):
    """Returns the share of the documents that the relinks linked."""
    archive, changes, groups, linked, kept = archive_of(home), Changes(home, wiki, chance), [], 0, 0
    batches = [
        [random_document(chance, f"{step}-{each}") for each in range(40 if step < 3 else 4)] for step in range(steps)
    ]
    for step, batch in enumerate([documents, *batches] if documents else batches):
        changes.any()
        groups.append((batch, options := OPTIONS[step % len(OPTIONS)]))
        archive.add(batch, **options)  # by another release than the others
        if 0 < step < steps - 1 and chance.random() < 0.2:
            continue
        changes.any()
        before, done, linker = list(archive.links()), archive.relink(), home.linker()
        expected = [result for own, options in groups for result in linker.link_many(own, **options)]
        for found, result in zip(archive.links(), expected, strict=True):
            assert found == result, [each["note"] for each in home.json("releases")]
        pairs = zip(before, expected, strict=True)
        assert done.changed == [new.id for old, new in pairs if (old.links, old.entities) != (new.links, new.entities)]
        assert archive.relink() == (len(expected), 0, [])
        linked, kept = linked + done.relinked, kept + done.documents

    # So are the unknown names, and the queries that the next relink goes by.
    relinked = stored_rows(home)
    (home.path / "archive").rename(home.folder / "relinked")
    for own, options in groups:
        archive.add(own, **options)
    for name in "entities", "queries":
        assert {row["id"]: row[name] for row in relinked} == {row["id"]: row[name] for row in stored_rows(home)}
    return linked / kept


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 40))])
def test_a_relink_gives_what_linking_everything_does(new_home, monkeypatch, seed):
    chance, home = random.Random(seed), new_home(keep_missing_targets=seed % 2, gate_shrink=1)
    home.ok("build", (wiki := random_wiki(chance)).dump(home.folder / "dump.xml"))
    monkeypatch.setattr(adding, "FILE_BYTES", 50_000)
    if seed % 3:  # so that the changed pages are in several layers
        monkeypatch.setattr(merging, "_ALWAYS_MERGED_BYTES", 0)
        monkeypatch.setattr("mentionary.storage.stacks._SIZE_RATIO", seed % 3)
    assert expect_relinks_to_hold(home, wiki, chance, 14) < 0.9


def test_it_does_so_with_a_catalogue_alone(tmp_path):
    assert expect_relinks_to_hold(alone(tmp_path, ROWS), None, random.Random(0), 8) < 1


@pytest.fixture(scope="module")
def learned(new_home):
    home, wiki = new_home(gate_shrink=1, gate_margin=1), EditedWiki(biography_pages(3000))
    home.ok("build", wiki.dump(home.folder / "dump.xml"))
    return home, wiki


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_it_does_so_with_a_learned_spotter_and_real_stories(learned, tmp_path, seed):
    stories = list(read_documents(DocumentFile(real_data("news/bbc-2005.jsonl.gz")), print))[seed::40]
    home, wiki = learned[0].copy(tmp_path), copy.deepcopy(learned[1])
    assert expect_relinks_to_hold(home, wiki, random.Random(seed), 14, stories) < 0.9


def test_a_rule_reaches_only_the_documents_that_have_its_phrase_or_its_entity(filled):
    filled.ok("rule", "never", "Jakarta")
    assert filled.json("archive", "relink") == {"documents": 5, "relinked": 2, "changed": ["a", "b"]}
    filled.ok("rule", "block", "Coffee")
    assert filled.json("archive", "relink") == {"documents": 5, "relinked": 1, "changed": [7]}
    filled.ok("rollback")
    assert "Linked 1 of 5 documents again, and 1 changed.\n7" in filled.ok("archive", "relink")
    versions = {row["id"]: row["version"] for row in stored_rows(filled)}
    assert versions["c"] == versions["e"] < versions["a"] == versions["b"] < versions["7"]


def test_a_new_row_or_article_reaches_only_the_documents_that_may_name_it(filled):
    load(filled, [{"id": "K", "name": "Kelvor Quantum Institute", "aliases": "KQI"}])
    assert filled.json("archive", "relink") == {"documents": 5, "relinked": 2, "changed": ["b", 7]}
    (zorblatt,) = (row["unknown_id"] for row in filled.json("archive", "top", "--unknown") if "Zorb" in row["name"])
    wiki = EditedWiki({})
    wiki._last_page = 1000
    wiki.edit("Quentin Zorblatt", "Quentin Zorblatt is a programmer.")
    filled.ok("catch-up", write_export(filled.folder / "new.xml", page_xml(*wiki.history), wiki="examplewiki"))
    assert filled.json("archive", "relink")["relinked"] == 3
    assert {"a", "e"} <= {row["id"] for row in filled.json("archive", "find", "Quentin Zorblatt")}
    assert zorblatt not in filled.ok("archive", "top", "--unknown")


def test_a_new_base_or_another_home_links_everything(filled, tmp_path):
    filled.ok("rule", "never", "Rome")
    filled.ok("build", EXAMPLE / "wiki.xml", EXAMPLE / "krakatoa.xml")
    assert filled.json("archive", "relink")["relinked"] == len(STORIES)
    other = alone(tmp_path / "other", [{"id": "N", "name": "NASA"}], archive=filled.path / "archive")
    assert other.json("archive", "relink")["relinked"] == len(STORIES)
    assert [row["id"] for row in other.json("archive", "find", "N")] == ["c", "b"]


def test_a_watch_list_follows_its_entities_and_what_is_under_them(home):
    rows = [{"id": "S", "name": "Agencies"}, {"id": "N", "name": "NASA", "wikipedia": "NASA", "parents": "S"}]
    load(home, rows)
    with_stories(home, STORIES, "--under", "S")
    archive = archive_of(home)
    assert {link.title for result in archive.links() for link in result} == {"NASA"}
    load(home, [*rows, {"id": "J", "name": "Jakarta", "wikipedia": "Jakarta", "parents": "S"}])
    assert archive.relink().changed == ["a", "b"]
    home.ok("rule", "merge", "Rome", "NASA")
    assert archive.relink().changed == ["e"]
    assert list(archive.links()) == list(home.linker().link_many(STORIES, under="S"))
