"""Someone who did not build an export corrects it in a home of their own, and later moves to a newer one."""

import random

import pytest

from mentionary import Editor, Linker
from support.catalogues import PARTS, alone, id_in, load
from support.dumps import topical_pages
from support.edited_wiki import TITLES, EditedWiki, change_at_random, random_wiki
from support.home import Home
from support.wiki_contents import contents_of
from support.wiki_server import serving_wiki

OSLO = "Oslo is a city. It sells [[Jaguar Cars|Jaguar]] and [[Krakatoa]] tours, and [[Krakatoa|Krakatau]] maps."
BAND = ["Jaguar played heavy metal riffs on tour.", "The drummer of Jaguar played metal songs on an album."]
CLUB = ["Java won the rugby league match by one goal.", "The coach of Java signed a rugby player for the league."]
CLIENT = {"id": "C-1", "name": "Nordlys Couriers"}


class Maker:
    """Whoever builds the exports."""

    def __init__(self, home, wiki):
        self.home, self.wiki = home, wiki

    def export(self):
        self.home.ok("export", folder := self.home.folder / f"export-{self.home.current()['id']}")
        return folder

    def refresh(self):
        self.home.ok("build", self.wiki.dump(self.home.folder / "newer.xml"))
        return self.export()


@pytest.fixture(scope="module")
def built(new_home):
    wiki, home = EditedWiki(topical_pages(60) | {"Oslo": OSLO}), new_home(keep_missing_targets=True)
    home.ok("build", wiki.dump(home.folder / "dump.xml"))
    return home


@pytest.fixture
def maker(built, tmp_path):
    return Maker(built.copy(tmp_path / "maker"), EditedWiki(topical_pages(60) | {"Oslo": OSLO}))


@pytest.fixture
def own(built, tmp_path, database_url):
    return Home(tmp_path / "own", **built.settings, database_url=database_url)


@pytest.fixture
def laptop(built, tmp_path):
    return Home(tmp_path / "laptop", **built.settings)


def titles(home, text):
    return [(link.title, link.page_id) for link in home.linker().link(text, spot="all", threshold=0)]


def test_all_that_is_added_on_top_moves_to_a_newer_export(maker, own):
    first, text = maker.export(), "The Jaguar is a car with an engine. Oslo has tours of Krakatoa."
    assert "Dry run" in own.ok("adopt", first, "--dry-run")
    assert own.json("adopt", first) == {"release": 1, "notes": []}
    assert "Nothing changed" in own.ok("adopt", first)
    assert own.linker().link(text).links == Linker.open(first).link(text).links

    own.ok("rule", "always", "the capital", "Oslo")
    own.teach("Jaguar", "Jaguar (band)", BAND)
    load(own, [CLIENT])
    maker.wiki.edit("Bergen", "Bergen is a port to the west of [[Oslo]].")
    maker.wiki.now += 60
    maker.wiki.edit("Oslo", OSLO + " It has a port.")
    older = maker.wiki.dump(maker.home.folder / "older.xml")
    maker.wiki.edit("Bromo", "Bromo is a volcano.")
    own.ok("catch-up", maker.wiki.export(own.folder / "changes.xml"))

    def assert_corrected():
        assert own.title("We flew to the capital.", "the capital") == "Oslo"
        assert own.title("Jaguar played metal on their album.", "Jaguar") == "Jaguar (band)"
        assert own.title(text, "Jaguar") == "Jaguar Cars"
        assert id_in(own, "Nordlys Couriers") == "C-1"
        assert [own.title(each, each) for each in ("Bromo", "Bergen")] == ["Bromo", "Bergen"]

    assert_corrected()
    maker.home.ok("build", older)
    own.ok("adopt", maker.export())
    assert_corrected()
    # Bergen is not among them. Oslo is from the very second of the export, and may be newer.
    assert "were kept: 2" in " ".join(own.current()["gate"]["notes"])
    own.ok("rollback", "--build")
    assert_corrected()
    own.ok("cleanup", "--keep", "1")
    own.ok("verify")
    for command in ("show", "Jaguar"), ("diff",), ("entity", "Oslo"), ("export", own.folder / "again"):
        own.ok(*command)
    assert Linker.open(own.folder / "again").link(BAND[0]).links == own.linker().link(BAND[0]).links


