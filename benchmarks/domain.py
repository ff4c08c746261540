"""What the news corpus adds to `full`, spans given; and the share of ordinary words among the links of BBC stories."""

import gzip
import json
from statistics import mean

from wordfreq import zipf_frequency

from benchmarks.sample import DATA, Rows, snapshot, snapshot_with
from benchmarks.scoring import gain, mentions_of, right_answers
from mentionary.core.options import Options
from mentionary.entity_types.seeds import weekdays_of
from mentionary.ranking.corpus_prior import CORPUS_PRIOR, CorpusPrior
from mentionary.records import Document

_NOT_WIKIPEDIA = "msnbc", "reuters-128", "tweeki", "cweb"
_COMMON = 4  # on the Zipf scale: once in 100,000 words


def measure() -> Rows:
    release, without, rows, gains = snapshot(), snapshot_with({CORPUS_PRIOR: CorpusPrior()}), [], {}
    for gold in *_NOT_WIKIPEDIA, "wiki-dev":
        better, worse = (right_answers(each, gold, "full") for each in (release, without))
        gains[gold] = (better - worse).sum() / mentions_of(gold).sum()
        rows.append((f"the corpus prior's gain on {gold}", gain(gold, better, worse)))
    rows.append(("its mean gain on the first four", float(mean(map(gains.get, _NOT_WIKIPEDIA)))))
    with gzip.open(DATA / "news" / "bbc-2005.jsonl.gz", "rt") as lines:
        stories = [Document(None, json.loads(line)["text"]) for line in lines]
    found = release.link_each(stories, Options("full", "all", release.threshold))
    mentions = [link.mention for links in found for link in links]
    words = [each for each in mentions if each.isalpha() and (each.islower() or each.lower() in weekdays_of("en"))]
    common = [word for word in words if zipf_frequency(word, "en") >= _COMMON]
    rows += [
        ("links in BBC stories", len(mentions)),
        ("one word in lower case, or a weekday", len(words) / len(mentions)),
    ]
    rows.append(("such a word that is common in English", len(common) / len(mentions)))
    return [{"what": what, "result": result} for what, result in rows]
