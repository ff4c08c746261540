"""The fitted ranker of a build."""

from pathlib import Path

from mentionary.artefacts.builds import Build
from mentionary.learning.mlp import Ranker
from mentionary.storage.files import read_pack


def ranker_path(build: Build) -> Path:
    return build.models / "ranker.pack"


def load_ranker(build: Build) -> Ranker:
    return Ranker(**read_pack(ranker_path(build), verify=True))
