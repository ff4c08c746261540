"""The list of commands."""

import typer

from mentionary.cli import build, deploying, evaluate, experiment, link, releases, updates

app = typer.Typer(
    help="Turn a Wikipedia dump into an entity linker, and keep it current. Data lives in MENTIONARY_HOME.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    build.build,
    link.link,
    updates.retrain,
    updates.show,
    releases.releases,
    releases.diff,
    releases.rollback,
    releases.promote,
    releases.pin,
    releases.cleanup,
    releases.verify,
    evaluate.evaluate,
    evaluate.calibrate,
    updates.suggest,
    experiment.experiment,
    deploying.serve,
    deploying.export,
    deploying.deploy,
):
    app.command()(command)

# How the DAGs run a build, a task at a time. These are not public.
for step in build.download, build.plan, build.stage, build.gate, build.publish:
    app.command(hidden=True)(step)
