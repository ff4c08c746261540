"""One mention's examples are turned into its override."""

from collections.abc import Sequence

import numpy as np

from mentionary.arrays import NO_ROWS, Array, offsets_of, pick
from mentionary.corpus.changed_corpus import ChangedCorpus
from mentionary.corpus.page_rows import ANNOTATIONS
from mentionary.entity_types.type_model import (
    NAMED_TYPES,
    TypeModel,
    are_ordinary,
    as_in_any_text,
    type_logits,
    type_model_of,
    use_features,
)
from mentionary.errors import MentionaryError
from mentionary.kb.aliases import AliasTable
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.entities import NIL_KEY, EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import Correction, Override
from mentionary.kb.segments import joined_by_key
from mentionary.kb.title_tokens import new_entities
from mentionary.kb.vectors import WORD_VECTORS, entity_vectors, word_vectors_of
from mentionary.linking.methods import MODEL_KINDS
from mentionary.mention_models import correction_model
from mentionary.mention_models.annotations import each_mention, page_terms
from mentionary.mention_models.model_format import senses_of, split_off
from mentionary.mention_models.shards import stored_model
from mentionary.mention_models.training_data import TrainingData, choose_annotations
from mentionary.reading.plain_reader import PlainReader
from mentionary.registry.rows import Change, Example, ModelVersion, Spotting
from mentionary.spotting.taught_shapes import also_spotted_as, wiki_spotting
from mentionary.tables import Table, string_column, take
from mentionary.text import phrases as p
from mentionary.text.codes import LOWER, OPENING_THEN_LOWER, SHAPES
from mentionary.text.context_features import read_context_features
from mentionary.text.contexts import join
from mentionary.updates.chosen_versions import ChosenVersion
from mentionary.updates.examples import Placed


def teach(
    kb: KnowledgeBase, mention: int, placed: Sequence[Placed], undo_to: int | None, chosen: ChosenVersion | None = None
) -> Change:
    """Stores the override, and returns the change. Examples stand on a chosen version, or else on the base's.

    An example whose catalogue row has gone stays with the mention, but teaches nothing. An unmarked one teaches
    only spotting.
    """
    if not (placed or chosen):
        return Change(mention, undo_to=undo_to)
    in_force = [each for each in placed if not (each.example.is_unmarked or kb.has_lost(each.example.entity))]
    override, version = (
        learn(kb, mention, in_force, chosen) if in_force else (_untaught(kb, mention, placed, chosen), None)
    )
    if shown := [*in_force, *(each for each in placed if each.example.is_unmarked)]:
        keys, is_for = map(np.concatenate, zip(*(each.marks for each in shown), strict=True))
        override = override._replace(marks={"key": keys, "is_for": is_for})
    fingerprint, choice = override.save(kb.build.home), chosen.choice if chosen else None
    spotting = _spotting(choice.spotting if choice else wiki_spotting(kb, mention), placed, in_force)
    spotting = spotting._replace(is_left_unmarked=any(each.example.is_unmarked for each in placed))
    examples, version = [each.example for each in placed], version and version._replace(fingerprint=fingerprint)
    return Change(mention, fingerprint, spotting, examples, version, undo_to, choice)


def _untaught(kb: KnowledgeBase, mention: int, placed: Sequence[Placed], chosen: ChosenVersion | None) -> Override:
    if chosen:
        return Override(chosen.aliases, chosen.entities, chosen.model, Correction(), NO_ROWS)
    aliases = _alias_row(kb, mention, placed[0])
    return Override(aliases, kb.wiki_entities(NO_ROWS), stored_model(kb, mention), Correction(), NO_ROWS)


