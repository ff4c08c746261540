"""Every fenced example of the docs prints what the block after it shows, on the example wiki and its service."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.needs import ROOT
from support.service import TOKEN, serving

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page.stem}-{number}": example
    for page in PAGES
    for number, example in enumerate(
        re.findall(r"```(python|sh)\n(.*?)```\s*(?:```text\n(.*?)```)?", page.read_text(), re.DOTALL)
    )
}


@pytest.fixture(scope="module")
def served(example, tmp_path_factory):
    home = example.copy(tmp_path_factory.mktemp("docs"))
    home.settings = home.settings | {"token": TOKEN}
    with serving(home) as client:
        yield home, client.url


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_prints_what_is_shown(served, name, tmp_path):
    (home, url), (language, code, shown) = served, EXAMPLES[name]
    variables = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "no_proxy": "127.0.0.1"}
    command = [
        *([sys.executable] if language == "python" else ["sh", "-e"]),
        "-c",
        code.replace("http://127.0.0.1:8000", url),
    ]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | home.variables | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    printed, flags = done.stdout or done.stderr, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert shown.strip(". \n"), "The example needs a block of its output."
    assert doctest.OutputChecker().check_output(shown, printed, flags), printed


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                    page.name
                )
