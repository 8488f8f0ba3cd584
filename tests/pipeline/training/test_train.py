import json
import random
from dataclasses import replace

import pytest
import torch
import transformers

from ontobeam.models.checkpoints import fetch_checkpoint
from ontobeam.models.context import load_contexts
from ontobeam.models.encoder import Encoder
from ontobeam.models.profile import Checkpoint, load_profile
from ontobeam.models.reranker import Question, Reranker
from ontobeam.models.tagger import Tagger
from ontobeam.models.training.pretraining import sentence_pairs
from ontobeam.pipeline import Annotator
from ontobeam.pipeline.training.models import labelled_texts
from ontobeam.pipeline.training.names_in_use import names_in_use
from ontobeam.transforms.documents import Document
from ontobeam.transforms.retrieve import Retriever
from ontobeam.transforms.spans import Span


@pytest.fixture(scope="module")
def base(tmp_path_factory, cache):
    """A one-layer BERT with random weights, so that whatever it knows later, it was taught."""
    folder = tmp_path_factory.mktemp("base")
    source = fetch_checkpoint(load_profile("compact").encoder, cache)
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def train(ontobeam, base, tmp_path, monkeypatch):
    def refuse(*_, **__):
        pytest.fail("on a GPU, this would fetch code from the hub")

    def run(model, *argv):
        flags = ["--base", base, "--output", tmp_path / model, "--learning-rate=0.01"]
        with monkeypatch.context() as patch:
            patch.setattr("transformers.modeling_utils.kernelize", refuse)
            status, _, message = ontobeam("train", model, *flags, *argv)
        assert status == 0, message
        assert not (tmp_path / model / "checkpoint").exists()
        return Checkpoint(str(tmp_path / model))

    return run


def test_a_tagger_for_a_users_own_type(train, write_pubtator, tmp_path):
    organs = ["liver", "left lung", "spleen"]
    corpus = write_pubtator(*((f"We saw the {x} today.", (x, "Organ", "-")) for x in organs * 4))
    train("tagger", corpus, "--types=organ", "--epochs=40")
    (tmp_path / "p.toml").write_text(
        'extends = "compact"\n[[taggers]]\nmodel = "tagger"\ntypes = ["organ"]'
    )
    (tmp_path / "organs.csv").write_text("id,name\nU:1,left lung\nU:2,liver\n")
    annotator = Annotator(f"organ={tmp_path / 'organs.csv'}", profile=tmp_path / "p.toml")
    mentions = annotator.annotate("We saw the left lung today.").mentions
    assert [(m.text, m.entity_type, m.concept_id) for m in mentions] == [
        ("left lung", "organ", "U:1")
    ]


