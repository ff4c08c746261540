"""A sentence encoder turns names into vectors, so that a paraphrase is found. It runs on ONNX Runtime."""

import json
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from mentionary.arrays import Array
from mentionary.errors import MentionaryError
from mentionary.extras import need
from mentionary.tables import Table, string_at, string_column

# In the order of preference. The first is a quarter of the size, and faster on a CPU.
_MODEL_FILES = "onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"
_TOKENIZER_FILE = "tokenizer.json"
_POOLING_FILE = "1_Pooling/config.json"
# By the names that a sentence-transformers model gives them. Each takes an array of (tokens, dimensions).
_POOLINGS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "lasttoken": lambda states: states[-1],
}
_MAX_TOKENS, _TEXTS_A_TURN = 48, 256
# Of a unit vector. The parts of a mean are all small, while one token's vector can have a few large ones.
_MEANS_BYTE_SCALE, _BYTE_SCALE = 400, 127
_VECTORS_AT_ONCE = 1 << 13


class Encoder:
    """A model and its tokeniser, as the bytes of their files, and how its tokens' vectors are pooled into one."""

    def __init__(self, name: str, model: Array, tokenizer: Array, pooling: str) -> None:
        self.name, self.model, self.tokenizer, self.pooling = name, model, tokenizer, pooling
        self._scale = _MEANS_BYTE_SCALE if pooling == "mean" else _BYTE_SCALE

    @classmethod
    def from_columns(cls, stored: Table) -> Self:
        """Returns the encoder that `columns` described."""
        return cls(string_at(stored, "name", 0), stored["model"], stored["tokenizer"], string_at(stored, "pooling", 0))

    def columns(self) -> Table:
        """Returns all of it as arrays, to be stored with a catalogue."""
        names = string_column("name", [self.name]) | string_column("pooling", [self.pooling])
        return names | {"model": self.model, "tokenizer": self.tokenizer}

    def encodes_as(self, other: "Encoder") -> bool:
        """Tells whether another encoder gives the same vectors, whatever it is called."""
        files = (self.model, other.model), (self.tokenizer, other.tokenizer)
        return self.pooling == other.pooling and all(np.array_equal(*pair) for pair in files)

    @classmethod
    def fetch(cls, name: str) -> Self:
        """Returns the encoder in a folder, or else the one that the Hugging Face Hub has under a name."""
        need("encoder")
        try:
            find = partial(_in_folder if Path(name).is_dir() else _from_hub, name)
            if not (
                (tokenizer := find(_TOKENIZER_FILE)) and (model := next(filter(None, map(find, _MODEL_FILES)), None))
            ):
                raise FileNotFoundError("its files were not found")
            files = np.fromfile(model, np.uint8), np.fromfile(tokenizer, np.uint8)
            encoder = cls(name, *files, _pooling_in(find(_POOLING_FILE)))
            encoder.encode(["a trial"])
        except Exception as error:  # the hub's client, the runtime and the tokeniser each have their own kinds
            raise MentionaryError(
                f"The encoder {name!r} cannot be had: {' '.join(str(error).split()):.200}. Give a folder, or a model "
                f"of the Hugging Face Hub, with {_TOKENIZER_FILE} and {_MODEL_FILES[1]}."
            ) from error
        return encoder

    def encode(self, texts: Sequence[str], progress: Callable[[int], None] = lambda _: None) -> Array:
        """Returns the direction of each of at least one text, as bytes.

        Each is encoded alone: a quantised model takes its scales from a whole batch, padding included.
        """
        encode, vectors = partial(self._encode_one, *self._running), list[Array]()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for first in range(0, len(texts), _TEXTS_A_TURN):
                vectors += (pool.map if len(texts) > 1 else map)(encode, texts[first : first + _TEXTS_A_TURN])
                progress(len(vectors))
        return np.array(vectors)

    def cosines(self, firsts: Array, seconds: Array) -> Array:
        """Returns the cosine of each pair of encoded texts."""
        return np.einsum("pd,pd->p", firsts, seconds, dtype=np.float32) / self._scale**2

    def _encode_one(self, session: Any, tokenizer: Any, text: str) -> Array:
        ids = np.array([tokenizer.encode(text.encode(errors="replace").decode()).ids])
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (states,) = session.run(None, {each.name: given[each.name] for each in session.get_inputs()})[0]
        pooled = _POOLINGS[self.pooling](np.atleast_2d(states))  # some models pool by themselves
        return np.rint(self._scale * pooled / np.linalg.norm(pooled)).clip(-127, 127).astype(np.int8)

    @cached_property
    def _running(self) -> tuple[Any, Any]:
        need("encoder")
        from onnxruntime import InferenceSession, SessionOptions
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_str(self.tokenizer.tobytes().decode())
        tokenizer.truncation, tokenizer.padding = Truncation(_MAX_TOKENS), None
        options = SessionOptions()
        options.intra_op_num_threads = 1  # texts are encoded side by side instead
        return InferenceSession(self.model.tobytes(), options, ["CPUExecutionProvider"]), tokenizer.compile()


def nearest_vectors(queries: Array, vectors: Array, count: int) -> Array:
    """Returns the rows of the vectors that are nearest to each query, as (queries, up to count)."""
    rows, products = [], []
    for first in range(0, len(vectors), _VECTORS_AT_ONCE):
        part = queries.astype(np.float32) @ vectors[first : first + _VECTORS_AT_ONCE].astype(np.float32).T
        rows.append(first + (best := _highest(part, count)))
        products.append(np.take_along_axis(part, best, axis=1))
    return np.take_along_axis(np.hstack(rows), _highest(np.hstack(products), count), axis=1)


def _highest(values: Array, count: int) -> Array:
    return np.argpartition(-values, min(count, values.shape[1]) - 1, axis=1)[:, :count]


def _in_folder(folder: str, file: str) -> Path | None:
    return path if (path := Path(folder, file)).exists() else None


def _from_hub(name: str, file: str) -> Path | None:
    """With no network, the hub's client answers from its cache."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return Path(hf_hub_download(name, file))
    except EntryNotFoundError:
        return None


def _pooling_in(file: Path | None) -> str:
    """A model says `"pooling_mode": "cls"`, or has flags such as `pooling_mode_cls_token`."""
    settings = json.loads(file.read_bytes()) if file else {"pooling_mode": "mean"}
    flags = [name.removeprefix("pooling_mode_") for name, is_on in settings.items() if is_on is True]
    modes = (
        [settings["pooling_mode"]]
        if "pooling_mode" in settings
        else [each for each in flags if each != "include_prompt"]
    )
    if (pooling := re.sub("_tokens?$", "", " and ".join(map(str, modes)))) not in _POOLINGS:
        raise ValueError(f"it pools by {pooling or 'nothing'}, and only {', '.join(_POOLINGS)} can be used")
    return pooling
