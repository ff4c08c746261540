"""Fresh environments outside the checkout, which need a package index."""

import json
import os
import re
import socket
import subprocess
import sys
import tomllib
from importlib.metadata import version

import pandas as pd
import pytest

from mentionary.service.protocols.nif import NIF
from support.home import Home, write_lines
from support.needs import EXAMPLE, ROOT
from support.object_store import running_store
from support.service import AUTHORISED, TOKEN, serving

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
LOWEST_EXTRAS = "build", "serve", "encoder", "s3"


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
    assert "pip install 'mentionary[archive]'" in run("mentionary", "archive", "top", home="alone").stderr
    assert "pip install 'mentionary[mcp]'" in run("mentionary", "mcp").stderr
    assert list(tmp_path.glob("env/lib/*/*/mentionary/service/page/archive/archive.js"))
    assert "pip install 'mentionary[build]'" in run("mentionary", "build", "x", home="home").stderr
    assert run(*install, "mentionary[build]").returncode == run("mentionary", "deploy", ".").returncode == 0
    assert run("mentionary", "build", "example/wiki.xml", home="home").returncode == 0
    assert not [
        path for name in ("torch*", "nvidia*", "numba*", "llvmlite*") for path in tmp_path.glob(f"env/lib/*/*/{name}")
    ]
    assert title("home") == "Mercury (element)"
    assert run(*install, "mentionary[archive]").returncode == 0
    (tmp_path / "note.txt").write_text("Ask Ada Okonkwo.")
    assert run("mentionary", "archive", "add", "note.txt", home="alone").returncode == 0
    assert "note.txt" in run("mentionary", "archive", "find", "C-003", home="alone").stdout
    assert {dag.name for dag in tmp_path.glob("dags/*.py")} == {dag.name for dag in ROOT.glob("dags/*.py")}


def test_the_image_has_every_extra_that_its_dags_and_commands_may_need():
    extras = re.search(r"\.whl\)\[(.*)\]", (ROOT / "docker" / "Dockerfile").read_text())[1].split(",")
    assert {*extras, "archive", "build", "network"} == EXTRAS.keys() - {"dev", "spacy"}  # `airflow` brings those


def test_uvicorn_is_bound_to_the_version_whose_internals_are_tested():
    major, minor, *_ = version("uvicorn").split(".")
    assert next(each for each in EXTRAS["serve"] if "uvicorn" in each).endswith(f",<{major}.{int(minor) + 1}")


def lowest_allowed():
    wanted = [*PROJECT["dependencies"], *(each for name in LOWEST_EXTRAS for each in EXTRAS[name])]
    assert all(">=" in each for each in wanted)
    return [re.sub(r">=([^,]+).*", r"==\1", each) for each in wanted]


@pytest.mark.slow
def test_it_works_with_the_lowest_allowed_version_of_every_dependency(tmp_path, postgres, monkeypatch):
    """The kernels are the checkout's, since they are compiled against no dependency."""
    environment = tmp_path / "env"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    python = environment / "bin" / "python"
    monkeypatch.delenv("PYTHONPATH", raising=False)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *lowest_allowed()], check=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "mentionary").symlink_to(ROOT / "pipelines" / "mentionary")
    (about := packages / "mentionary-0.dist-info").mkdir()
    (about / "METADATA").write_text(f"Name: mentionary\nVersion: {PROJECT['version']}\n")
    monkeypatch.setattr(sys, "executable", str(python))

    def run(home, *arguments):
        out, err = (process := home.start(*arguments)).communicate()
        assert (process.returncode, "Traceback" in err) == (0, False), err
        return out

    def exercise(home, *catalogue_options):
        run(home, "build", EXAMPLE / "wiki.xml")
        assert "Mercury (element)" in run(home, "link", "Toxic mercury")
        run(home, "retrain", "--examples", EXAMPLE / "monty-python.jsonl")
        run(home, "catalogue", "load", tmp_path / "clients.xlsx", *catalogue_options)
        texts = write_lines(home.folder / "texts.jsonl", [{"text": "Ask Ada Okonkwo."}])
        run(home, "link", "--input", texts, "--output", home.folder / "links.parquet", "--explain")
        assert pd.read_parquet(home.folder / "links.parquet")["links"][0][0]["catalogue_id"] == "C-003"
        run(home, "verify")

    pd.read_csv(EXAMPLE / "clients.csv").to_excel(tmp_path / "clients.xlsx", index=False)
    exercise(home := Home(tmp_path / "local", workers=2, token=TOKEN), "--encoder", "Xenova/all-MiniLM-L6-v2")
    with serving(home) as client:
        assert "C-003" in client.post("/link", json={"text": "Ask Ada Okonkwo."}).text
        assert "resource/Sun" in client.post("/rest/annotate", data={"text": "The Sun"}).text
        turtle = f'<http://example.org/1> <{NIF.isString}> "The Sun" .'
        assert "resource/Sun" in client.post("/nif", content=turtle, headers={"Content-Type": "text/turtle"}).text
        assert client.post("/rules", json={"kind": "never", "phrase": "Sun"}, headers=AUTHORISED).is_success
        assert all(client.get(path).is_success for path in ("/", "/metrics", "/openapi.json"))
        assert client.get("/", headers={"Host": "a.example"}).status_code == 421
        with socket.create_connection((client.base_url.host, client.base_url.port), 300) as stalled:
            assert stalled.recv(1) == b""

    (tmp_path / "store").mkdir()
    with running_store(tmp_path / "store") as store:
        exercise(
            Home(tmp_path / "remote", workers=2, database_url=postgres.new_database(), storage_url=store.new_url())
        )
