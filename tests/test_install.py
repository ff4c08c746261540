"""Fresh environments outside the checkout, which need a package index."""

import json
import os
import subprocess
import sys

import pytest

from support.needs import ROOT


def test_deploy_copies_the_dags_and_keeps_a_users_changes(example, tmp_path):
    example.ok("deploy", tmp_path)
    assert {path.name for path in (tmp_path / "dags").iterdir()} == {path.name for path in ROOT.glob("dags/*.py")}
    (plugin := tmp_path / "plugins" / "mentionary_pages.py").write_text("mine")
    assert ("differs" in example.error("deploy", tmp_path), plugin.read_text()) == (True, "mine")
    example.ok("deploy", tmp_path, "--force")
    assert plugin.read_text() != "mine"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_fresh_install_links_without_the_extras_and_builds_with_them(example, tmp_path, source):
    def run(program, *arguments, home="export", **more):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | more
        options = {"cwd": tmp_path, "env": variables | {"MENTIONARY_HOME": str(tmp_path / home)}}
        return subprocess.run(
            [tmp_path / "env" / "bin" / program, *arguments], capture_output=True, text=True, **options
        )

    def title(home):
        return json.loads(run("mentionary", "link", "Toxic mercury", home=home).stdout)["links"][0]["title"]

    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        assert run("pip", "wheel", "--no-deps", package).returncode == 0
        package = next(tmp_path.glob("*.whl"))
    install = "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt"
    no_compiler = {"CC": "no-such-compiler"}
    if source == "git":
        assert "apt-get install gcc" in run(*install, package, **no_compiler).stderr
    assert run(*install, package, **no_compiler if source == "wheel" else {}).returncode == 0
    assert not [name for name in ("cython", "dask", "airflow", "fastapi") if list(tmp_path.glob(f"env/lib/*/*/{name}"))]
    assert list(tmp_path.glob("env/lib/*/*/mentionary/py.typed"))

    example.ok("export", tmp_path / "export")
    assert title("export") == "Mercury (element)"
    load = "mentionary", "catalogue", "load", ROOT / "example" / "clients.csv"
    assert "pip install 'mentionary[encoder]'" in run(*load, "--encoder", "a/b", home="alone").stderr
    assert run(*load, home="alone").returncode == 0
    assert "C-003" in run("mentionary", "link", "Ask Ada Okonkwo.", home="alone").stdout
    assert "pip install 'mentionary[serve]'" in run("mentionary", "serve").stderr
    assert "pip install 'mentionary[build]'" in run("mentionary", "build", "x", home="home").stderr
    assert run(*install, "mentionary[build]").returncode == run("mentionary", "deploy", ".").returncode == 0
    assert run("mentionary", "build", "example/wiki.xml", home="home").returncode == 0
    assert not [
        path for name in ("torch*", "nvidia*", "numba*", "llvmlite*") for path in tmp_path.glob(f"env/lib/*/*/{name}")
    ]
    assert title("home") == "Mercury (element)"
    assert {dag.name for dag in tmp_path.glob("dags/*.py")} == {dag.name for dag in ROOT.glob("dags/*.py")}
