"""What it costs the places to learn from news, in CPU seconds of all processes, beside linking the same stories."""

import json
import shutil
from itertools import islice

from benchmarks.catalogues import CATALOGUES
from benchmarks.sample import DATA, WORK, Rows, run, watch
from mentionary.io.corpora import TEXT_CHARACTERS, texts_in

_STORIES = 5000


def measure() -> Rows:
    home, costs = WORK / "catalogue-learning", {}
    shutil.rmtree(home, ignore_errors=True)
    run(home, "catalogue", "load", CATALOGUES / "places.csv.gz")
    for count in _STORIES // 10, _STORIES:
        texts = islice(texts_in(DATA / "news" / "reuters-21578.jsonl.gz", TEXT_CHARACTERS), count)
        (stories := WORK / "stories.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        costs[f"learn from {count:,} stories"] = watch(home, "build", "--corpus", stories)
        run(home, "rollback", "--to", "1")
    costs[f"link {_STORIES:,} stories"] = linking = watch(home, "link", "--input", stories)
    return [
        {"work": work, **cost, "times the linking": cost["CPU seconds"] / linking["CPU seconds"]}
        for work, cost in costs.items()
    ]
