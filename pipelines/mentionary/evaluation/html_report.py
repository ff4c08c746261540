"""An evaluation becomes one HTML page that needs nothing else, with curves, errors and the worst mentions."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from mentionary.evaluation.gold import flaw_lines
from mentionary.evaluation.judge import Scored
from mentionary.evaluation.outcomes import Outcome, Outcomes, precision_recall, reliability

_WORST_MENTIONS, _USES_SHOWN = 25, 3
_CONTEXT = 80
_CURVE_POINTS = 200
# Every version's report has had these lines at its top.
_SIGNATURE = b"""style-src 'unsafe-inline'">\n<title>Mentionary evaluation</title>"""


def is_report(path: Path) -> bool:
    """Tells whether a file is a page that `render_page` made."""
    with path.open("rb") as file:
        return _SIGNATURE in file.read(500)


def render_page(evaluations: Sequence[Scored]) -> bytes:
    """Returns the page for some scored gold sets."""
    templates = Environment(loader=PackageLoader("mentionary.evaluation"), autoescape=True, undefined=StrictUndefined)
    sets = [
        report
        | _plots(outcomes)
        | {"worst": _worst(outcomes), "notes": flaw_lines(report["flaws"], report["flaw_places"])}
        | {"missing": dict(missing.most_common())}
        for report, outcomes, missing in evaluations
    ]
    return templates.get_template("report.html").render(sets=sets).encode(errors="replace")


def _plots(outcomes: Outcomes) -> dict[str, Any]:
    scores, is_right = outcomes.scored()
    _, precision, recall = precision_recall(scores, is_right, outcomes.linked)
    shown = np.unique(np.linspace(0, len(recall) - 1, min(len(recall), _CURVE_POINTS)).astype(int))
    are_probabilities = bool(np.all((scores >= 0) & (scores <= 1)))
    return {
        "curve": list(zip(recall[shown], precision[shown], strict=True)),
        "bins": reliability(scores, is_right) if are_probabilities else [],
        "threshold": outcomes.threshold,
    }


def _worst(outcomes: Outcomes) -> list[dict[str, Any]]:
    """Returns the mentions with the most errors, each with its most confident ones."""
    errors = defaultdict(list)
    for each in outcomes.all:
        if each.cause:
            errors[" ".join(each.document.text[slice(*each.span)].split())].append(each)
    return [
        {
            "mention": mention,
            "errors": len(uses),
            "uses": list(map(_in_context, sorted(uses, key=lambda use: -(use.guess.score or 0))[:_USES_SHOWN])),
        }
        for mention, uses in sorted(errors.items(), key=lambda pair: -len(pair[1]))[:_WORST_MENTIONS]
    ]


def _in_context(use: Outcome) -> dict[str, Any]:
    (start, end), text = use.span, use.document.text
    return {
        "before": text[max(0, start - _CONTEXT) : start],
        "mention": text[start:end],
        "after": text[end : end + _CONTEXT],
        "document": use.document.id,
        "gold": " or ".join(use.document.titles[use.span]) or "NIL"
        if use.span in use.document.titles
        else "no mention",
        "titles": use.document.titles.get(use.span, []),
        "guess": use.guess,
        "cause": use.cause,
    }
