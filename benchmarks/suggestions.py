"""The errors that 20 suggestions mend, with a gold set standing in for the user.

The user sees three uses of a suggested mention and corrects them. Where all three mean one entity, that becomes a rule.
A merge is taken if its uses mean one entity. The baseline is the mentions that are in doubt in the most texts, and
their corrected examples alone. Errors are counted with the gold's spans given.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from benchmarks.sample import GOLD, Rows, built, run, snapshot
from mentionary import Editor, MentionaryError, Rule
from mentionary.evaluation.gold import Gold
from mentionary.evaluation.judge import Judge
from mentionary.linking.opening import open_release
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document
from mentionary.settings import Settings
from mentionary.updates.preview import default_options
from mentionary.updates.suggest import suggest

_SUGGESTIONS, _USES = 20, 3
# Not wiki-dev: its editors link a name once, so it cannot tell how many of a frequent name's uses are wrong.
_SETS = "msnbc", "cweb", "reuters-128", "tweeki"

Use = tuple[str, int, int, str]  # a text, a span and its title


def measure() -> Rows:
    home, linker, rows = built(), snapshot(), []
    for name in _SETS:
        gold = Judge(linker.kb).read(GOLD[name])
        texts, options = [each.text for each in gold.documents], default_options(linker)._replace(spot="names")
        uses, errors = _gold_uses(linker, gold), _errors(home, gold)
        suggested = [(each.mention, each.rule) for each in suggest(linker, texts, options, _SUGGESTIONS, _USES)]
        plain = [(mention, None) for mention in _most_in_doubt(linker, texts)]
        rows.append({"gold": name, "errors": errors})
        for way, (mentions, makes_rules) in {
            "baseline": (plain, False),
            "baseline, with rules": (plain, True),
            "suggest": (suggested, True),
        }.items():
            for mention, rule in mentions:
                with suppress(MentionaryError):  # such as a gold title that is a disambiguation page
                    _correct(Editor.open(home), uses[linker.kb.analyzer.mention_text(mention)], rule, makes_rules)
            rows[-1][way] = errors - _errors(home, gold)
            run(home, "rollback", "--to", "1")
    total = {name: sum(row[name] for row in rows) for name in rows[0] if name != "gold"}
    rows.append({"gold": "all", **total})
    return [row | {"times the baseline": row["suggest"] / max(1, row["baseline"])} for row in rows]


def _most_in_doubt(linker: Snapshot, texts: Sequence[str]) -> list[str]:
    doubts, spellings = Counter[str](), {}
    for text in texts:
        links = linker.link(Document(None, text), default_options(linker)._replace(spot="names", threshold=0))
        by_score = sorted(links, key=lambda link: -link.score)
        for key, link in {linker.kb.analyzer.mention_text(link.mention): link for link in by_score}.items():
            doubts[key] += max(0, 0.8 - link.score)
            spellings[key] = link.mention
    return [spellings[key] for key, _ in doubts.most_common(_SUGGESTIONS)]


def _gold_uses(linker: Snapshot, gold: Gold) -> dict[str, list[Use]]:
    uses = defaultdict(list)
    for document in gold.documents:
        for (start, end), titles in document.titles.items():
            if titles:
                key = linker.kb.analyzer.mention_text(document.text[start:end])
                uses[key].append((document.text, start, end, titles[0]))
    return defaultdict(list, {key: random.Random(0).sample(own, min(_USES, len(own))) for key, own in uses.items()})


def _correct(editor: Editor, uses: Sequence[Use], suggested: Rule | None, makes_rules: bool) -> None:
    if not uses:
        return
    editor.teach(*_examples(uses))
    text, start, end, title = uses[0]
    if makes_rules and len({use[3] for use in uses}) == 1:
        if suggested and suggested.kind == "merge" and title in (suggested.title, suggested.into_title):
            editor.add_rules(suggested)
        elif len(uses) == _USES:
            editor.add_rules(Rule("always", text[start:end], title))


def _examples(uses: Sequence[Use]) -> Iterator[dict[str, object]]:
    for text, start, end, title in uses:
        first = max(0, start - 200)
        yield {"text": text[first : end + 200], "links": [{"start": start - first, "end": end - first, "title": title}]}


def _errors(home: Path, gold: Gold) -> int:
    _, linker = open_release(Settings(home=home, database_url=None), None)
    judge, options = Judge(linker.kb), default_options(linker)
    outcomes = judge.outcomes(gold, judge.guesses(gold, linker, options, False), options.threshold)
    return outcomes.linked - outcomes.headline(str)["right"]
