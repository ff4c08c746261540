"""What rules cost: adding one and importing 10,000 as whole processes, and linking news with them.

Half of the phrases are titles of the wiki, drawn at random, and half are made up. A tenth of the rules merge or block.
"""

import json
from itertools import islice
from statistics import median

import numpy as np

from benchmarks.sample import DATA, WORK, Rows, built, run, snapshot, timed
from mentionary import Linker
from mentionary.io.corpora import texts_in
from mentionary.kb.entities import ENTITIES

_RULES = 10_000
_EXAMPLE = "The [[SS United States|United States]] was the fastest liner to cross the Atlantic.\n"


def measure() -> Rows:
    home, table, examples = built(), WORK / "rules.jsonl", WORK / "examples.txt"
    table.write_text("".join(json.dumps(row) + "\n" for row in _rules()))
    examples.write_text(_EXAMPLE)
    commands = {
        "retrain one mention": ("retrain", "--examples", examples),
        "add one rule": ("rule", "always", "eu", "European Union"),
        "import 10,000 rules": ("rule", "import", table),
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(3):
        for name, command in commands.items():
            run(home, "rollback", "--to", "1")
            seconds[name].append(timed(lambda command=command: run(home, *command)))
    linkers = {"link 300 stories": Linker.open(home, 1), "the same, with 10,000 rules": Linker.open(home)}
    run(home, "rollback", "--to", "1")
    texts = list(islice(texts_in(DATA / "news" / "bbc-2005.jsonl.gz", 100_000), 300))
    for _ in range(7):
        for name, linker in linkers.items():
            seconds.setdefault(name, []).append(timed(lambda linker=linker: list(linker.link_many(texts))))
    medians = {name: median(values) for name, values in seconds.items()}
    links = {name: sum(len(result.links) for result in linker.link_many(texts)) for name, linker in linkers.items()}
    return [
        {
            "task": name,
            "seconds": medians[name],
            "times the first": medians[name] / medians[next(iter(group))],
            "links": links.get(name),
        }
        for group in (commands, linkers)
        for name in group
    ]


def _rules() -> list[dict[str, str]]:
    kb = snapshot().kb
    drawn = kb.base[ENTITIES].titles(np.random.default_rng(0).permutation(len(kb.base[ENTITIES].keys))[: 2 * _RULES])
    titles = [title for title in drawn if title.replace(" ", "").isalpha() and title.count(" ") < 8]
    rules = [{"kind": "merge", "entity": titles.pop(), "into": titles.pop()} for _ in range(_RULES // 20)]
    rules += [{"kind": "block", "entity": titles.pop()} for _ in range(_RULES // 20)]
    for number in range(_RULES - len(rules)):
        title = titles.pop()
        rules.append({"kind": "always", "phrase": title if number % 2 else f"Firm{number} Ltd", "entity": title})
    return rules
