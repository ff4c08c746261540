"""From one mention's examples to its override."""

from collections.abc import Sequence

import numpy as np

from mentionary.arrays import Array, bucket_of, find, find_all, offsets_of, pick
from mentionary.errors import MentionaryError
from mentionary.kb.aliases import annotations_path, empty_entry
from mentionary.kb.entities import new_entities
from mentionary.kb.overrides import Override
from mentionary.linking.snapshot import Snapshot
from mentionary.paper import learning_model
from mentionary.paper.pruner import split_off
from mentionary.registry.rows import Change, ModelVersion, Spotting
from mentionary.scoring import correction_model
from mentionary.scoring.coherence.coherence_files import entity_vectors
from mentionary.scoring.mention_models import linear_model
from mentionary.scoring.mention_models.annotations import each_mention, page_terms
from mentionary.scoring.mention_models.training_data import Uses, choose
from mentionary.spotting.spotter import TAUGHT_CHANCE
from mentionary.storage.parquet import read_matching
from mentionary.tables import Table, items_of, take
from mentionary.text import phrases as p
from mentionary.text.context_features import read_cues
from mentionary.text.contexts import join
from mentionary.updates.examples import Placed


def teach(base: Snapshot, mention: int, placed: Sequence[Placed], undo_to: int | None) -> Change:
    """Stores the override. `base` has no overrides of its own. Without examples, the mention goes back to it."""
    if not placed:
        return Change(mention, undo_to=undo_to)
    override, version = learn(base, mention, placed)
    fingerprint = override.save(base.build.home)
    examples = [each.example for each in placed]
    spotting = spotting_of(base, mention, placed)
    return Change(mention, fingerprint, spotting, examples, version._replace(fingerprint=fingerprint), undo_to)


def learn(base: Snapshot, mention: int, placed: Sequence[Placed]) -> tuple[Override, ModelVersion]:
    entry, model, examples = _entry(base, mention, placed[0]), base.stored_model(mention), _as_uses(placed)
    if len(examples.senses) > correction_model.MAX_TAUGHT_SENSES:
        raise MentionaryError(
            f"The examples give {placed[0].mention_text!r} over {correction_model.MAX_TAUGHT_SENSES:,} senses. "
            "Leave some out."
        )
    wiki = _wiki_uses(base, mention, entry)
    titles = {each.entity: each.example.title for each in placed if each.example.title}
    unknown = {key: title for key, title in sorted(titles.items()) if find(base.entities["key"], key) < 0}
    added = new_entities(
        base.analyzer, np.array(list(unknown), np.int64), list(unknown.values()), base.words.given_names
    )
    descriptions = _descriptions(base, base.entities, np.append(examples.senses, wiki.senses))
    lesson = correction_model.teach(examples, wiki, descriptions | _descriptions(base, added, added["key"]), base.words)
    override = Override(entry, added, model, lesson, examples.senses[examples.labels])
    if base.build.inputs and unknown:
        override = override._replace(vectors=_new_vectors(base, added, placed))

    truth = np.append(override.taught, wiki.senses[wiki.labels])
    answers = np.concatenate([_answers(base, override, uses) for uses in (examples, wiki) if len(uses.labels)])
    commonest = np.unique(truth, return_counts=True)[1].max()
    metrics = float(np.mean(answers == truth)), float(commonest / len(truth))
    senses = len({*entry["senses"].tolist(), *titles})
    return override, ModelVersion(mention, "", placed[0].mention_text, senses, len(wiki.labels), len(placed), *metrics)


def _new_vectors(base: Snapshot, added: Table, placed: Sequence[Placed]) -> Array:
    """The words of its examples stand in for a new entity's profile."""
    terms = [np.concatenate([each.context.terms for each in placed if each.entity == key]) for key in added["key"]]
    profile = {"profile_offsets": offsets_of([len(each) for each in terms]), "profile": np.concatenate(terms)}
    idf = base.words.idf[profile["profile"] & (len(base.words.idf) - 1)]
    return entity_vectors(base.coherence.words, added | profile | {"profile.weight": idf})