def learn(
    kb: KnowledgeBase, mention: int, placed: Sequence[Placed], chosen: ChosenVersion | None = None
) -> tuple[Override, ModelVersion]:
    """Returns the override that some examples give, and its version."""
    untaught, examples = _untaught(kb, mention, placed, chosen), _as_training_data(placed)
    if len(examples.senses) > correction_model.MAX_TAUGHT_SENSES:
        raise MentionaryError(
            f"The examples give {placed[0].mention_text!r} over {correction_model.MAX_TAUGHT_SENSES:,} senses. "
            "Leave some out."
        )
    wiki = _wiki_uses(kb, mention, _alias_row(kb, mention, placed[0]))
    titles = {each.entity: each.example.title for each in placed if each.example.title}
    unknown = {key: title for key, title in sorted(titles.items()) if not kb.is_of_wiki(key)}
    added = new_entities(kb.analyzer, np.array(list(unknown), np.int64), list(unknown.values()), kb.words.given_names)
    descriptions = _descriptions(kb, kb.wiki_entities(senses := np.append(examples.senses, wiki.senses)), senses)
    descriptions |= _descriptions(kb, added, added.keys)
    if kb.catalogue:
        descriptions = _with_listed(kb.catalogue, senses, descriptions)
    correction = correction_model.teach(examples, wiki, descriptions, kb.words, word_vectors_of(kb.base))
    entities = joined_by_key(untaught.entities, added) if chosen else added
    override = untaught._replace(entities=entities, correction=correction, taught=examples.senses[examples.labels])
    override = override._replace(own={"sentence": np.array([each.use[1] for each in placed], np.uint32)})
    if unknown and (model := type_model_of(kb.base)):
        types = [_type_of(kb, model, [each for each in placed if each.entity == key]) for key in unknown]
        override = override._replace(made={"key": added.keys, **string_column("type", types)})
    if kb.catalogue and (kb.catalogue.entities.rows_of(examples.senses) >= 0).any():
        override = override._replace(name=_as_a_name(kb.catalogue, placed[0].example))
    if kb.build.inputs and unknown:
        vectors = entity_vectors(kb.base[WORD_VECTORS], entities)
        vectors[entities.rows_of(added.keys)] = _new_vectors(kb, added, placed)
        override = override._replace(vectors=vectors)

    truth = np.append(override.taught, wiki.senses[wiki.labels])
    answers = np.concatenate([_answers(kb, override, uses) for uses in (examples, wiki) if len(uses.labels)])
    commonest = np.unique(truth, return_counts=True)[1].max()
    metrics = float(np.mean(answers == truth)), float(commonest / len(truth))
    count = len({*override.aliases.senses.tolist(), *titles})
    return override, ModelVersion(mention, "", placed[0].mention_text, count, len(wiki.labels), len(placed), *metrics)


def _type_of(kb: KnowledgeBase, model: TypeModel, placed: Sequence[Placed]) -> str:
    """A new entity is typed as an unknown name is, by its words and by those around each of its examples."""
    read, logits, is_name = PlainReader(kb).read, np.zeros(len(NAMED_TYPES)), False
    for example in (each.example for each in placed):
        plain = read(example.text)
        analysis = kb.analyzer.analyze(plain.text)
        starts, ends = analysis.covering(*plain.from_given(np.array([example.start]), np.array([example.end])))
        last_word = analysis.spellings[analysis.tokens.codes[ends[0] - 1]]
        logits += type_logits(model, as_in_any_text(use_features(kb.base, analysis.tokens, starts, ends, [last_word])))[
            0
        ]
        is_name |= not are_ordinary(kb.base, analysis.tokens, starts, ends)[0] or _is_written_as_a_name(example)
    return NAMED_TYPES[logits.argmax()] if is_name else "concept"


def _is_written_as_a_name(example: Example) -> bool:
    """Any word has a capital at the start of a sentence. There, a user who makes an entity of it means a name."""
    return example.phrase.rpartition(" ")[2][:1].isupper()


def _as_a_name(catalogue: Catalogue, example: Example) -> Table:
    phrase = example.phrase
    return string_column("text", [phrase]) | (
        {"vector": catalogue.encoder.encode([phrase])} if catalogue.encoder else {}
    )


def _with_listed(catalogue: Catalogue, keys: Array, descriptions: dict[int, Array]) -> dict[int, Array]:
    """Adds the words with which the catalogue describes some entities."""
    rows = {key: row for key in keys.tolist() if (row := catalogue.entities.row_of(key)) >= 0}
    return descriptions | {
        key: np.array([*descriptions.get(key, ()), *catalogue.entities.profile(row)], np.uint32)
        for key, row in rows.items()
    }


def _new_vectors(kb: KnowledgeBase, added: EntityTable, placed: Sequence[Placed]) -> Array:
    """The words of its examples stand in for a new entity's profile."""
    by_entity = [np.concatenate([each.context.terms for each in placed if each.entity == key]) for key in added.keys]
    offsets, terms = offsets_of([len(each) for each in by_entity]), np.concatenate(by_entity)
    described = added._replace(profile_offsets=offsets, profile_terms=terms, profile_weights=kb.words.idf_of(terms))
    return entity_vectors(kb.base[WORD_VECTORS], described)


