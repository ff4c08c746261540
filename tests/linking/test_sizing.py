"""An export is cut to a size."""

import random

import numpy as np
import pytest

from mentionary import Editor, Linker
from mentionary.kb.aliases import ALIASES
from mentionary.kb.entities import ENTITIES
from mentionary.linking.exports import open_export
from mentionary.linking.sharing import cutting
from support.catalogues import alone, load
from support.edited_wiki import TITLES, change_at_random, random_wiki
from support.home import Home
from support.wiki_contents import contents_of

TEXT = "The report praised Oslo, Java and New York."


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def corrected(biographies, tmp_path_factory):
    """Its corrections name the entities that would be the first to go."""
    home = biographies.copy(tmp_path_factory.mktemp("corrected"))
    home.ok("export", home.folder / "uncorrected")
    home.ok("export", home.folder / "plain", "--size", f"{0.4 * bytes_in(home.folder / 'uncorrected') / 1e6}MB")
    entities, kept = home.kb().base[ENTITIES], open_export(home.folder / "plain", True)[1].kb
    gone = entities.titles(np.flatnonzero(~kept.are_of_wiki(entities.keys))[:3])
    home.ok("rule", "always", "the ruled one", gone[0])
    home.teach("Zed", gone[1], ["We met Zed at the harbour."])
    load(home, [{"id": "C-1", "name": "Listed Person", "wikipedia": gone[2]}])
    home.ok("export", home.folder / "whole")
    return home, gone


@pytest.mark.parametrize("share", [0.5, 0.8])
def test_it_fits_and_keeps_what_users_have_named(corrected, tmp_path, share):
    home, named = corrected
    size = round(share * bytes_in(home.folder / "whole"), -3)
    said = home.ok("export", tmp_path / "small", "--size", f"{size / 1000:.0f} kB")
    assert 0.8 * size < bytes_in(tmp_path / "small") <= size
    assert "Left out: " in said
    assert "Accuracy on held-out articles: " in said
    linker = Linker.open(tmp_path / "small")
    links = linker.link("We met Zed at the harbour. Listed Person saw the ruled one.", spot="all")
    assert {link.title for link in links} >= set(named)
    assert [link.title for link in linker.link(TEXT)] == [link.title for link in home.linker().link(TEXT)]
    assert linker.search("Oslo")[0].title == "Oslo"
    Home(tmp_path, home=tmp_path / "small").ok("verify")

    kb = open_export(tmp_path / "small", True)[1].kb
    assert kb.are_of_wiki(kb.base[ALIASES].senses).all()
    assert f"| entities | {kb.counts()['entities']:,} |" in (tmp_path / "small" / "README.md").read_text()


def test_a_release_that_fits_is_left_whole(corrected, tmp_path):
    home, _ = corrected
    assert "Left out" not in home.ok("export", tmp_path / "same", "--size", "1.5GiB")
    assert (tmp_path / "same" / "release.json").read_text() == (home.folder / "whole" / "release.json").read_text()


def test_an_export_is_cut_too_and_python_reports_on_it(corrected, tmp_path):
    home, _ = corrected
    size = f"{0.6 * bytes_in(home.folder / 'whole') / 1e6}mb"
    assert "was not measured" in Home(tmp_path, home=home.folder / "whole").ok("export", tmp_path / "a", "--size", size)
    with home.active():
        done = Editor.open().export(tmp_path / "b", size=size)
    (before, after), (right, still_right) = done.counts["entities"], done.accuracy["held-out articles"]
    assert before > after
    assert right >= still_right > 0


@pytest.mark.parametrize(("size", "message"), [("100", "is no size"), ("-1MB", "is no size"), ("1kB", "does not fit")])
def test_a_size_that_cannot_be_had_writes_nothing(example, tmp_path, size, message):
    assert message in example.error("export", tmp_path / "small", f"--size={size}")
    assert not (tmp_path / "small").exists()


def test_a_catalogue_is_never_cut(tmp_path):
    assert "does not fit" in alone(tmp_path).error("export", tmp_path / "small", "--size", "5kB")


@pytest.mark.parametrize("seed", range(2))
def test_cutting_nothing_gives_the_wiki_with_its_changed_pages(new_home, monkeypatch, tmp_path, seed):
    wiki = random_wiki(chance := random.Random(seed))
    home = new_home(keep_missing_targets=bool(seed), gate_shrink=1)
    home.ok("build", wiki.dump(home.folder / "dump.xml"))
    for _ in range(12):
        change_at_random(wiki, chance, deletes=False)
    home.ok("catch-up", wiki.export(home.folder / "changes.xml"))
    monkeypatch.setattr(cutting, "_size_of", lambda paths: 10**9 * (len(paths) == len(home.snapshot().files())))
    monkeypatch.setattr(cutting, "_largest_share", lambda cut, *_: (1, cut(1)[0]))
    cut = cutting.cut_to_size(home.snapshot(), 10**8, tmp_path)
    assert cut.build.caught_up is None
    assert contents_of(cut.kb, TITLES) == contents_of(home.kb(), TITLES)