def spotting_of(base: Snapshot, mention: int, placed: Sequence[Placed]) -> Spotting:
    """The phrase is spotted where it is written as in the examples."""
    row, lexicon = find(base.dictionary["key"], mention), base.lexicon
    if row < 0:
        head, length = _head_and_length(placed[0])
        is_proper = all(each.phrase.shapes[0] not in (p.LOWER, p.OPENING_THEN_LOWER) for each in placed)
        chances = [0] * p.SHAPES
    else:
        head, length = int(base.dictionary["head"][row]), int(base.dictionary["length"][row])
        is_proper, chances = bool(lexicon.is_proper[row]), lexicon.chances[row].tolist()
    # A new phrase is spotted even as NIL, so that its parts are not linked in its place.
    shapes = {int(each.phrase.shapes[0]) for each in placed if each.entity != correction_model.NIL or row < 0}
    if shapes and (length > 1 or p.LOWER in shapes):
        shapes |= set(range(p.SHAPES)) - {p.PUNCTUATED}
    elif shapes - {p.SHOUTED}:
        shapes |= {p.CAPITAL, p.SHOUTED, p.OPENING}
    chances = [max(chance, TAUGHT_CHANCE * (shape in shapes)) for shape, chance in enumerate(chances)]
    return Spotting(head, length, is_proper, chances)


def _head_and_length(placed: Placed) -> tuple[int, int]:
    return int(placed.phrase.heads[0]), placed.mention_text.count(" ") + 1


def _entry(base: Snapshot, mention: int, placed: Placed) -> Table:
    row = find(base.dictionary["key"], mention)
    if row < 0:
        return empty_entry(base.dictionary, mention, *_head_and_length(placed))
    return take(base.dictionary, np.array([row]))


def _as_uses(placed: Sequence[Placed]) -> Uses:
    senses, labels, votes = np.unique([each.entity for each in placed], return_inverse=True, return_counts=True)
    phrases = p.Phrases(*map(np.concatenate, zip(*(each.phrase for each in placed), strict=True)))
    contexts = join([each.context for each in placed])
    return Uses(contexts, phrases.forms, phrases.caseless, np.arange(len(placed)), labels, senses, votes)


def _wiki_uses(base: Snapshot, mention: int, entry: Table) -> Uses:
    """A sample of the main senses' uses. Senses that the wiki only has names for come last, with none."""
    build, none = base.build, np.zeros(0, np.int64)
    annotations = read_matching(annotations_path(build, bucket_of(mention, build.buckets)), "mention", mention)
    uses = Uses(join([]), none.astype(np.uint32), none.astype(np.uint32), none, none, none, none)
    if len(annotations["mention"]):
        chosen = choose(annotations, correction_model.CAPS, 1)
        _, uses = next(
            each_mention(build, take(chosen, np.flatnonzero(chosen["label"] < correction_model.MAX_WIKI_SENSES)))
        )
    named = entry["senses"][entry["senses.votes"] == 0][: correction_model.MAX_WIKI_SENSES - len(uses.senses)]
    return uses._replace(senses=np.append(uses.senses, named), votes=np.append(uses.votes, np.zeros_like(named)))


def _descriptions(base: Snapshot, entities: Table, keys: Array) -> dict[int, Array]:
    rows, pages = find_all(entities["key"], keys), page_terms(base.build, entities, keys, correction_model.PAGE_WORDS)
    return {
        key: np.append(items_of(entities, "words", row), page)
        for key, row, page in zip(keys.tolist(), rows.tolist(), pages, strict=True)
        if row >= 0
    }


def _answers(base: Snapshot, override: Override, uses: Uses) -> Array:
    """By the lesson, or where that defers, by the mention's model."""
    cues, every = read_cues(uses.contexts, uses.forms, uses.caseless, base.words.idf), np.arange(len(uses.labels))
    model, senses = split_off(override.model)[0], override.entry["senses"]
    if len(model):
        is_paper = model[0] == linear_model.PAPER
        scores = (
            learning_model.score(model, uses.contexts)
            if is_paper
            else linear_model.score(model, cues, cues.values, every)
        )
        by_model = linear_model.senses_of(model)[scores.argmax(axis=1)]
    else:
        by_model = pick(senses, np.full(len(every), 0 if len(senses) else -1))
    chances = correction_model.apply(override.lesson, correction_model.adapt_cues(uses.contexts, cues), every)
    taught = linear_model.senses_of(override.lesson)[chances.argmax(axis=1)]
    return np.where(taught == correction_model.DEFERS, by_model, taught)
