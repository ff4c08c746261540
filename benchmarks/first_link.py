"""The first `link` from a fresh, read-only install of the wheel, with no writable home, beside later ones."""

import os
import shutil
import subprocess
import sys
from statistics import median

from benchmarks.sample import ROOT, WORK, Rows, built, process_options, timed


def measure() -> Rows:
    shutil.rmtree(folder := WORK / "first-link", ignore_errors=True)
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    variables = os.environ | {"PYTHONPATH": ""}  # or pip might take the checkout for an install
    pip = folder / "bin" / "pip", "--quiet"
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True, env=variables)
    subprocess.run([*pip, "install", "-c", ROOT / "constraints.txt", *folder.glob("*.whl")], check=True, env=variables)
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    files = set(folder.rglob("*"))
    options = process_options(built(), HOME="/nonexistent", PYTHONPATH="")
    command = folder / "bin" / "mentionary", "link", "Mercury is the closest planet to the Sun."
    subprocess.run([sys.executable, "-m", "mentionary", *command[1:]], capture_output=True, **options)  # reads the home
    first, *later = (timed(lambda: subprocess.check_output(command, **options)) for _ in range(6))
    written = len(set(folder.rglob("*")) - files)  # root may write all the same
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    shutil.rmtree(folder)
    return [{"first, seconds": first, "later": median(later), "ratio": first / median(later), "files written": written}]
