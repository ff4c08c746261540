"""What released code has left for the tests."""

import json
import tarfile
from statistics import mean

from support.home import Home
from support.needs import ROOT

FOLDER = ROOT / "tests" / "released"
EXAMPLE_ARCHIVE, LATEST_ARCHIVE = FOLDER / "ec7f6be-example.tar.xz", FOLDER / "b1686c4-example.tar.xz"
# Answers may improve, so they are bounded and not pinned. A link that comes or goes counts once, another title twice.
CHANGED_SHARE, MEAN_CHANGE_OF_SCORE = 0.15, 0.03


def unpacked(archive, folder, **settings):
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return Home(folder, **settings)


def beside(home, name, **settings):
    """Another home, or an export, of the same archive."""
    other = Home(home.folder, **settings)
    other.path = home.folder / name
    return other


def scores_in(results):
    links = ((row["id"], link) for row in map(json.loads, results.splitlines()) for link in row["links"])
    return {
        (id, each["start"], each["end"], each["title"], each.get("catalogue_id")): each["score"] for id, each in links
    }


def assert_near_stored_answers(home):
    prefix = "catalogue-" * home.path.name.startswith("catalogue")
    stored = scores_in((home.folder / f"{prefix}answers.jsonl").read_text())
    found = scores_in(home.ok("link", "--input", home.folder / f"{prefix}documents.jsonl"))
    assert len(changed := found.keys() ^ stored.keys()) <= CHANGED_SHARE * len(stored), changed
    assert mean(abs(found[link] - stored[link]) for link in found.keys() & stored.keys()) <= MEAN_CHANGE_OF_SCORE
