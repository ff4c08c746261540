"""A stack reads as the dict that its layers make up, from the back to the front."""

import random

import numpy as np
import pytest

from mentionary.storage.stacks import Layer, Stack
from mentionary.tables import string_column


def layer_of(rows, removed):
    keys = sorted(rows)
    return Layer(
        {
            "key": np.array(keys, np.int64),
            "pair": np.array([(key % 7, len(rows[key])) for key in keys], np.int16).reshape(-1, 2),
            **string_column("text", [rows[key] for key in keys]),
        },
        np.array(sorted(removed - rows.keys()), np.int64),
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_stack_and_its_merged_layers_read_as_a_dict(seed):
    chance, layers, expected = random.Random(seed), [], {}
    keys = [chance.getrandbits(63) for _ in range(40)]
    for number in range(chance.randrange(2, 6)):
        rows = {key: f"é{number}" * chance.randrange(4) for key in chance.sample(keys, chance.randrange(20))}
        removed = set(chance.sample(keys, chance.randrange(10)))
        expected = {key: text for key, text in expected.items() if key not in removed} | rows
        layers.insert(0, layer_of(rows, removed))
    wanted = np.array(chance.choices(keys, k=chance.randrange(60)), np.int64)
    for stack in Stack(layers), Stack([Stack(layers[:-1]).merged(), layers[-1]]):
        np.testing.assert_equal(
            stack.take(wanted), layer_of({key: expected[key] for key in wanted if key in expected}, set()).table
        )
        assert stack.has(wanted).tolist() == [key in expected for key in wanted]
        assert stack.values("pair", wanted, -1)[:, 1].tolist() == [
            len(expected[key]) if key in expected else -1 for key in wanted
        ]


def test_layers_of_different_types_are_refused():
    layer = layer_of({1: "a"}, set())
    with pytest.raises(TypeError, match="pair"):
        Stack([Layer(layer.table | {"pair": layer.table["pair"].astype(np.int8)}), layer]).take(np.array([1]))
