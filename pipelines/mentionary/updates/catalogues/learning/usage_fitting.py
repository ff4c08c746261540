"""The spotter and the link probabilities that a corpus's sightings give. The weights were chosen on the -dev sets.

The spotter is naive Bayes: how much more often a word stands beside a sure link than beside any word in the same case.
A name is judged by its neighbours too, but as the other names' links have them, so that it cannot vouch for itself.
"""

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.kb.catalogue.usage import KeyedValues, Usage
from mentionary.learning.probabilities import sigmoid
from mentionary.text.codes import ALL_CAPITALS, LOWER_CASE
from mentionary.updates.catalogues.learning.sightings import CASES, Sightings

_SURE = 0.45
_SMOOTHING, _FEW_USES, _TELLING = 2.0, 2.0, 0.1
# What a name's logit gains or loses by the mean over its uses, and a use's by its own neighbours.
_SEEN, _FIT, _FIT_IN_LOWER_CASE, _AFTER_A_NAME, _ORDINARY = 0.4, 1.4, 0.5, 0.5, 2.0
_DEFINED, _NEVER_DEFINED, _OWN_NEIGHBOURS = 0.7, 2.5, 0.25
_MOSTLY, _JOINS = 0.4, 0.8


def weak_labels(sightings: Sightings) -> Array:
    """Marks the uses that are sure links. An acronym is only sure where its text defines it."""
    uses = sightings.uses
    return (uses["score"] >= _SURE) & ((uses["case"] != ALL_CAPITALS) | uses["is_defined"])


def fit_usage(sightings: Sightings, renamed: Array) -> Usage:
    """Returns what sightings with at least one weak label teach. They do not hold for mentions that get a new row."""
    uses = sightings.uses
    names, numbers, counts = np.unique(uses["name"], return_inverse=True, return_counts=True)
    labels = weak_labels(sightings).astype(float)
    labels /= np.maximum(1, np.bincount(numbers, labels))[numbers] ** 0.25  # or a few names would be all that counts
    neighbours, fits = _fit_spotter(sightings, numbers, labels)

    def mean(values: Array) -> Array:
        """Returns each name's, which stays near 0 while it has few uses."""
        return np.bincount(numbers, values) / (counts + _FEW_USES)

    fits *= np.where(uses["case"] == LOWER_CASE, _FIT_IN_LOWER_CASE, _FIT)
    shifts = mean(_SEEN + fits - _AFTER_A_NAME * uses["follows_a_name"] - _ORDINARY * _ordinary_shares(sightings))
    defined, as_listed = (np.bincount(numbers, uses["is_defined"] * each) for each in (1, uses["score"]))
    shifts += _DEFINED * (2 * as_listed - defined) / (defined + 1)
    # In a large table, an acronym that no text spells out is more often something else's.
    is_acronym, doubts = uses["case"] == ALL_CAPITALS, np.minimum(1, 2 * sigmoid(-uses["logit"]))
    shifts -= _NEVER_DEFINED * (defined == 0) * mean(is_acronym * doubts)
    shifts[numbers[is_acronym & np.isin(uses["mention"], renamed)]] = 0
    return Usage(KeyedValues(names, shifts.astype(np.float32)), neighbours, _joins(sightings))


def _fit_spotter(sightings: Sightings, names: Array, labels: Array) -> tuple[KeyedValues, Array]:
    """Returns the weight of each neighbour, and how much better each use's fit than those of a usual sure link."""
    cases, beside_uses, (keys, counts) = (
        sightings.uses["case"],
        sightings.uses["neighbours"],
        sightings.neighbours.values(),
    )
    width, labels_by_case = beside_uses.shape[1], np.bincount(cases, labels, CASES)
    rates = width * labels_by_case / np.maximum(1, counts.sum(axis=0))
    rows = find_all(keys, beside_uses.ravel()) + 1  # 0 is for those that no other word has
    weights = labels.repeat(width) * (rows > 0)
    seen, expected = np.bincount(rows, weights, len(keys) + 1), np.append(0, counts @ rates)
    pairs = np.unique(names.repeat(width) * len(seen) + rows, return_inverse=True)[1]
    of_others = seen[rows] - np.bincount(pairs, weights)[pairs]
    expected_of_others = expected[rows] - np.bincount(pairs)[pairs] * rates[cases].repeat(width)
    fits = _log_ratios(of_others, expected_of_others).reshape(-1, width).sum(axis=1)
    usual = np.bincount(cases, labels * fits, CASES) / np.maximum(labels_by_case, 1)
    ratios = _log_ratios(seen, expected)[1:]
    is_telling = abs(ratios) >= _TELLING
    return KeyedValues(keys[is_telling], (_OWN_NEIGHBOURS * ratios[is_telling]).astype(np.float32)), fits - usual[cases]


def _log_ratios(seen: Array, expected: Array) -> Array:
    return np.log((np.maximum(seen, 0) + _SMOOTHING) / (np.maximum(expected, 0) + _SMOOTHING))


def _ordinary_shares(sightings: Sightings) -> Array:
    """Returns, for each use with a capital, the share of its words' uses that are in lower case."""
    uses = sightings.uses
    mentions, is_lower = np.unique(uses["mention"], return_inverse=True)[1], uses["case"] == LOWER_CASE
    lower, telling = (np.bincount(mentions, uses["is_in_mid_sentence"] & each) for each in (is_lower, True))
    return (lower / (telling + 1))[mentions] * ~is_lower


def _joins(sightings: Sightings) -> KeyedValues:
    """A word of the catalogue's names that mostly stands before a link is part of the mention."""
    uses, before_links = sightings.qualifiers["counts"].T
    keys = sightings.qualifiers["key"][before_links >= _MOSTLY * (uses + 2)]
    return KeyedValues(keys, np.full(len(keys), _JOINS, np.float32))
