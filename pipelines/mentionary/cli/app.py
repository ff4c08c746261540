"""Every command gets its name and its place in `--help` here."""

import typer

from mentionary.cli.commands import (
    archive_commands,
    build_commands,
    catalogue_commands,
    catch_up_command,
    deploy_commands,
    entity_commands,
    evaluate_commands,
    experiment_command,
    link_command,
    release_commands,
    rule_commands,
    update_commands,
)

app = typer.Typer(
    help="Turn a Wikipedia dump into an entity linker, and keep it current. Data lives in MENTIONARY_HOME.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    build_commands.build,
    catch_up_command.catch_up,
    link_command.link,
    entity_commands.entity,
    entity_commands.search,
    update_commands.retrain,
    update_commands.show,
    release_commands.releases,
    release_commands.diff,
    release_commands.rollback,
    release_commands.promote,
    release_commands.pin,
    release_commands.cleanup,
    release_commands.verify,
    release_commands.upgrade,
    release_commands.move_registry,
    evaluate_commands.evaluate,
    evaluate_commands.calibrate,
    update_commands.suggest,
    experiment_command.experiment,
    deploy_commands.serve,
    deploy_commands.mcp,
    deploy_commands.export,
    deploy_commands.adopt,
    deploy_commands.deploy,
):
    app.command()(command)

app.add_typer(rule_commands.rule, name="rule")
app.add_typer(catalogue_commands.catalogue, name="catalogue")
app.add_typer(archive_commands.archive, name="archive")

# How the DAGs run a build, a task at a time. These are not public.
for step in (
    build_commands.download,
    build_commands.plan,
    build_commands.stage,
    build_commands.gate,
    build_commands.publish,
):
    app.command(hidden=True)(step)
