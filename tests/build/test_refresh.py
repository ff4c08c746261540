import random
import shutil

import pytest

from mentionary.build import plan
from support.dumps import id_of, topical_pages, write_dump

LOCAL = "--until", "train-mentions"
PAGES = topical_pages(200) | {
    "Odd": "See [[wikt:odd|odd]] and [[Jaguar|]]. {{disambiguation}}",
    "Twin": "It is about [[Topic 1]].",
    "Other twin": "It is about [[Topic 1]].",
    "Cat": "#REDIRECT [[Jaguar]]",
    "Empty": "",
}


@pytest.fixture
def home(new_home, monkeypatch):
    monkeypatch.setattr(plan, "PARTITION_BYTES", 4000)
    home = new_home(gate_shrink=1)
    home.ok("build", write_dump(home.folder / "first.xml", PAGES), *LOCAL)
    return home


def refresh(home, pages, **options):
    return home.json("build", write_dump(home.folder / "next.xml", pages, **options))


def files_of(home):
    build = home.snapshot().build
    folders = {"corpus": build.corpus, "annotations": build.annotations, "models": build.models}
    return {
        (kind, path.name): path.read_bytes()
        for kind, folder in folders.items()
        for path in folder.iterdir()
        if path.suffix in (".pack", ".parquet") and not path.name.startswith("versions")
    }


def test_the_same_pages_are_not_parsed_and_train_nothing(home):
    assert home.json("build", home.folder / "first.xml")["models_trained"] == 0
    report = refresh(home, dict(reversed(PAGES.items())))
    assert (report["models_trained"], report["models_reused"]) == (0, 3)
    assert report["figures"]["unchanged pages"] == len(PAGES) - 2


def test_an_edit_retrains_the_one_mention_whose_context_it_touches(home):
    title = next(title for title, text in PAGES.items() if "|Java]]" in text)
    before = [home.model(word) for word in ("java", "jaguar")]
    report = refresh(home, PAGES | {title: PAGES[title].replace("|Java]]", "|Java]] coffee")})
    after = [home.model(word) for word in ("java", "jaguar")]
    assert (report["models_trained"], report["models_reused"]) == (1, 2)
    assert (before[0] == after[0], before[1] == after[1]) == (False, True)


@pytest.mark.parametrize("seed", range(3))
def test_a_refresh_writes_what_a_clean_build_on_the_same_basis_does(home, tmp_path, seed):
    chance, others = random.Random(seed), list(topical_pages(30, seed + 1).values())
    pages = [(title, chance.choice(others) if chance.random() < 0.1 else text) for title, text in PAGES.items()]
    pages = chance.sample(pages, len(pages) - 10) + [(f"New {number}", text) for number, text in enumerate(others)]
    clean = home.copy(tmp_path)
    for folder in "corpus", "models":
        shutil.rmtree(clean.path / folder)
    report = refresh(home, dict(pages))
    clean.run("build", home.folder / "next.xml")  # the gate has lost the release to compare with
    build = home.snapshot().build
    assert report["figures"]["unchanged pages"] > 150
    for (kind, name), data in files_of(home).items():
        assert (clean.path / getattr(build, kind).relative_to(home.path) / name).read_bytes() == data, name


def test_a_damaged_partition_of_the_last_dump_is_parsed_again(home):
    build = home.snapshot().build
    (build.corpus / "tokens-00001.pack").write_bytes(b"damaged")
    report = refresh(home, PAGES | {"New": "A page."})
    assert 100 < report["figures"]["unchanged pages"] < len(PAGES) - 2
    assert report["models_trained"] == 0


def test_moved_deleted_and_redirected_pages_are_followed(home):
    gone = "Java (island)", "Mercury (planet)", "Jaguar Cars"
    pages = {title: text for title, text in PAGES.items() if title not in gone}
    pages |= {"Isle of Java": PAGES[gone[0]], gone[0]: "#REDIRECT [[Isle of Java]]", gone[2]: "#REDIRECT [[Tata]]"}
    refresh(home, pages | {"Tata": "A maker."}, ids={"Isle of Java": id_of(gone[0]), gone[0]: 1})
    uses = ("Java has a volcano and rice", "Java"), ("Mercury in orbit, a planet", "Mercury")
    links = [home.linker().link(text, [(0, len(mention))]).links[0] for text, mention in uses]
    assert [(link.title, link.page_id) for link in links] == [("Isle of Java", id_of(gone[0])), (gone[1], None)]
    assert home.title("The luxury saloon Jaguar has a gearbox", "Jaguar") == "Tata"


def test_a_new_basis_stems_with_pystemmer_unless_it_is_the_papers(new_home):
    home = new_home(topical_pages(20))
    assert home.kb().build.normaliser.library == "pystemmer"
    home.ok("build", home.folder / "dump.xml", "--preset", "paper", "--until", "train-mentions")
    assert home.kb().build.normaliser.library == "nltk"
    home.ok("build", home.folder / "dump.xml", "--preset", "default", "--until", "train-mentions")
    assert home.kb().build.normaliser.library == "nltk"
