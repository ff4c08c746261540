"""A sentence encoder turns names into vectors, so that a paraphrase is found. It runs on ONNX Runtime."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from mentionary.arrays import Array
from mentionary.errors import MentionaryError
from mentionary.extras import need

# In the order of preference. The first is a quarter of the size, and faster on a CPU.
_MODEL_FILES = "onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx"
_TOKENIZER_FILE = "tokenizer.json"
_MAX_TOKENS, _BATCH = 48, 64
_BYTE_SCALE = 400  # of a unit vector, whose parts are all small
_VECTORS_AT_ONCE = 1 << 13


class Encoder:
    """An encoder is a model and its tokeniser, as the bytes of their files."""

    def __init__(self, name: str, model: Array, tokenizer: Array) -> None:
        self.name, self.model, self.tokenizer = name, model, tokenizer

    @classmethod
    def fetch(cls, name: str) -> Self:
        """Returns the encoder in a folder, or else the one that the Hugging Face Hub has under a name."""
        need("encoder")
        try:
            model, tokenizer = _files_in(Path(name)) if Path(name).is_dir() else _downloaded(name)
            encoder = cls(name, np.fromfile(model, np.uint8), np.fromfile(tokenizer, np.uint8))
            encoder.encode(["a trial"])
        except Exception as error:  # the hub's client, the runtime and the tokeniser each have their own kinds
            raise MentionaryError(
                f"The encoder {name!r} cannot be had: {' '.join(str(error).split()):.200}. Give a folder, or a model "
                f"of the Hugging Face Hub, with {_TOKENIZER_FILE} and {_MODEL_FILES[1]}."
            ) from error
        return encoder

    def encode(self, texts: Sequence[str], progress: Callable[[int], None] = lambda _: None) -> Array:
        """Returns the direction of each of at least one text, as bytes."""
        order, parts = np.argsort(list(map(len, texts)), kind="stable"), []
        for first in range(0, len(order), _BATCH):
            parts.append(self._encode_batch([texts[number] for number in order[first : first + _BATCH]]))
            progress(first + len(parts[-1]))
        return np.concatenate(parts)[np.argsort(order)]

    def _encode_batch(self, texts: list[str]) -> Array:
        session, tokenizer = self._running
        encodings = tokenizer.encode_batch([text.encode(errors="replace").decode() for text in texts])
        ids, mask = (np.array([getattr(each, name) for each in encodings]) for name in ("ids", "attention_mask"))
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        states = session.run(None, {each.name: given[each.name] for each in session.get_inputs()})[0]
        sums = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
        return np.rint(_BYTE_SCALE * sums / np.linalg.norm(sums, axis=1, keepdims=True)).clip(-127, 127).astype(np.int8)

    @cached_property
    def _running(self) -> tuple[Any, Any]:
        need("encoder")
        from onnxruntime import InferenceSession, SessionOptions
        from tokenizers import Padding, Tokenizer, Truncation

        tokenizer = Tokenizer.from_str(self.tokenizer.tobytes().decode())
        tokenizer.truncation, tokenizer.padding = Truncation(_MAX_TOKENS), Padding()
        options = SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other work needs the cores too
        return InferenceSession(self.model.tobytes(), options, ["CPUExecutionProvider"]), tokenizer.compile()


def vector_cosines(firsts: Array, seconds: Array) -> Array:
    """Returns the cosine of each pair of encoded texts."""
    return np.einsum("pd,pd->p", firsts, seconds, dtype=np.float32) / _BYTE_SCALE**2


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


def _files_in(folder: Path) -> tuple[Path, Path]:
    models = [folder / name for name in _MODEL_FILES if (folder / name).exists()]
    return (models or [folder / _MODEL_FILES[1]])[0], folder / _TOKENIZER_FILE


def _downloaded(name: str) -> tuple[Path, Path]:
    from huggingface_hub import file_exists, hf_hub_download

    tokenizer = hf_hub_download(name, _TOKENIZER_FILE)
    model = next((file for file in _MODEL_FILES if file_exists(name, file)), _MODEL_FILES[0])
    return Path(hf_hub_download(name, model)), Path(tokenizer)
