"""A home that has caught up with random changes knows just what a build from the wiki's last dump does."""

import random

import pytest

from mentionary.updates.catching_up import merging
from mentionary.updates.catching_up.applying import caught_up_of
from support.edited_wiki import TITLES, change_at_random, random_wiki
from support.wiki_contents import contents_of
from support.wiki_server import serving_wiki

SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 40))]


@pytest.mark.parametrize("seed", SEEDS)
def test_catching_up_gives_what_a_build_does(new_home, monkeypatch, seed):
    chance, by_api = random.Random(seed), seed % 2
    wiki = random_wiki(chance)
    home = new_home(
        keep_missing_targets=seed % 4 < 2, gate_shrink=1, settle_seconds=0, preset="paper" if seed % 10 == 9 else None
    )
    home.ok("build", wiki.dump(home.folder / "first.xml"))
    clean = home.copy(home.folder / "clean")
    # In some, no file is merged, and in others only files of about one size.
    monkeypatch.setattr(merging, "_ALWAYS_MERGED_BYTES", 0)
    monkeypatch.setattr("mentionary.storage.stacks._SIZE_RATIO", (0, 1, 4)[seed % 3])

    with serving_wiki(wiki) as server:
        for _ in range(8):
            for _ in range(chance.choice([1, 2, 6])):
                change_at_random(wiki, chance, deletes=by_api)
            home.ok("catch-up", *(("--api", server.url) if by_api else (wiki.export(home.folder / "changes.xml"),)))

    clean.ok("build", wiki.dump(home.folder / "last.xml"))
    found, expected = (contents_of(each.kb(), TITLES) for each in (home, clean))
    for name in expected:
        assert found[name] == expected[name], name
    counts = caught_up_of(home.kb().build).counts
    assert counts == caught_up_of(clean.kb().build).counts
