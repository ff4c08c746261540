"""The sentence encoder, with a real model from the hub."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from mentionary import Linker
from mentionary.learning.encoder import Encoder
from support.catalogues import alone, id_in, load
from support.needs import missing

MODEL = "Xenova/all-MiniLM-L6-v2"
ROWS = [{"id": str(number), "name": name} for number, name in enumerate(["Kidney failure", "Heart attack", "Deafness"])]


@pytest.fixture(scope="module")
def downloaded():
    try:
        return [Path(hf_hub_download(MODEL, name)) for name in ("tokenizer.json", "onnx/model_quantized.onnx")]
    except OSError as error:
        missing(f"needs {MODEL} from the Hugging Face Hub: {error}")


def best_id(linker, phrase):
    return linker.link(phrase, [(0, len(phrase))], threshold=0).links[0].catalogue_id


def test_it_finds_a_paraphrase_and_encodes_only_new_names_again(downloaded, tmp_path):
    home = alone(tmp_path, ROWS, "--encoder", MODEL)
    assert best_id(home.linker(), "hearing loss") == "2"
    assert MODEL in home.ok("releases")
    with mock.patch.object(Encoder, "encode", autospec=True, side_effect=Encoder.encode) as encode:
        load(home, [*ROWS, {"id": "3", "name": "Blindness"}])
    assert [call.args[1] for call in encode.call_args_list] == [["Blindness"]]
    assert best_id(home.linker(), "cannot see") == "3"
    load(home, ROWS, "--encoder", "none")
    assert id_in(home, "hearing loss") is None


def test_an_export_carries_the_encoder_of_a_folder_that_has_gone(downloaded, tmp_path):
    (folder := tmp_path / "model").mkdir()
    for file in downloaded:
        shutil.copy(file, folder)
    alone(tmp_path, ROWS, "--encoder", folder).ok("export", tmp_path / "shipped")
    shutil.rmtree(folder)
    assert best_id(Linker.open(tmp_path / "shipped"), "renal insufficiency") == "0"


def test_an_encoder_that_cannot_be_had_leaves_the_release_alone(tmp_path):
    home = alone(tmp_path, ROWS)
    for encoder in tmp_path, tmp_path / "no" / "such":
        assert "cannot be had" in home.error("catalogue", "load", tmp_path / "catalogue.csv", "--encoder", encoder)
    assert home.current()["id"] == 1


def test_a_texts_vector_does_not_depend_on_its_batch(downloaded):
    encoder, texts = Encoder.fetch(MODEL), ["gout", "a very long name of a rare disease of the left kidney", "flu"]
    assert np.array_equal(encoder.encode(texts), np.vstack([encoder.encode([text]) for text in texts]))


def test_it_pools_as_the_model_says(downloaded, tmp_path):
    for file in downloaded:
        shutil.copy(file, tmp_path)
    (tmp_path / "1_Pooling").mkdir()
    flags = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    (tmp_path / "1_Pooling" / "config.json").write_text(json.dumps(flags))
    encoder = Encoder.from_columns(Encoder.fetch(str(tmp_path)).columns())
    session, tokenizer = encoder._running
    ids = np.array([tokenizer.encode("hearing loss").ids])
    first = session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})[0][0, 0]
    own, mean = (each.encode(["hearing loss"])[0] for each in (encoder, Encoder.fetch(MODEL)))
    assert np.corrcoef(own, first)[0, 1] > 0.99 > np.corrcoef(mean, first)[0, 1]


def test_a_cached_model_needs_no_network(downloaded):
    code = f"from mentionary.learning.encoder import Encoder; print(Encoder.fetch({MODEL!r}).pooling)"
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"HF_HUB_OFFLINE": "1"}) == b"mean\n"
