from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.models.bio import decode_spans
from ontobeam.models.errors import ModelError
from ontobeam.models.profile import Checkpoint
from ontobeam.models.tagger import Tagger, _decode
from ontobeam.models.words import split_words

SENTENCE = "Mice with asthma lacked TP53 and were given aspirin."


@pytest.fixture(scope="module")
def tagger(compact, cache):
    return Tagger(compact.taggers[0], cache)


def found(tagger, text):
    return [(text[span.start : span.end], span.entity_type) for span in tagger.tag([(text, 0)])[0]]


def test_all_four_types(tagger):
    assert found(tagger, SENTENCE) == [
        ("Mice", "species"),
        ("asthma", "disease"),
        ("TP53", "gene"),
        ("aspirin", "chemical"),
    ]


def test_a_doubtful_span_stays_only_beside_a_sure_one_of_its_name(compact, cache, tagger):
    text = "Patients had asthma. Asthma? We saw gout."
    scores = [span.score for span in tagger.tag([(text, 0)])[0]]
    strict = Tagger(replace(compact.taggers[0], min_confidence=max(scores)), cache)
    surest = found(tagger, text)[scores.index(max(scores))][0].lower()
    kept = [each for each in found(tagger, text) if each[0].lower() == surest]
    assert found(strict, text) == kept != found(tagger, text)


def test_a_sentence_longer_than_the_window_is_tagged_whole(tagger):
    text = "we saw patients with asthma in the clinic on that day and " * 120
    assert found(tagger, text) == [("asthma", "disease")] * 120


def test_a_text_does_not_depend_on_its_batch(tagger):
    alone = tagger.tag([(SENTENCE, 0)])[0]
    among = tagger.tag([("", 0), ("Gout. " * 50, 0), (SENTENCE, 0), (SENTENCE[:-1] + " too.", 0)])[
        2
    ]
    assert among == alone


@settings(max_examples=40)
@given(st.text(max_size=30))
def test_offsets_are_exact_after_any_text(tagger, noise):
    assert ("asthma", "disease") in found(tagger, f"{noise}\n\nWe treated patients with asthma.")


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        (["B-DISEASE", "I-DISEASE", "0"], "BIO"),
        (["No Disease", "Disease", "Disease Continuation"], "OBI"),
        (["O", "I", "B"], "OIB"),
    ],
)
def test_the_published_taggers_quirks(compact_tagger_folder, tmp_path, cache, labels, order):
    """Our disease head under their labels, as half-precision .bin with no stated length limit."""
    model = transformers.AutoModelForTokenClassification.from_pretrained(compact_tagger_folder)
    rows = [model.config.label2id[f"{tag}-disease"] for tag in order]
    weights = {
        name: (weight[rows] if name.startswith("classifier") else weight).half()
        for name, weight in model.state_dict().items()
    }
    torch.save(weights, tmp_path / "pytorch_model.bin")
    model.config.id2label = dict(enumerate(labels))
    model.config.label2id = {label: place for place, label in enumerate(labels)}
    model.config.dtype = torch.float16
    model.config.save_pretrained(tmp_path)
    pieces = transformers.AutoTokenizer.from_pretrained(compact_tagger_folder).get_vocab()
    (tmp_path / "vocab.txt").write_text("\n".join(sorted(pieces, key=pieces.get)), encoding="utf-8")

    tagger = Tagger(Checkpoint(str(tmp_path), types=(("disease", "disease"),)), cache)
    assert found(tagger, "Children with hemolytic anemia were seen.") == [
        ("hemolytic anemia", "disease")
    ]
    assert (
        found(tagger, "then we waited and " * 200 + "saw patients with asthma")[-1][0] == "asthma"
    )


def test_a_published_cased_bert_base_tagger(cache):
    checkpoint = Checkpoint("dslim/bert-base-NER", types=(("person", "PER"), ("place", "LOC")))
    tagger = Tagger(checkpoint, cache)
    expected = [("Marie Curie", "person"), ("Zürich", "place")]
    assert found(tagger, "Marie Curie once went to Zürich.") == expected


def test_a_checkpoint_without_a_head_is_refused(save_cased_bert, cache):
    folder, _ = save_cased_bert()
    with pytest.raises(ModelError, match=f"{folder}: it has no trained weights for classifier"):
        Tagger(Checkpoint(folder, types=(("gene", "gene"),)), cache)


def test_a_type_that_the_model_lacks_is_refused(compact, cache):
    with pytest.raises(ModelError, match="no BIO labels for 'anatomy'"):
        Tagger(replace(compact.taggers[0], types=(("anatomy", "anatomy"),)), cache)


@given(st.lists(st.integers(1, 6), min_size=1, max_size=5), st.integers(0, 10_000))
def test_the_shortcut_gives_the_spans_that_decoding_every_word_does(sizes, seed):
    sentences = [split_words("w " * size) for size in sizes]
    rows = np.log(np.random.default_rng(seed).dirichlet([1, 0.5, 0.3], sum(sizes)))
    bounds = np.cumsum([0, *sizes])
    assert list(_decode(sentences, bounds, rows, "gene")) == [
        (place, span)
        for place, words in enumerate(sentences)
        for span in decode_spans(words, rows[bounds[place] : bounds[place + 1]].tolist(), "gene")
    ]


def test_gaps_and_thresholds_by_label(save_cased_bert, cache):
    """With layers that add nothing, the model tags each word by its embedding: "was" is a gap."""
    labels = [f"{tag}-{kind}" for kind in ("event", "event-gap") for tag in "OBI"]
    folder, model = save_cased_bert(
        transformers.BertForTokenClassification, id2label=dict(enumerate(labels))
    )
    weights = {name: weight * ("LayerNorm" in name) for name, weight in model.state_dict().items()}
    weights["classifier.weight"] = torch.eye(6, 16)
    # The, the, WAS, was, gene: the columns are the labels.
    for word, tags in enumerate([(1, 3), (0, 4), (1, 4), (2, 4), (2, 3)], 5):
        weights["bert.embeddings.word_embeddings.weight"][word, tags] = 1
    torch.save(weights, f"{folder}/pytorch_model.bin")
    checkpoint = Checkpoint(folder, types=(("process", "event"),), min_confidence=0.5)
    texts = [("the The was was gene was gene the WAS gene was", 0), ("The gene", 0)]
    gapped, whole = Tagger(checkpoint, cache).tag_with_gaps(texts)
    assert [span[:2] for span in gapped.spans] == [(4, 29), (34, 46)]
    assert gapped.gaps == {"process": [(8, 15), (21, 24)]}
    assert (len(whole.spans), whole.gaps) == (1, {})

    model.config.min_confidence = {"event": 0.99}
    model.config.save_pretrained(folder)
    assert Tagger(checkpoint, cache).tag_with_gaps(texts)[0] == gapped
    unset = replace(checkpoint, min_confidence=None)
    assert Tagger(unset, cache).tag_with_gaps(texts) == [([], {}), ([], {})]
