import json
import os
import pickle
import platform
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import floats
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from ontobeam.models.encoder import Encoder, encoder_fingerprint
from ontobeam.models.errors import ModelError
from ontobeam.models.int8 import export_model
from ontobeam.models.loading import loading
from ontobeam.models.networks import load_network, prepare_network
from ontobeam.models.profile import Checkpoint
from ontobeam.models.quantizing import choose_products, quantize_weights
from ontobeam.models.reranker import Reranker
from ontobeam.models.runtime import openvino
from ontobeam.models.tagger import Tagger

NAMES = ["gout", "mumps", "acute renal failure", "il 2", "type 2 diabetes", "x" * 300, ""]
ROWS = {"input_ids": [[2, 5, 9, 3], [2, 6, 7, 8, 9, 9, 3], [2, 8, 7, 3]]}
HEADS = {
    "tagger": transformers.AutoModelForTokenClassification,
    "reranker": transformers.AutoModelForSequenceClassification,
    "encoder": transformers.AutoModel,
}


def save(folder, family, role):
    """A small model of the family, with biases and scales that can't be left out unnoticed."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b", "c", "d", "e"]
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes["hidden_dim" if family == "distilbert" else "intermediate_size"] = 48
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, vocab_size=len(words), **sizes)
    model = HEADS[role].from_config(config)
    for weight in model.parameters():
        weight.data += 0.15 * torch.randn_like(weight)
    model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(words))
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "BertTokenizer"}))
    return Checkpoint(str(folder))


def assert_backends_agree(checkpoint, role, cache):
    quick, exact = (
        np.concatenate(load_network(replace(checkpoint, backend=b), role, cache, "cpu").run(ROWS))
        for b in ("int8", "torch")
    )
    assert 0 < np.abs(quick - exact).max() < 0.04 * np.abs(exact).max()


@pytest.mark.parametrize("role", HEADS)
@pytest.mark.parametrize("family", ["bert", "roberta", "electra", "distilbert"])
def test_int8_agrees_with_pytorch(tmp_path, cache, family, role, monkeypatch):
    checkpoint = save(tmp_path, family, role)
    for convolved in (False, True):
        monkeypatch.setattr("ontobeam.models.int8.prefers_convolutions", lambda c=convolved: c)
        assert_backends_agree(checkpoint, role, cache)


@pytest.mark.parametrize("convolved", [False, True])
def test_an_export_gives_either_kind_of_product(tmp_path, cache, convolved):
    folder = export_model(save(tmp_path, "bert", "tagger"), "tagger", cache)
    graph = choose_products(openvino.Core().read_model(folder / "model.xml"), convolved)
    assert ("Convolution" in {node.get_type_name() for node in graph.get_ops()}) == convolved


@pytest.mark.parametrize("pooling", ["cls", "max"])
def test_an_encoders_own_modules_are_exported(tmp_path, cache, pooling):
    base = modules.Transformer(save(tmp_path / "base", "bert", "encoder").model)
    parts = [base, modules.Pooling(32, pooling), modules.Dense(32, 8), modules.Normalize()]
    SentenceTransformer(modules=parts).save(str(tmp_path / "all"), create_model_card=False)
    assert_backends_agree(Checkpoint(str(tmp_path / "all")), "encoder", cache)
    assert Encoder(Checkpoint(str(tmp_path / "all")), cache).dimension == 8


def test_another_architecture_runs_in_pytorch_unless_int8_is_demanded(tmp_path, cache, caplog):
    checkpoint = save(tmp_path, "mpnet", "encoder")
    assert prepare_network(checkpoint, "encoder", cache, "cpu") == "torch"
    assert "lacks the architecture mpnet" in caplog.text
    assert Encoder(checkpoint, cache).encode(["a b"]).shape == (1, 32)
    with pytest.raises(ModelError, match="lacks the architecture mpnet"):
        Encoder(replace(checkpoint, backend="int8"), cache).encode(["a b"])


def test_a_result_is_the_same_to_the_bit_alone_and_in_any_batch(compact, cache):
    encoder, reranker = Encoder(compact.encoder, cache), Reranker(compact.reranker, cache)
    alone = np.concatenate([encoder.encode([name]) for name in NAMES])
    np.testing.assert_array_equal(encoder.encode(NAMES * 70), np.tile(alone, (70, 1)))
    pairs = [(query, name) for query in NAMES[:5] for name in NAMES]
    assert reranker.relevance(pairs) == [reranker.relevance([pair])[0] for pair in pairs]


@given(arrays(np.float32, (3, 6), elements=floats(-8, 8, width=32)))
def test_no_two_neighbouring_products_can_pass_16_bits(weights):
    steps, scales = quantize_weights(weights)
    assert np.abs(steps.astype(int).reshape(3, 3, 2).sum(2)).max() * 255 < 2**15
    assert (np.abs(steps * scales - weights) <= 0.501 * scales).all()


LATER_RUN = """
import pickle, sys
from ontobeam.models.encoder import Encoder
from ontobeam.models.loading import choose_device
from ontobeam.models.quantizing import prefers_convolutions
from ontobeam.models.reranker import Reranker
from ontobeam.models.tagger import Tagger

