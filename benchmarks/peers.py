"""Other programs, each in an environment of its own."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.sample import WORK


def with_spacy(script: str, texts: list[str]) -> Any:
    """The script reads the texts, and writes its result, as JSON."""
    if not (folder := WORK / "spacy").exists():
        packages = "python=3.11", "click", "spacy-model-en_core_web_sm"
        subprocess.run(["micromamba", "create", "-qy", "--prefix", folder, "-c", "conda-forge", *packages], check=True)
    command = [folder / "bin" / "python", "-I", "-c", script]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))


def wikipedia2vec() -> Path:
    if not (program := WORK / "wikipedia2vec" / "bin" / "wikipedia2vec").exists():
        subprocess.run([sys.executable, "-m", "venv", program.parents[1]], check=True)
        subprocess.run([program.with_name("pip"), "install", "--quiet", "wikipedia2vec==2.0.0"], check=True)
    return program
