"""The ranker's steps of `train-mentions`: link the held-out articles as a user's text would be, and fit on that."""

from collections.abc import Iterator

import numpy as np

from mentionary.arrays import Array, offsets_of, owners
from mentionary.artefacts.builds import Build, numbered
from mentionary.build.executor.stage_steps import Outcome, scratch
from mentionary.candidates.look_up_forms import read_backing_off, token_spans
from mentionary.candidates.shortlists import features_of, passages
from mentionary.corpus.articles import Articles, read_articles
from mentionary.learning import mlp
from mentionary.linking.snapshot import Snapshot
from mentionary.scoring.ranker import ranker_path
from mentionary.scoring.ranker_features import FEATURES
from mentionary.storage.files import read_pack, write_pack
from mentionary.tables import Table, concatenate, where
from mentionary.text.analyzer import Tokens
from mentionary.text.contexts import windows

MAX_ARTICLES = 800
_NO_EXAMPLES: Table = {
    "rows_offsets": np.zeros(1, np.int64),
    "rows": np.zeros((0, FEATURES), np.float32),
    "rows.is_right": np.zeros(0, bool),
}


def collect_examples(build: Build, partition: int) -> Outcome:
    articles, snapshot = read_articles(build, partition), Snapshot(build, {})
    parts = [_NO_EXAMPLES]
    for text in held_out_texts(articles, snapshot.basis.is_for_fitting(articles.pages["page_id"], MAX_ARTICLES)):
        parts += _examples(snapshot, *text)
    path, rows = numbered(scratch(build.models), "ranker-examples", partition), concatenate(parts)
    write_pack(path, rows)
    return Outcome([path], {"examples that fit the ranker": len(rows["rows_offsets"]) - 1})


def held_out_texts(articles: Articles, is_wanted: Array) -> Iterator[tuple[Tokens, Array, Array, Array]]:
    """Texts, with the token range and the entity of each link.

    Each link is seen twice: in its article, and in its sentence alone, as short texts are.
    """
    tokens, pages = articles.tokens, articles.pages
    links = where(
        articles.links, (pages["is_held_out"] & is_wanted)[articles.links["page"]] & articles.links["in_prose"]
    )
    links = where(links, links["end"] > links["start"])
    in_article = pages["start"][links["page"]], pages["prose_end"][links["page"]]
    in_sentence = windows(tokens.gaps, links["start"], links["end"], -1)
    for firsts, ends in in_article, in_sentence:
        for first in np.unique(firsts):
            own, end = where(links, firsts == first), ends[firsts == first].max()
            text = tokens.part(slice(first, end))[0]
            yield text, own["start"] - first, own["end"] - first, own["entity"]


def _examples(snapshot: Snapshot, tokens: Tokens, starts: Array, ends: Array, answers: Array) -> Iterator[Table]:
    readings = read_backing_off(snapshot, tokens, token_spans(tokens, starts, ends))
    known = snapshot.gather(readings.spans.phrases.mentions, readings.similar)
    for passage in passages(snapshot, known, tokens.terms, tokens.gaps, readings):
        offsets, sizes = passage.shortlist.offsets, np.diff(passage.shortlist.offsets)
        yield {
            "rows_offsets": offsets_of(sizes[sizes > 0]),
            "rows": features_of(snapshot, known, passage, readings),
            "rows.is_right": passage.shortlist.keys == answers[passage.rows[owners(offsets)]],
        }


def fit_ranker(build: Build, partitions: int) -> Outcome:
    parts = [read_pack(numbered(scratch(build.models), "ranker-examples", number)) for number in range(partitions)]
    rows = concatenate(parts)
    fitted = mlp.fit(mlp.Examples(rows["rows"], rows["rows_offsets"], rows["rows.is_right"]), mlp.built_in())
    write_pack(ranker_path(build), fitted._asdict())
    return Outcome([ranker_path(build)])