def _spotting(by_wiki: Spotting | None, placed: Sequence[Placed], in_force: Sequence[Placed]) -> Spotting:
    """Returns the mention's row of the lexicon, such that it is spotted where it is written as in the examples."""
    if by_wiki:
        return also_spotted_as(by_wiki, {int(each.phrase.shapes[0]) for each in in_force if each.entity != NIL_KEY})
    # A new phrase is spotted even as NIL, so that its parts are not linked in its place.
    shapes = {int(each.phrase.shapes[0]) for each in placed if not each.example.is_unmarked}
    is_proper = shapes.isdisjoint((LOWER, OPENING_THEN_LOWER))
    return also_spotted_as(Spotting(*placed[0].head_and_length, is_proper, [0] * SHAPES), shapes)


def _alias_row(kb: KnowledgeBase, mention: int, placed: Placed) -> AliasTable:
    aliases = kb.wiki_aliases(np.array([mention]))
    return aliases if len(aliases.keys) else aliases.blank_row(mention, *placed.head_and_length)


def _as_training_data(placed: Sequence[Placed]) -> TrainingData:
    senses, labels, counts = np.unique([each.entity for each in placed], return_inverse=True, return_counts=True)
    phrases = p.Phrases(*map(np.concatenate, zip(*(each.phrase for each in placed), strict=True)))
    contexts = join([each.context for each in placed])
    return TrainingData(contexts, phrases.forms, phrases.caseless, np.arange(len(placed)), labels, senses, counts)


def _wiki_uses(kb: KnowledgeBase, mention: int, aliases: AliasTable) -> TrainingData:
    """Returns a sample of the main senses' uses. Senses that are only named so come last, with none.

    An adopted export has the senses' counts, and no uses.
    """
    build, none = kb.build, np.zeros(0, np.int64)
    corpus, has_uses = ChangedCorpus.of(build), len(aliases.senses) and not build.adopted
    annotations = ANNOTATIONS.read(build, corpus, np.array([mention])) if has_uses else {"mention": none}
    uses = TrainingData(join([]), none.astype(np.uint32), none.astype(np.uint32), none, none, none, none)
    if len(annotations["mention"]):
        chosen = choose_annotations(annotations, correction_model.CAPS, 1)
        _, uses = next(
            each_mention(
                corpus,
                take(chosen, np.flatnonzero(chosen["label"] < correction_model.MAX_WIKI_SENSES)),
            )
        )
    elif build.adopted:
        used = np.flatnonzero(aliases.article_counts)[: correction_model.MAX_WIKI_SENSES]
        uses = uses._replace(senses=aliases.senses[used], article_counts=aliases.article_counts[used].astype(np.int64))
    named = aliases.senses[aliases.article_counts == 0]
    if kb.catalogue and len(rows := kb.catalogue.rows_named(np.array([mention]))) + len(aliases.senses) > 1:
        listed = kb.catalogue.entities.keys[rows[np.argsort(-kb.catalogue.popularity[rows], kind="stable")]]
        named = np.append(listed[~np.isin(listed, aliases.senses)], named)
    named = named[: correction_model.MAX_WIKI_SENSES - len(uses.senses)]
    return uses._replace(
        senses=np.append(uses.senses, named), article_counts=np.append(uses.article_counts, np.zeros_like(named))
    )


def _descriptions(kb: KnowledgeBase, entities: EntityTable, keys: Array) -> dict[int, Array]:
    rows, pages = (
        entities.rows_of(keys),
        page_terms(kb.build, ChangedCorpus.of(kb.build), keys, correction_model.PAGE_WORDS),
    )
    return {
        key: np.append(entities.title_words(row), entities.profile_words(row) if kb.build.adopted else page)
        for key, row, page in zip(keys.tolist(), rows.tolist(), pages, strict=True)
        if row >= 0
    }


def _answers(kb: KnowledgeBase, override: Override, uses: TrainingData) -> Array:
    """Returns each use's entity by the correction model, or where that defers, by the mention's own."""
    context_features, every = (
        read_context_features(uses.contexts, uses.forms, uses.caseless, kb.words.idf),
        np.arange(len(uses.labels)),
    )
    model, senses = split_off(override.model)[0], override.aliases.senses
    if len(model):
        scores = MODEL_KINDS[model.item(0)].logits(model, uses.contexts, context_features, every)
        by_model = senses_of(model)[scores.argmax(axis=1)]
    else:
        by_model = pick(senses, np.full(len(every), 0 if len(senses) else -1))
    probabilities = correction_model.apply(
        override.correction, uses.contexts, uses.forms, uses.caseless, kb.words, word_vectors_of(kb.base)
    )
    taught = senses_of(override.correction.model)[probabilities.argmax(axis=1)]
    return np.where(taught == correction_model.DEFERS, by_model, taught)
