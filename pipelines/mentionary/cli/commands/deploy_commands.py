"""`serve`, `export` and `deploy` put a home to work for other programs."""

import shutil
from pathlib import Path
from typing import Annotated, Any

import typer

from mentionary.cli.arguments import ReleaseOption, open_chosen_release, open_registry
from mentionary.cli.output import say
from mentionary.errors import MentionaryError
from mentionary.extras import need

_BUNDLED = Path(__file__).parents[2] / "bundled"
_DEPLOYED = "dags/*.py", "plugins/*.py", "example/*.xml", "example/*.jsonl", "example/*.csv"


def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535)] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Anyone who can reach it can link.")] = "127.0.0.1",
    workers: Annotated[int, typer.Option(metavar="N", min=1, help="Processes, which share the release.")] = 1,
) -> None:
    """Link over HTTP with whichever release is current, and serve a page to try it."""
    need("serve")
    from mentionary.service.server import run_server

    run_server(host, port, workers)


def export(destination: Annotated[str, typer.Argument(metavar="FOLDER_OR_URL")], release: ReleaseOption = None) -> None:
    """Write a release to a folder, or to s3:// or hf://, to link with no registry. Point MENTIONARY_HOME at it."""
    from mentionary.linking.exports import export_release, is_export
    from mentionary.linking.sharing.card import card_of
    from mentionary.linking.sharing.uploading import upload_release
    from mentionary.settings import load_settings

    number, snapshot = open_chosen_release(release)
    url = load_settings(home=destination).export_url
    card = card_of(number, snapshot, [] if is_export(load_settings()) else _checks_of_the_build(number), url)
    if url:
        size = upload_release(number, snapshot, url, card)
    else:
        size = export_release(number, snapshot, Path(destination), card)
    say(f"Release {number} is in {destination}: {size / 10**6:,.1f} MB.")


def _checks_of_the_build(release: int) -> list[dict[str, Any]]:
    base = (registry := open_registry()).release(release).base
    builds = (each for each in registry.releases() if each.kind == "build" and each.base == base)
    return next((each.gate["checks"] for each in builds if each.gate), [])


def deploy(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Such as AIRFLOW_HOME.")],
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ, as after an upgrade.")] = False,
) -> None:
    """Copy the DAGs, the Airflow plugin and the example wiki into a folder."""
    copies = {path: folder / path.relative_to(_BUNDLED) for pattern in _DEPLOYED for path in _BUNDLED.glob(pattern)}
    waiting = {
        path: copy for path, copy in copies.items() if not copy.exists() or copy.read_bytes() != path.read_bytes()
    }
    if not force and (differing := [copy for copy in waiting.values() if copy.exists()]):
        raise MentionaryError(f"{differing[0]} exists, and differs. Move it away, or replace it with --force.")
    for path, copy in waiting.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    say(f"{folder} has dags/, plugins/ and example/.")
