import itertools

import pytest
import torch

from ontobeam.models.encoder import Encoder
from ontobeam.models.reranker import Question, Reranker
from ontobeam.models.training.synonyms import is_held_back
from ontobeam.models.training.verifier import Example, correction_loss
from ontobeam.ontology.index import Index, open_lexicon
from ontobeam.pipeline import Annotator
from ontobeam.pipeline.gold import read_corpus
from ontobeam.pipeline.training import questions
from ontobeam.pipeline.training.synonyms import synonyms_of
from ontobeam.pipeline.training.unseen import without_definitions, without_held_back_names
from ontobeam.transforms.documents import Annotation, Document

ORGANS = {"kidney": "renal", "liver": "hepatic", "lung": "pulmonary", "heart": "cardiac"}
ORGANS |= {"stomach": "gastric", "skin": "cutaneous", "brain": "cerebral", "eye": "ocular"}
ILLS = {"tumor": "neoplasm", "bleeding": "hemorrhage", "scarring": "fibrosis", "swelling": "edema"}
# Each concept's preferred name, and a synonym that shares no word with it.
NAMES = {
    f"T:{number}": (f"{organ} {ill}", f"{ORGANS[organ]} {ILLS[ill]}")
    for number, (organ, ill) in enumerate(itertools.product(ORGANS, ILLS))
}
HELD_BACK = {synonym: own for own, (_, synonym) in NAMES.items() if is_held_back(synonym)}


@pytest.fixture(scope="module")
def vocab(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "ills.csv"
    rows = (f"{own},{name},{synonym}\n" for own, (name, synonym) in NAMES.items())
    path.write_text("".join(["id,name,synonyms\n", *rows]))
    return f"disease={path}"


@pytest.fixture(scope="module")
def annotator(vocab):
    return Annotator(vocab, relations=False)


@pytest.fixture
def corpus(write_pubtator):
    """Its mentions are no names, so their concepts are in doubt."""
    mentions = {f"{synonym} syndromes": own for own, (_, synonym) in NAMES.items()}
    rows = ((f"She was treated for {x}.", (x, "Disease", own)) for x, own in mentions.items())
    return read_corpus(str(write_pubtator(*rows)))


def test_neither_the_encoder_nor_the_index_has_a_held_back_name(annotator, cache):
    plan = annotator.plan
    encoder = Encoder(plan.options.profile.encoder, cache)
    indexes = {"disease": Index(plan.indexes["disease"], encoder.fingerprint)}
    (learnt,) = synonyms_of(indexes, encoder, [], hold_back=True)
    thinned = open_lexicon(without_held_back_names(plan)["disease"]).names.to_pylist()
    assert len(HELD_BACK) > 2
    assert HELD_BACK.keys().isdisjoint(itertools.chain(thinned, *learnt.names.values()))
    assert {*itertools.chain(*NAMES.values())} - {*thinned} == {*HELD_BACK}


def test_the_questions_are_those_that_a_run_asks(annotator, vocab, corpus, monkeypatch):
    monkeypatch.setattr(questions, "_MISSING", 0)
    monkeypatch.setattr(questions, "without_held_back_names", lambda plan: plan.indexes)
    examples = questions.collect_questions(annotator.plan, [corpus], [], 0)
    asked, answers = set(), Reranker.answers
    monkeypatch.setattr(Reranker, "answers", lambda m, own: asked.update(own) or answers(m, own))
    list(Annotator(vocab, relations=False).annotate_all(corpus))
    tagged = [each for each in examples if each.mention_odds is not None]
    assert len(tagged) > 3
    assert {each for example in tagged for each in example.questions} <= asked


def test_no_question_gives_its_answer_away(annotator, corpus, monkeypatch):
    monkeypatch.setattr(questions, "_MISSING", 0)
    monkeypatch.setattr("ontobeam.transforms.decide.questions._SURE", 1)
    examples = questions.collect_questions(annotator.plan, [corpus], [], 100)
    unseen = [each for each in examples if each.questions[0].query in HELD_BACK]
    assert unseen
    for example in unseen:
        query = example.questions[0].query
        assert not any(query in each.name + each.more for each in example.questions)
        shown = [each.name for each in example.questions]
        right = NAMES[HELD_BACK[query]][0]
        assert example.right == [shown.index(right) if right in shown else len(shown)]


def test_with_its_concept_taken_out_a_mention_has_no_right_candidate(
    annotator, corpus, monkeypatch
):
    monkeypatch.setattr(questions, "_MISSING", 1)
    monkeypatch.setattr("ontobeam.transforms.decide.questions._HOPELESS", 0)
    examples = questions.collect_questions(annotator.plan, [corpus], [], 0)
    judged = [each for each in examples if each.right is not None]
    assert judged
    for each in judged:
        own = next(pair for pair in NAMES.values() if pair[1] in each.questions[0].query)
        assert each.right == [len(each.questions)]
        assert {question.name for question in each.questions}.isdisjoint(own)


def test_a_cut_text_keeps_its_mentions_but_no_definition():
    text = "Ovarian cancer (OC) is silent. Most women who have OC are found to have it late."
    spans = (Annotation(0, 14, "Disease"), Annotation(51, 53, "Disease"))
    cut = without_definitions(Document("1", text, annotations=spans))
    assert cut.text.startswith("Most women")
    assert [cut.text[each.start : each.end] for each in cut.annotations] == ["OC"]


def test_an_answer_is_asked_to_change_only_what_the_other_evidence_gets_wrong():
    def pull(odds, right):
        logits = torch.zeros(2, 2, requires_grad=True)
        example = Example([Question("", "", "", "", "")] * 2, odds, right, None, True)
        correction_loss(logits, [example]).backward()
        return (-logits.grad[:, 1]).tolist()

    assert pull([9, 0, 0], [0]) == pytest.approx([0, 0], abs=0.01)
    assert pull([9, 0, 0], [1]) == pytest.approx([-1, 1], abs=0.01)
    assert pull([9, 0, 0], [2]) == pytest.approx([-1, 0], abs=0.01)