def test_a_tagger_learns_a_teachers_spans_in_unlabelled_text(
    train, write_pubtator, tmp_path, cache
):
    corpus = write_pubtator(*[("We saw gout today.", ("gout", "Disease", "-"))] * 4)
    rows = ({"id": n, "text": "Patients were treated for asthma."} for n in range(200))
    (tmp_path / "plain.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    trained = train("tagger", corpus, "--unlabelled", tmp_path / "plain.jsonl", "--epochs=40")
    tagger = Tagger(replace(trained, types=(("disease", "disease"),)), cache)
    (spans,) = tagger.tag([("Patients were treated for asthma.", 0)])
    assert [span[:2] for span in spans] == [(26, 32)]


def test_a_tagger_learns_from_a_machine_labelled_corpus(train, write_pubtator, cache):
    corpus = write_pubtator(*[("We saw gout today.", ("gout", "Disease", "-"))] * 4)
    text = "Patients were treated for asthma."
    silver = write_pubtator(*[(text, ("asthma", "Disease", "-"))] * 200, name="silver.pubtator")
    trained = train("tagger", corpus, "--silver", silver, "--epochs=40")
    (spans,) = Tagger(replace(trained, types=(("disease", "disease"),)), cache).tag([(text, 0)])
    assert [span[:2] for span in spans] == [(26, 32)]


def test_fewer_layers_in_bfloat16(train, ontobeam, vocab_flags, base, tmp_path, cache):
    deep = fetch_checkpoint(load_profile("compact").encoder, cache)
    flags = [vocab_flags[0], "--pairs=8", "--epochs=1", "--learning-rate=1e-4"]
    trained = train("reranker", *flags, "--base", deep, "--layers=2", "--bfloat16")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(trained.model)
    assert (len(model.bert.encoder.layer), model.dtype) == (2, torch.float32)
    assert 0 < Reranker(trained, cache).relevance([("gout", "podagra")])[0] < 1
    flags += ["--base", base, "--layers=2", "--output", tmp_path / "deeper"]
    status, _, message = ontobeam("train", "reranker", *flags)
    assert (status, "can't keep 2 layers: the base has 1" in message) == (1, True)


def test_a_corpus_teaches_only_the_types_that_it_labels(write_pubtator):
    text = "TP53 in gout"
    genes = write_pubtator(
        (text, ("TP53", "Gene", "1"), ("in", "FamilyName", "")), name="a.pubtator"
    )
    diseases = write_pubtator((text, ("gout", "SpecificDisease", "2")), name="b.pubtator")
    texts = labelled_texts([str(genes), str(diseases)], None)
    assert [(each.types, len(each.spans)) for each in texts] == [(("gene",), 1), (("disease",), 1)]


def test_an_encoder_learns_synonyms_and_mentions(train, vocab_flags, write_pubtator, cache):
    corpus = write_pubtator(("He had podagra.", ("podagra", "Disease", "D21")))
    encoder = Encoder(train("encoder", corpus, vocab_flags[0], "--pairs=50", "--epochs=40"), cache)
    names = encoder.encode(["myocardial infarction", "gout", "kidney disease", "heart failure"])
    queries = encoder.encode(["heart attack", "podagra", "nephropathy"])
    assert (queries @ names.T).argmax(1).tolist() == [0, 1, 2]


def test_an_encoder_learns_a_teachers_vectors(train, vocab_flags, cache, tmp_path):
    names = ["heart attack", "kidney disease", "myocardial infarction"]
    taught = Encoder(load_profile("compact").encoder, cache).encode(names)

    def agreement(name, *flags):
        flags += ("--base=compact", "--layers=1", "--learning-rate=1e-3", "--epochs=20")
        train("encoder", vocab_flags[0], "--pairs=20", *flags, "--output", tmp_path / name)
        return (Encoder(Checkpoint(str(tmp_path / name)), cache).encode(names) * taught).sum(1)

    assert (agreement("student", "--teacher=compact") > agreement("alone") + 0.15).all()


def test_a_reranker_learns_synonyms(train, vocab_flags, cache):
    flags = ["--base=compact", "--layers=1", "--pairs=60", "--epochs=30", "--learning-rate=1e-3"]
    reranker = Reranker(train("reranker", vocab_flags[0], *flags), cache)
    synonyms = [("heart attack", "myocardial infarction"), ("nephropathy", "kidney disease")]
    others = [("heart attack", "gout"), ("nephropathy", "hepatitis b")]
    assert min(reranker.relevance(synonyms)) > max(reranker.relevance(others))


def test_calibrate_writes_a_profile(ontobeam, vocab_flags, write_pubtator, tmp_path):
    gold = [("breast tumours", "D2"), ("asthma", "D8"), ("renal disease", "D6"), ("AS", "D12")]
    corpus = write_pubtator(*((f"Seen with {x}.", (x, "Disease", ids)) for x, ids in gold))
    output = tmp_path / "fitted.toml"
    status, shown, _ = ontobeam("train", "calibrate", corpus, "--output", output, *vocab_flags)
    assert (status, "too few for weights of its own" in shown) == (0, True)
    fitted, compact = load_profile(output), load_profile("compact")
    assert fitted.calibration_of("process") == compact.calibration_of("process")
    assert fitted.encoder == compact.encoder
    assert fitted.calibration not in (None, compact.calibration)


def test_training_names_a_mistake(ontobeam, base, write_corpus, write_pubtator, tmp_path):
    gold = write_pubtator(("A liver", ("liver", "Organ", "-")))
    (tmp_path / "full").mkdir()
    (tmp_path / "full" / "config.json").write_text(json.dumps({}))
    for argv, named in [
        ([write_corpus("No labels.")], "it has no annotations"),
        ([gold], "labels only organ"),
        ([gold, "--types=organ,gene"], "no corpus labels the type gene"),
        ([gold, "--base", tmp_path / "absent"], "absent: no such folder"),
        ([gold, "--output", tmp_path / "full"], "is not empty"),
        ([gold, "--epochs=0"], "at least 1"),
    ]:
        flags = ["--base", base, "--output", tmp_path / "model"]
        status, _, message = ontobeam("train", "tagger", *flags, *argv)
        assert status != 0
        assert named in message


def test_pretraining_learns_masked_words_and_gives_a_base(train, write_corpus, write_pubtator):
    texts = ["Gout hurts the toe. Diet helps it.", "Asthma narrows the lung. Air is short."]
    folder = train("pretrain", write_corpus(*texts * 8), "--epochs=150", "--train-embeddings").model
    fill = transformers.pipeline("fill-mask", folder, device="cpu")
    assert fill("Asthma narrows the [MASK].")[0]["token_str"] == "lung"
    train("tagger", write_pubtator(("A gout", ("gout", "Disease", "-"))), "--base", folder)


def test_half_of_the_sentence_pairs_are_from_two_documents():
    documents = [[f"{name}{n}" for n in range(200)] for name in "ab"]
    pairs = list(sentence_pairs(documents, random.Random(0)))
    assert all((one[0] != other[0]) == label for one, other, label in pairs)
    assert all(int(b[1:]) == int(a[1:]) + 1 for a, b, label in pairs if not label)
    assert 0.4 < sum(label for *_, label in pairs) / len(pairs) < 0.6


def test_a_context_model_brings_its_names_and_reads_definitions(ontobeam, write_pubtator, tmp_path):
    terms = tmp_path / "terms.csv"
    terms.write_text(
        "id,name,definition,parents\nP:0,growth,,\nP:1,parturition,The act of giving birth.,\n"
        "P:2,cell growth,A cell gets larger.,P:0\nP:3,signal transduction,,\nP:4,bone growth,,P:0\n"
    )
    corpus = write_pubtator(
        ("The natal cell growth", ("natal", "process", "P:1"), ("cell growth", "process", "P:2")),
        ("No signal transduction in bone growth", ("bone growth", "process", "P:4")),
    )
    vocab, profile = f"--vocab=process={terms}", tmp_path / "mine.toml"
    assert ontobeam("train", "context", corpus, vocab, "--output", profile)[0] == 0
    context = load_contexts(load_profile(profile).context)["process"]
    assert (context.names["natal"], context.unmarked) == (["P:1"], ["P:3"])

    flags = ["--type=process", vocab, "--profile", profile, "--explain"]
    natal, larger = json.loads(ontobeam("link", "Natal", "cells get larger", "--json", *flags)[1])
    assert (natal["concept_id"], natal["candidates"][0]["known_mention"]) == ("P:1", True)
    assert "context" in {each["feature"] for each in larger["candidates"][0]["evidence"]}
    plan = Annotator(f"process={terms}", types="process", profile=profile).plan
    retrieve = Retriever(plan.options.profile.encoder, plan.indexes, "cpu", None, plan.contexts())
    span = Span(0, 1, "x", "process", query="cells get larger")
    (found,) = retrieve([Document("1", "x", spans=(span,))])[0].spans
    cosines = {hit.concept_id: hit.cosines for hit in found.candidates}
    assert cosines["P:2"].definition > cosines["P:2"].name
    assert (cosines["P:3"].definition, cosines["P:3"].neighbours) == (None, ())
    assert "The act of giving birth." in ontobeam("link", "birth", *flags)[1]


def test_pretraining_with_pieces_of_its_own(train, write_corpus):
    corpus = write_corpus(*["Tecovirimat treats mpox.", "Allopurinol treats gout."] * 8)
    folder = train("pretrain", corpus, "--pieces=400", "--epochs=150").model
    fill = transformers.pipeline("fill-mask", folder, device="cpu")
    assert fill.tokenizer.tokenize("Tecovirimat") == ["tecovirimat"]
    assert fill("tecovirimat treats [MASK].")[0]["token_str"] in ("mpox", "gout")


def test_a_reranker_learns_a_short_forms_sense_from_its_context(
    train, vocab_flags, write_pubtator, cache
):
    senses = [("The spine stiffens in AS.", "D12"), ("Speech is absent in AS.", "D11")]
    corpus = write_pubtator(*((text, ("AS", "Disease", ids)) for text, ids in senses * 4))
    flags = ["--in-context", corpus, vocab_flags[0], "--epochs=150", "--learning-rate=0.003"]
    questions = [
        Question(before, "AS", ".", "disease", name, "; disease")
        for before in ("The spine stiffens in ", "Speech is absent in ")
        for name in ("ankylosing spondylitis", "angelman syndrome")
    ]
    answers = Reranker(train("reranker", *flags), cache).answers(questions)
    odds = [each.concept for each in answers]
    assert min(odds[0] - odds[1], odds[3] - odds[2]) > 1


def test_names_and_short_forms_are_taught(
    ontobeam, vocab_flags, write_pubtator, write_corpus, tmp_path
):
    corpus = write_pubtator(*[("Podagra, and no asthma.", ("Podagra", "Disease", "D21"))] * 3)
    plain = write_corpus(*["Ovarian cancer (OC) is silent."] * 3)
    flags = [
        "--names-only",
        "--short-forms",
        plain,
        vocab_flags[0],
        "--output",
        tmp_path / "p.toml",
    ]
    assert ontobeam("train", "context", corpus, *flags)[0] == 0
    context = load_contexts(load_profile(tmp_path / "p.toml").context)["disease"]
    assert (context.names, context.passed_over) == ({"Podagra": ["T:D21"]}, ["asthma"])
    assert context.short_forms == {"OC": {"ovarian cancer": 0.75}}


def test_names_in_use_are_those_that_texts_have_and_the_corpus_lacks():
    names = {"disease": ["Gout", "Mpox (monkeypox)", "Kuru"], "gene": ["IMPACT", "B2M1"]}
    texts = ["The impact of mpox and gout."] * 4 + ["B2M1"]
    assert names_in_use(names, texts, ["gout"]) == {"disease": ["mpox"] * 2, "gene": ["B2M1"]}
