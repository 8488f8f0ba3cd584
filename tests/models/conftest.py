import pytest
import torch
import transformers

from ontobeam.models.checkpoints import fetch_checkpoint
from ontobeam.models.profile import load_profile


@pytest.fixture(scope="session")
def compact():
    return load_profile("compact")


@pytest.fixture(scope="session")
def compact_tagger_folder(compact, cache):
    return fetch_checkpoint(compact.taggers[0], cache)


@pytest.fixture
def save_cased_bert(tmp_path):
    """Saves a small BERT as the published ones are: cased, with a vocab.txt and no more."""

    def save(kind=transformers.BertModel, **settings):
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "The", "the", "WAS", "was", "gene"]
        config = transformers.BertConfig(
            vocab_size=len(words),
            hidden_size=16,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=16,
            **settings,
        )
        torch.manual_seed(0)
        model = kind(config)
        config.save_pretrained(tmp_path / "bert")
        torch.save(model.state_dict(), tmp_path / "bert" / "pytorch_model.bin")
        (tmp_path / "bert" / "vocab.txt").write_text("\n".join(words))
        return str(tmp_path / "bert"), model.eval()

    return save