def test_its_makers_corrections_come_with_it_and_the_users_outrank_them(maker, laptop):
    maker.home.teach("Jaguar", "Jaguar (band)", BAND)
    for phrase in "the capital", "the town", "the port", "the seat":
        maker.home.ok("rule", "always", phrase, "Oslo")
    load(maker.home, [CLIENT])
    laptop.ok("adopt", maker.export())
    laptop.ok("rule", "never", "the town")
    laptop.ok(
        "rule", "remove", next(each["id"] for each in laptop.json("rule", "list") if each["phrase"] == "the port")
    )
    laptop.teach("Java", "Java RFC", CLUB)
    laptop.ok("cleanup")
    assert laptop.title(BAND[0], "Jaguar") == "Jaguar (band)"
    assert id_in(laptop, "Nordlys Couriers") == "C-1"

    maker.home.ok("rule", "remove", 4)
    maker.home.ok("rule", "always", "the town", "Krakatoa")
    maker.home.ok("rule", "never", "tours")
    load(maker.home, [CLIENT, {"id": "C-2", "name": "Fjord Ferries"}])
    laptop.ok("adopt", maker.export())
    rules = {each["phrase"]: each["kind"] for each in laptop.json("rule", "list")}
    assert rules == {"the capital": "always", "the town": "never", "tours": "never"}
    assert id_in(laptop, "Fjord Ferries") == "C-2"
    assert (laptop.title(BAND[0], "Jaguar"), laptop.title(CLUB[0], "Java")) == ("Jaguar (band)", "Java RFC")

    load(laptop, [{"id": "S-1", "name": "Sunmore Supplies"}], "--name", "suppliers")
    load(maker.home, [CLIENT, {"id": "C-3", "name": "Tindra Trams"}])
    laptop.ok("adopt", maker.export())
    assert [id_in(laptop, each) for each in ("Sunmore Supplies", "Tindra Trams", "Fjord Ferries")] == [
        "S-1",
        "C-3",
        None,
    ]

    load(laptop, [{"id": "L-1", "name": "Local Bakery"}])
    load(maker.home, [CLIENT])
    assert "has been changed here" in laptop.run("adopt", maker.export()).err
    assert id_in(laptop, "Local Bakery") == "L-1"


def test_a_missing_page_that_is_written_inherits_its_names(maker, laptop):
    laptop.ok("adopt", maker.export())
    assert titles(laptop, "Krakatau") == [("Krakatoa", None)]
    page = maker.wiki.edit("Krakatoa", "It is a volcano.")
    laptop.ok("catch-up", maker.wiki.export(laptop.folder / "changes.xml"))
    assert titles(laptop, "Krakatau") == titles(laptop, "Krakatoa") == [("Krakatoa", page.id)]
    assert laptop.linker().entity("Krakatoa").popularity == 1
    assert laptop.model("Jaguar") == maker.home.model("Jaguar")
    assert "Nothing changed" in laptop.ok("catch-up", laptop.folder / "changes.xml")


@pytest.mark.parametrize("seed", [*range(2), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 40))])
def test_random_changes_leave_the_articles_and_titles_of_a_full_home(new_home, tmp_path, seed):
    wiki = random_wiki(chance := random.Random(seed))
    full = new_home(keep_missing_targets=seed % 4 < 2, gate_shrink=1, settle_seconds=0)
    homes = [full]
    full.ok("build", wiki.dump(full.folder / "dump.xml"))
    with serving_wiki(wiki) as server:
        for turn in range(7):
            if turn == seed % 2 * 2:
                full.ok("export", tmp_path / "export")
                homes.append(Home(tmp_path, **full.settings))
                homes[1].ok("adopt", tmp_path / "export")
            for _ in range(chance.choice([1, 2, 6])):
                change_at_random(wiki, chance, deletes=True)
            for home in homes:
                home.ok("catch-up", "--api", server.url)
    expected, found = (contents_of(home.kb(), TITLES) for home in homes)  # which fails on a sense with no entity
    pages = [
        {title: own[0].page_id for title, own in each["entities"].items() if own[0].page_id}
        for each in (expected, found)
    ]
    assert pages[0] == pages[1]
    for title in pages[0]:
        assert found["titles"][title] == expected["titles"][title]
        assert title in [sense[0] for sense in found["senses"][full.kb().mention_key(title)]]
    assert homes[1].linker().link(". ".join(TITLES), spot="all", explain=True)


def test_a_dump_takes_the_place_of_an_export(maker, laptop):
    with laptop.active():
        assert Editor.open().adopt(maker.export()).release == 1
    laptop.teach("Jaguar", "Jaguar (band)", BAND)
    assert "which an export lacks" in laptop.error("build", "--until", "train-global")
    laptop.ok("build", maker.wiki.dump(laptop.folder / "dump.xml"))
    assert laptop.kb().build.adopted is None
    assert laptop.title(BAND[0], "Jaguar") == "Jaguar (band)"


def test_a_catalogue_alone_is_adopted(tmp_path, laptop):
    alone(tmp_path / "parts").ok("export", tmp_path / "export")
    laptop.ok("adopt", tmp_path / "export")
    laptop.ok("rule", "always", "the thing", PARTS[0]["id"])
    assert id_in(laptop, "the thing") == PARTS[0]["id"]
    laptop.ok("verify")


def test_what_cannot_be_adopted_leaves_the_release(maker, laptop, example, tmp_path):
    assert "is no export" in laptop.error("adopt", maker.home.path)
    laptop.ok("adopt", maker.export())
    example.ok("export", tmp_path / "other")
    assert "One home holds one wiki" in laptop.error("adopt", tmp_path / "other")

    for title in list(maker.wiki.pages)[10:]:
        maker.wiki.delete(title)
    maker.home.settings = maker.home.settings | {"gate_shrink": 1}
    emptied = maker.refresh()
    assert "articles fell from" in laptop.error("adopt", emptied)
    (damaged := next(emptied.rglob("dictionary.pack"))).write_bytes(damaged.read_bytes()[:-9])
    assert "damaged" in laptop.error("adopt", emptied)
    assert laptop.current()["id"] == 1
