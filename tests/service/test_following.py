"""The service answers from what its home holds now."""

import shutil

import pytest

from support.airflow import wait_for
from support.catalogues import alone
from support.home import Home
from support.service import serving


def answer(client):
    reply = client.post("/link", json={"text": "Ask Acme Corp."})
    return reply.json()["links"][0]["catalogue_id"] if reply.is_success else reply.status_code


@pytest.mark.parametrize("kind", ["home", "export"])
def test_a_swapped_folder_is_followed_though_its_release_has_the_same_number(tmp_path, kind):
    folders = []
    for name in "abc":
        home = alone(tmp_path / name, [{"id": name, "name": "Acme Corp"}])
        home.ok("export", home.folder / "export")
        folders.append(home.folder / kind)
    live = Home(tmp_path / "live")
    live.path.symlink_to(folders[0])
    with serving(live) as client:
        assert answer(client) == "a"
        shutil.rmtree(folders[0])
        folders[1].rename(folders[0])
        wait_for(lambda: answer(client) == "b", "the swapped folder was not followed", 30)
        live.path.unlink()
        live.path.symlink_to(folders[2])
        wait_for(lambda: answer(client) == "c", "the link was not followed", 30)
        assert client.get("/ready").json() == {"release": 1, "is_current": True}


def test_a_file_that_is_damaged_under_it_stops_its_answers_until_it_is_restored(tmp_path):
    home = alone(tmp_path, [{"id": "a", "name": "Acme Corp"}])
    whole = (path := next(home.path.glob("overrides/*.pack"))).read_bytes()
    with serving(home) as client:
        with path.open("r+b") as file:
            file.seek(whole.rindex(b"Acme"))
            file.write(b"Oops")
        wait_for(lambda: client.get("/ready").status_code == 503, "the damage was not noticed", 30)
        assert answer(client) == 503
        (copy := tmp_path / "copy").write_bytes(whole)
        copy.replace(path)
        wait_for(lambda: answer(client) == "a", "the restored file was not taken up", 30)
