from dataclasses import replace

import pytest
import torch
import transformers
from sentence_transformers import CrossEncoder

from ontobeam.models.profile import Checkpoint
from ontobeam.models.reranker import Question, Reranker


@pytest.fixture(scope="module")
def reranker(compact, cache):
    return Reranker(compact.reranker, cache)


# A gene's symbol and name, and the words around it as that gene and as something else.
SENSES = [
    ("CAT", "catalase", "The activities of SOD and | fell.", "Every patient had a | scan."),
    ("C5", "complement c5", "Eculizumab binds | in plasma.", "The fracture was at the | vertebra."),
    ("PSA", "kallikrein 3", "Cells that express | and AR grew.", "A | of the costs was done."),
    ("ER", "estrogen receptor 1", "Tumours expressed | and HER2.", "She came to the | at night."),
    ("SD", "serine dehydratase", "Expression of the | gene rose.", "The mean and | were 4 and 2."),
    ("OS", "oncostatin", "Cells secreted IL-6 and | protein.", "The median | was 9 months."),
]


def test_the_words_around_a_mention_count(reranker):
    def odds(symbol, name, text):
        before, after = text.split("|")
        return reranker.answers([Question(before, symbol, after, "gene", name)])[0].mention

    gaps = [odds(*each[:2], gene) - odds(*each[:2], other) for *each, gene, other in SENSES]
    assert sum(gaps) / len(gaps) > 0.05, gaps


def test_int8_scores_are_near_the_exact_ones(reranker, compact, cache):
    pairs = [("acute renal failure in adults", "kidney injury"), ("gout", "asthma")]
    exact = Reranker(replace(compact.reranker, backend="torch"), cache)
    assert reranker.relevance(pairs) == pytest.approx(exact.relevance(pairs), abs=0.05)


def test_a_model_of_bare_names_scores_as_the_stock_cross_encoder(save_cased_bert, cache):
    folder, _ = save_cased_bert(
        transformers.BertForSequenceClassification, initializer_range=1.0, num_labels=1
    )
    pairs = [("the", "gene"), ("gene", "the gene")]
    expected = CrossEncoder(folder, device="cpu").predict(pairs, activation_fn=torch.nn.Sigmoid())
    reranker = Reranker(Checkpoint(folder, backend="torch"), cache)
    assert reranker.relevance(pairs) == pytest.approx(expected, abs=1e-4)


def test_a_two_label_model_gives_its_second_label(save_cased_bert, cache):
    folder, model = save_cased_bert(
        transformers.BertForSequenceClassification, initializer_range=1.0
    )
    logits = model(torch.tensor([[2, 6, 3, 9, 3]]), token_type_ids=torch.tensor([[0, 0, 0, 1, 1]]))
    expected = logits.logits.softmax(1)[0, 1].item()
    reranker = Reranker(Checkpoint(folder, backend="torch"), cache)
    assert reranker.relevance([("the", "gene")]) == pytest.approx([expected], abs=1e-5)
