"""The model server, with a CPU in the GPU's place."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import psutil
import pytest
import torch
import transformers

from ontobeam.models.errors import ModelError
from ontobeam.models.networks import load_network, load_torch
from ontobeam.models.profile import Checkpoint
from ontobeam.models.sharing import client, server
from ontobeam.models.sharing.client import model_server, sharing_models
from ontobeam.models.sharing.messages import Model, Request, Rows

ROWS = {"input_ids": [[2, 5, 9, 3], [2, 3], [2, 7, 7, 8, 6, 3]]}


@pytest.fixture(scope="module", autouse=True)
def machine():
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", folder)
        patch.setenv("ONTOBEAM_CPU_AS_GPU", "1")
        yield
        with sharing_models():
            model_server().hang_up()


@pytest.fixture
def tagger(save_cased_bert):
    return Checkpoint(save_cased_bert(transformers.BertForTokenClassification)[0])


def share(checkpoint, role, cache):
    with sharing_models():
        return load_network(checkpoint, role, cache, "cuda")


def the_server():
    running = [each for each in psutil.Process().children() if each.status() != "zombie"]
    (found,) = [each for each in running if server.__name__ in each.cmdline()]
    return found


def assert_same(found, expected):
    assert [each.shape for each in found] == [each.shape for each in expected]
    np.testing.assert_allclose(np.concatenate(found), np.concatenate(expected), atol=1e-5)


@pytest.mark.parametrize(
    ("role", "kind"),
    [
        ("tagger", "BertForTokenClassification"),
        ("encoder", "BertModel"),
        ("reranker", "BertForSequenceClassification"),
    ],
)
def test_a_shared_network_answers_as_a_local_one(save_cased_bert, cache, role, kind):
    checkpoint = Checkpoint(save_cased_bert(getattr(transformers, kind))[0])
    shared, local = share(checkpoint, role, cache), load_torch(checkpoint, role, cache, "cpu")
    assert not hasattr(shared, "model")
    assert (shared.width, shared.config.id2label) == (local.width, local.config.id2label)
    texts = ["The gene", "was"], ["WAS", "the gene was"]
    assert_same(shared.run(shared.tokenizer(*texts)), local.run(local.tokenizer(*texts)))
    arrays = {"input_ids": [np.array(row, np.int16) for row in ROWS["input_ids"]]}
    assert_same(shared.run(arrays), local.run(ROWS))
    assert_same(local.run(arrays), local.run(ROWS))
    assert shared.run({"input_ids": []}) == []


def test_each_of_many_callers_gets_its_own_answer(tagger, cache):
    shared, local = share(tagger, "tagger", cache), load_torch(tagger, "tagger", cache, "cpu")
    asked = [{"input_ids": [[2, *[5 + n % 5] * n, 3]] * (1 + n % 3)} for n in range(40)]
    with ThreadPoolExecutor(8) as threads:
        for rows, found in zip(asked, threads.map(shared.run, asked), strict=True):
            assert_same(found, local.run(rows))


def test_a_model_that_cannot_load_is_an_error_and_no_crash(tagger, cache):
    share(tagger, "tagger", cache)
    before = the_server()
    Path(tagger.model, "pytorch_model.bin").write_text("cut short")
    with pytest.raises(ModelError, match="can't load the model"):
        share(tagger, "tagger", cache)
    assert the_server() == before


def test_a_killed_server_is_replaced_and_the_last_client_ends_it(tagger, cache):
    shared = share(tagger, "tagger", cache)
    expected, first = shared.run(ROWS), the_server()
    first.kill()
    assert_same(shared.run(ROWS), expected)
    second = the_server()
    assert second != first
    shared._server.hang_up()
    second.wait(60)
    assert not shared._server._address.exists()


def test_a_server_that_keeps_crashing_is_given_up_with_its_reason(tagger, cache, monkeypatch):
    monkeypatch.setattr(client, "_ATTEMPTS", 2)
    with pytest.raises(ModelError, match="failed 2 times in a row: IndexError"):
        share(tagger, "tagger", cache).run({"input_ids": [[2, 10_000, 3]]})


def test_a_folder_that_others_can_enter_is_not_used(tagger, cache, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        (ours := Path(folder, f"ontobeam-{os.getuid()}")).mkdir()
        ours.chmod(0o755)
        assert hasattr(share(tagger, "tagger", cache), "model")
        assert list(ours.iterdir()) == []


def serve_waiting(network, count):
    """A server's first round, with this many requests waiting. Gives their replies."""

    class Done(Exception):
        pass

    class Jobs(SimpleQueue):
        def get(self):
            if self.empty():
                raise Done
            return super().get()

    one, model = server.Server(None), Model(Checkpoint("loaded"), "tagger", Path(), "")
    one._jobs, one._networks[model], one._accept = Jobs(), network, lambda: None
    request = Request(model, {"input_ids": Rows.join(ROWS["input_ids"], np.int32)})
    replies = SimpleQueue()
    for _ in range(count):
        one._jobs.put(server._Job(request, None, replies))
    with pytest.raises(Done), pytest.MonkeyPatch.context() as patch:
        patch.setattr(server.logging.getLogger("ontobeam"), "handlers", [])
        one.serve()
    return [replies.get_nowait() for _ in range(count)]


@pytest.mark.parametrize("tokens", [1000, 12, 3])
def test_waiting_requests_are_one_batch_as_far_as_memory_allows(tagger, cache, tokens):
    network, batches = load_torch(tagger, "tagger", cache, "cpu"), []
    expected = network.run(ROWS)

    def check(_, args, inputs):
        if inputs["input_ids"].numel() > tokens:
            raise torch.OutOfMemoryError
        batches.append(len(inputs["input_ids"]))

    network.model.register_forward_pre_hook(check, with_kwargs=True)
    replies = serve_waiting(network, 4)
    assert (batches == [12]) == (tokens == 1000)
    assert ("Out of GPU memory" in str(replies[0].warnings)) == (tokens < 1000)
    for reply in replies:
        if tokens == 3:
            assert "too little free memory" in reply.error
        else:
            assert_same(reply.value.split(), expected)
