"""The DAGs' forms, as Airflow hands them to a task."""

UPDATE_FORM = dict.fromkeys(
    ["mentions", "examples", "examples_file", "forget", "rules", "rules_file", "remove_rules", "undo_build"]
)