profile, cache, names = pickle.load(sys.stdin.buffer)
device = choose_device("cpu")
Tagger(profile.taggers[0], cache, device).tag([("Mice had asthma.", 0)])
Reranker(profile.reranker, cache, device).relevance([("gout", "podagra")])
vectors = Encoder(profile.encoder, cache, device).encode(names)
pickle.dump((vectors, set(sys.modules), prefers_convolutions()), sys.stdout.buffer)
"""


def test_a_later_run_is_light_and_agrees_on_a_processor_without_vnni(compact, cache):
    Tagger(compact.taggers[0], cache)
    Reranker(compact.reranker, cache)
    expected = Encoder(compact.encoder, cache).encode(NAMES)
    run = subprocess.run(
        [sys.executable, "-c", LATER_RUN],
        input=pickle.dumps((compact, cache, NAMES)),
        env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"},
        stdout=subprocess.PIPE,
        check=True,
    )
    vectors, imported, convolved = pickle.loads(run.stdout)
    assert convolved or platform.machine() != "x86_64"
    unwanted = {"torch", "transformers", "huggingface_hub", "openvino_telemetry"}
    assert not imported & unwanted
    assert (vectors * expected).sum(1).min() > 0.997


def test_an_index_serves_either_backend(compact):
    other = replace(compact.encoder, backend="torch")
    assert encoder_fingerprint(other) == encoder_fingerprint(compact.encoder)


def test_training_exports_nothing(tmp_path):
    encoder = Encoder(save(tmp_path / "model", "bert", "encoder"), tmp_path / "cache")
    assert encoder.vectors(["a b"], 64).requires_grad
    assert not (tmp_path / "cache").exists()


def test_an_export_cut_short_is_not_kept(tmp_path, monkeypatch):
    def fill_the_disk(model, path, compress, save_model=openvino.save_model):
        save_model(model, path, compress)
        os.truncate(path.with_suffix(".bin"), 1000)

    checkpoint = save(tmp_path / "model", "bert", "reranker")
    with monkeypatch.context() as patch:
        patch.setattr(openvino, "save_model", fill_the_disk)
        with pytest.raises(ModelError, match="can't load the model"):
            Reranker(checkpoint, tmp_path)
    assert not any(path.is_dir() for path in (tmp_path / "models").iterdir())
    assert len(Reranker(checkpoint, tmp_path).relevance([("a", "b")])) == 1


def test_threads_take_turns_to_load_models():
    inside, most = [], []

    def load(_):
        with loading("a model"):
            inside.append(1)
            time.sleep(0.01)
            most.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(load, range(8)))
    assert most == [1] * 8
