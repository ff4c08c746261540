"""What released code has left for the tests."""

import json
import os
import signal
import tarfile
from itertools import count
from statistics import mean

from mentionary.storage import files
from mentionary.upgrade import old_homes
from support.home import Home
from support.needs import ROOT

FOLDER = ROOT / "tests" / "released"
EXAMPLE_ARCHIVE, LATEST_ARCHIVE = FOLDER / "ec7f6be-example.tar.xz", FOLDER / "b1686c4-example.tar.xz"
# Answers may improve, so they are bounded and not pinned. A link that comes or goes counts once, another title twice.
CHANGED_SHARE, MEAN_CHANGE_OF_SCORE = 0.15, 0.03
# A catalogue's scores have come to include the doubt of spotting, and its few links leave room for one other answer.
FOR_A_CATALOGUE = 0.4, 0.1


def unpacked(archive, folder, **settings):
    with tarfile.open(archive) as members:
        members.extractall(folder, filter="data")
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
    share, mean_change = FOR_A_CATALOGUE if prefix else (CHANGED_SHARE, MEAN_CHANGE_OF_SCORE)
    assert len(changed := found.keys() ^ stored.keys()) <= share * len(stored), changed
    assert mean(abs(found[link] - stored[link]) for link in found.keys() & stored.keys()) <= mean_change


def upgrade_until_killed(home, steps):
    """Dies before a file takes its name, or with all files stored and part of the registry rewritten."""
    done = count()

    def dying(function):
        return lambda *arguments: os.kill(os.getpid(), signal.SIGKILL) if next(done) == steps else function(*arguments)

    files.upload, old_homes.replace_plan = dying(files.upload), dying(old_homes.replace_plan)
    home.ok("upgrade")
