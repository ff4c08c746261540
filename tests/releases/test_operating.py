"""What the pages in Airflow stand on."""

from urllib.parse import unquote, urlsplit

import pytest

from mentionary.errors import MentionaryError
from mentionary.registry.queries import Stale
from mentionary.releases.rollback import roll_back, use_version
from support.dumps import topical_pages, write_dump
from support.home import write_lines

BAND = "The band Java played a concert."
FIRST = topical_pages(60) | {"Quasar": "A bright thing.", "Sky": "We saw a [[Quasar]]."}


@pytest.fixture
def home(new_home):
    return new_home(FIRST, keep_missing_targets=True)


def build(home, pages):
    return home.run("build", write_dump(home.folder / "next.xml", pages))


def versions(home):
    return home.json("show", "Java")["versions"]


def test_each_version_can_be_used_after_a_refresh(home):
    home.teach("Java", "Java (band)", [BAND])
    build(home, FIRST | topical_pages(90))
    listed = versions(home)
    assert [each["examples"] for each in listed] == [0, 1, 0, 1]
    assert listed[0]["annotations"] == listed[1]["annotations"] != listed[2]["annotations"] == listed[3]["annotations"]
    for number in 2, 1, 0, 3:
        use_version(home.registry(), "Java", listed[number]["fingerprint"])
        assert [each["version"] for each in versions(home) if each["current"]] == [number + 1]
        assert (home.title(BAND, "Java") == "Java (band)") == bool(listed[number]["examples"])


def test_a_refused_build_lends_no_model_and_outlives_a_new_corpus(home):
    assert build(home, topical_pages(30)).code
    refused = versions(home)[-1]
    assert refused["status"] == "refused"
    with pytest.raises(MentionaryError, match="published and kept"):
        use_version(home.registry(), "Java", refused["fingerprint"])
    assert "The gate refused release 2" in home.error("rollback", "--mention", "Java", "--to", 2)

    home.ok("build", "--corpus", write_lines(home.folder / "news.jsonl", [{"text": "We saw Java."}]))
    assert 2 not in home.json("cleanup")["releases"]
    build(home, FIRST | topical_pages(90))
    assert "Removed release 2: " in home.ok("cleanup")
    assert versions(home)[1]["status"] == "removed"


def test_an_action_from_a_stale_page_is_refused_and_a_rollback_is_recorded(home):
    for title in "Java (band)", "Java (song)":
        home.teach("Java", title, [BAND])
    roll_back(home.registry(), None, seen=3)
    with pytest.raises(Stale):
        roll_back(home.registry(), None, seen=3)
    assert (home.current()["id"], home.ok("releases").count("rollback from release 3 to 2")) == (2, 1)


def test_a_diff_is_true_and_readable(home):
    stars = {"Stars": " ".join(f"See [[Shining Galaxies {number}]]." for number in range(25))}
    build(home, topical_pages(70) | {"Sky": FIRST["Sky"]} | stars)
    changes = home.json("diff")["changes"]
    assert changes["articles removed"]["some"] == ["Quasar"]
    assert not changes["entities removed"]["count"] + changes["mentions with another usual sense"]["count"]
    assert "Mercury" in changes["models changed"]["some"]
    assert f"and {changes['entities added']['count'] - 10} more" in home.ok("diff")
    assert any(name.startswith("Shining Galaxies") for name in changes["mentions added"]["some"])


def test_an_entitys_address_leads_to_its_title(new_home):
    titles = "AC/DC", "Who?", "100% Love", "C++", 'A "B" & C', "Ça va; é=1", "Star Wars: Rebels"
    linker = new_home({"List": " ".join(f"See [[{title}]]." for title in titles)}).linker()
    for title in titles:
        address = urlsplit(linker.entity(title).url)
        assert (unquote(address.path), address.query, address.fragment) == (f"/wiki/{title.replace(' ', '_')}", "", "")
        assert address.path.isascii() and not set(' "<>') & set(address.path)
