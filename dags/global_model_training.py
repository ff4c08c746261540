"""
### Train the document model again

Makes weak labels from a corpus and trains on them. It needs no dump, and reuses every mention model of the current
release. The result goes through the gate, as a refresh does. A catalogue learns from the corpus too. If it stands
alone, `plan` does that and skips the rest.

**Start it** by hand, or emit an event of the Asset `mentionary_corpus` with the extra `{"paths": ["/in/news.jsonl"]}`.
With no paths, it uses the current release's corpus.

**If a task fails**, the current release is untouched, and the log's last error gives the cause and the cure. Only an
outage is retried. Mend the cause and clear the task. If a refresh was published meanwhile, start a new run.

**If `gate` fails**, open the refused build under *Mentionary* in the menu, to see its changes or to promote it.
"""

from datetime import timedelta
from typing import Any

from airflow.sdk import dag, task

from mentionary.build import DOCUMENT_STAGES
from mentionary.errors import MentionaryError
from mentionary.orchestration import tasks as t


@dag(
    schedule=[t.CORPUS],
    params={
        "corpus": t.corpus_field(),
        "word_vectors": t.optional(
            "string",
            "Word vectors",
            "A file in word2vec's or GloVe's text form. Left empty, as in the current release.",
        ),
    },
    **t.dag_options(__doc__, timedelta(hours=12), max_active_runs=1),
)
def global_model_training() -> None:
    @task(execution_timeout=timedelta(hours=2))
    def plan(params: Any = None, triggering_asset_events: Any = None) -> int:
        from mentionary.orchestration.form_values import located
        from mentionary.orchestration.update import has_only_a_catalogue

        events = sorted(triggering_asset_events.get(t.CORPUS, ()), key=lambda event: event.timestamp)
        paths = params["corpus"] or (events[-1].extra.get("paths", []) if events else [])
        with t.retrying_only_outages():
            if not isinstance(paths, list):
                raise MentionaryError('The event\'s "paths" must be a list.')
            options = [f"--corpus={located(path)}" for path in paths if path]
            if params["word_vectors"]:
                options.append(f"--word-vectors={located(params['word_vectors'])}")
            has_no_wiki = has_only_a_catalogue()
        if options and has_no_wiki:
            release = t.mentionary("build", *options, "--format=json")["release"]
            outcome = f"Release {release} has learnt from the corpus" if release else "Nothing changed"
            raise t.skipped(f"{outcome}. A catalogue alone needs no other task.")
        return t.mentionary("plan", *options)["run"]

    t.build_and_publish(plan(), DOCUMENT_STAGES)


global_model_training()
