"""`serve`, `mcp`, `export`, `adopt` and `deploy` put a home to work for other programs."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from mentionary.cli.arguments import (
    DryRun,
    Encoding,
    Format,
    FormatOption,
    OnFile,
    ReleaseOption,
    open_chosen_release,
    open_registry,
)
from mentionary.cli.output import print_json, say
from mentionary.cli.previews import documents_on, print_outcome
from mentionary.errors import MentionaryError
from mentionary.extras import need

Location = Annotated[str, typer.Argument(metavar="FOLDER_OR_URL")]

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


def mcp() -> None:
    """Let a language-model agent link, search and ask the archive, over standard input. A token lets it correct."""
    need("mcp")
    from mentionary.service.agents.agent_tools import make_server
    from mentionary.service.following import Follower

    open_chosen_release()  # a mistake ends it here, with its message
    with (follower := Follower()).following():
        make_server(follower, reads_archive=True, corrects=follower.takes_corrections).run()


def export(
    folder: Location,
    release: ReleaseOption = None,
    size: Annotated[
        str | None, typer.Option("--size", metavar="100MB", help="Leave out the least used entities and names to fit.")
    ] = None,
) -> None:
    """Write a release to a folder, or to s3:// or hf://, to link with no registry. Point MENTIONARY_HOME at it."""
    from mentionary.build import exporting
    from mentionary.settings import load_settings

    done = exporting.export(load_settings(), folder, release, size)
    if left_out := [f"{was - now:,} of {was:,} {name}" for name, (was, now) in done.counts.items() if was > now]:
        say(f"Left out: {' and '.join(left_out)}, and the rarest words.")
        for name, (before, after) in done.accuracy.items():
            say(f"Accuracy on {name}: {before:.3f} before, {after:.3f} after.")
        if not done.accuracy:
            say("Its accuracy was not measured, for want of held-out articles. `mentionary evaluate` takes an export.")
    say(f"Release {done.release} is in {folder}: {done.bytes / 10**6:,.1f} MB.")


def adopt(
    source: Location,
    dry_run: DryRun = False,
    on: OnFile = None,
    encoding: Encoding = None,
    output: FormatOption = Format.table,
) -> None:
    """Make an export the base of this home, to correct it and keep it current. Run it again to move to a newer one."""
    from mentionary.build.adopting import adopt as adopting

    documents = documents_on(on, encoding)
    done = adopting.adopt(open_registry(create=True), source, dry_run)
    if output is Format.json:
        print_json({"release": done.release and done.release.id, "notes": done.notes})
    else:
        print_outcome(done, f"it stands on {source}", documents)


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
