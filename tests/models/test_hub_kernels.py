"""transformers swaps a model's layers for code from the hub, unless it is told not to."""

import os

import pytest
import transformers
from transformers import modeling_utils

from ontobeam.models.networks import load_torch
from ontobeam.models.profile import Checkpoint


@pytest.fixture
def swapped(monkeypatch):
    """The models that would have had such code on a GPU."""
    models = []
    monkeypatch.setenv("USE_HUB_KERNELS", "YES")
    monkeypatch.setattr(modeling_utils, "kernelize", lambda model, **_: models.append(model))
    return models


def test_left_alone_transformers_asks_for_kernels(save_cased_bert, swapped):
    transformers.AutoModel.from_pretrained(save_cased_bert()[0])
    assert swapped


@pytest.mark.parametrize(
    ("role", "kind"),
    [("tagger", "BertForTokenClassification"), ("encoder", "BertModel")],
)
def test_a_network_asks_for_none(save_cased_bert, cache, swapped, role, kind):
    folder, _ = save_cased_bert(getattr(transformers, kind))
    load_torch(Checkpoint(folder), role, cache, "cpu").model.train()
    assert swapped == []
    assert os.environ["USE_HUB_KERNELS"] == "YES"
