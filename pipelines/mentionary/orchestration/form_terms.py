"""Messages are written for the command line. In Airflow, the same things are fields, buttons, pages and DAGs."""

import re
import shlex
from collections.abc import Callable

# The title of the field that stands for each option.
FIELDS = {
    "--column": "Columns",
    "--complete": "Complete",
    "--corpus": "Corpus",
    "--date-column": "Date column",
    "--examples": "Examples",
    "--forget": "Examples to withdraw",
    "--id-column": "Id column",
    "--language": "Language",
    "--markup": "Markup",
    "--name": "Name",
    "--rebase": "Rebase",
    "--sheet": "Sheet",
    "--skip-gap": "Skip the gap",
    "--table": "Table",
    "--text-column": "Text column",
    "--types": "Types",
    "--word-vectors": "Word vectors",
}
# A command that is not here needs a shell, and keeps its name.
_COMMANDS = {
    r"build( DUMP)?": "the DAG wikipedia_refresh",
    r"catalogue load FILE": "the DAG catalogue_update",
    r"catalogue remove --name (\S+)": r"the DAG catalogue_update with “Remove” and the name \1",
    r"cleanup": "the DAG registry_cleanup",
    r"diff (\d+)": r"the page of release \1",
    r"pin": "the button “Pin”",
    r"promote (\d+)": r"the button “Promote” of release \1",
    r"releases": "the page “All releases”",
    r"retrain": "the DAG mention_update",
    r"rollback --build": "“Undo the last build”",
    r"rollback --to (\d+)": r"the button that rolls to release \1",
    r"rule list": "the page “Rules”",
    r"show( MENTION)?": "the mention's page",
}


def _command(found: re.Match[str]) -> str:
    for pattern, words in _COMMANDS.items():
        if command := re.fullmatch(pattern, found[0].strip("`").removeprefix("mentionary ")):
            words, before = command.expand(words), found.string[: found.start()]
            return words[0].upper() + words[1:] if not before or before.endswith(". ") else words
    return found[0]


def _columns(found: re.Match[str]) -> str:
    return f"{' and '.join(shlex.split(found[0])[1::2])} under “{FIELDS['--column']}”"


_COLUMN = r"""--column (?:(?:'[^']*'|"'")+|[^\s'"\\]*[^\s'"\\.,])"""
_REWORDINGS: dict[str, Callable[[re.Match[str]], str]] = {
    r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)""": lambda found: found[0],  # what users gave is quoted, and stays as it is
    r"`mentionary [^`]*`": _command,
    r"`\w+`": lambda found: f"“{found[0][1:-1]}”",
    r"(?<=: )mentionary rule .*": lambda found: "the rule " + found[0].removeprefix("mentionary rule "),
    rf"(?<!\S){_COLUMN}(?: {_COLUMN})*": _columns,
    rf"(?<!\S)(?:{'|'.join(FIELDS)})(?: [A-Z_]{{3,}})?(?![\w=-]|\.\w)": lambda found: (
        f"“{FIELDS[found[0].split()[0]]}”"
    ),
    # No form has these, and each is only the second of two cures.
    r"(?<!\S)--api URL or |, (?:or give|or with|as with) --(?:encoding|until) [\w-]+": lambda _: "",
}
_ANY = re.compile("|".join(f"({pattern})" for pattern in _REWORDINGS))


def in_form_terms(message: str) -> str:
    """Returns a message with its options and commands named as a user of Airflow finds them."""
    rewordings = list(_REWORDINGS.values())
    return _ANY.sub(lambda found: rewordings[(found.lastindex or 1) - 1](found), message)
