"""
### Fix single mentions

Retrains some mentions from your examples, or changes the rules, as one new release. The log shows the answers before
and after.

**Start it** from this form or the REST API. An example is one line of wiki markup, in which `-` is no entity:

    The [[Monty Python|Python]] troupe made a film.
    Turnover [[-|rose]] last year.

A rule holds on every text. It is `always`, `never`, `block` or `merge`:

    always "the red planet" Mars
    merge "Python (snake)" Snake

**If it fails**, nothing was stored, and the log's last error names the line at fault. Mend it and start a new run. Only
an outage of the registry is retried. A run that would change nothing is skipped.

**To undo** it, open the mention under *Mentionary* in the menu, or run `mentionary rollback`.
"""

from datetime import timedelta
from typing import Any

from airflow.sdk import Param, dag, task

from mentionary.orchestration import tasks as t


@dag(
    schedule=None,
    params={
        "mentions": t.optional(
            "array", "Mentions", "One a line. Left empty, every mention in the examples.", items={"type": "string"}
        ),
        "examples": t.optional(
            "string",
            "Examples",
            "One a line, such as: The [[Monty Python|Python]] troupe made a film.",
            format="multiline",
        ),
        "examples_file": t.optional(
            "string", "File of examples", "The path of a file of such lines. A relative one starts at the input folder."
        ),
        "complete": Param(
            False, type="boolean", title="Complete", description="The examples' texts mark every mention."
        ),
        "forget": t.ids_field("Examples to withdraw", "Their ids, which a mention's page lists."),
        "rules": t.optional("string", "Rules", 'One a line, such as: always "the red planet" Mars', format="multiline"),
        "rules_file": t.optional(
            "string", "File of rules", "The path of a table with the columns kind, phrase and entity."
        ),
        "remove_rules": t.ids_field("Rules to withdraw", "Their ids, which the page of rules lists."),
        "undo_build": Param(
            False, type="boolean", title="Undo the last build", description="Corrections made since are kept."
        ),
    },
    **t.dag_options(__doc__, timedelta(hours=1), max_active_runs=4),
)
def mention_update() -> None:
    @task(multiple_outputs=False, outlets=[t.RELEASE])
    def retrain(params: Any = None, outlet_events: Any = None) -> dict[str, Any]:
        from mentionary.orchestration.update import update

        with t.retrying_only_outages():
            done = update(params, t.log.info)
        if not done:
            raise t.skipped("Nothing changed: the current release has learnt all of this already.")
        t.announce(outlet_events, done["release"])
        return done

    retrain()


mention_update()
