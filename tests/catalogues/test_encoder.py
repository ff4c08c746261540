"""The sentence encoder, with a real model from the hub."""

import shutil
from pathlib import Path
from unittest import mock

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
