"""Airflow shows a log's lines unwrapped, in a panel, and ends a failed task's with a traceback."""

import logging
import re
import textwrap

from mentionary.orchestration.form_terms import in_form_terms

_WRAPPER = textwrap.TextWrapper(80, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
# Airflow folds a log at its markers, wherever they are in a line.
_STARTS_A_MARKER = re.compile(r":(?=:(end)?group::)")


def made_readable(record: logging.LogRecord) -> bool:
    """Filters a logger: puts a record in the forms' terms, and in lines that fit. Users' text in it folds nothing."""
    message = _STARTS_A_MARKER.sub(":\N{WORD JOINER}", in_form_terms(record.getMessage()))
    record.msg, record.args = "\n".join(map(_WRAPPER.fill, message.splitlines())), ()
    return True


def fold_the_rest(title: str) -> None:
    """Puts all that the task logs from now on under a title, which opens on a click."""
    logging.getLogger("airflow.task").info("::group::%s", title)
