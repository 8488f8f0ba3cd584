from dataclasses import replace

import pytest

from ontobeam.pipeline import Annotator, Mention
from ontobeam.transforms.decide import Decider
from ontobeam.transforms.documents import Document
from ontobeam.transforms.mentions import changed
from ontobeam.transforms.spans import Hit, Span


def hit(name, similarity=1.0, **fields):
    return Hit(f"T:{name}", name, name=name, similarity=similarity, **fields)


def span(*hits, query="renal tumors"):
    return Span(0, len(query), query, "disease", query=query, folded=query, candidates=hits)


@pytest.fixture(scope="module")
def decide(annotator):
    """Without the cross-encoder, which is asked about some spans and not others."""
    profile = annotator.plan.options.profile
    decider = Decider(replace(profile, linking=replace(profile.linking, reranked=0)), 0.5, "cpu")
    return lambda *spans: decider([Document("1", spans[0].text, spans=spans)])[0].mentions


def test_the_best_score_wins_and_the_notes_stay_behind(decide):
    (found,) = decide(span(hit("renal failure", 0.85), hit("renal tumor", 0.98)))
    assert type(found) is Mention
    assert [each.name for each in found.candidates] == ["renal tumor", "renal failure"]
    assert (found.concept_id, found.score) == ("T:renal tumor", found.candidates[0].score)


def test_concepts_that_share_a_name_share_the_probability(decide):
    one = hit("renal tumors")
    (alone,), (shared,) = decide(span(one)), decide(span(one, changed(one, concept_id="T:2")))
    assert [each.concept_id for each in shared.candidates] == [one.concept_id, "T:2"]
    assert shared.score <= 0.5 < alone.score


def test_below_the_threshold_the_candidates_stay_and_the_link_goes(decide):
    (found,) = decide(span(*(hit(name, 0.4) for name in "abcdefg")))
    assert (found.status, found.concept_id, len(found.candidates)) == ("below_threshold", None, 5)
    assert found.score == found.candidates[0].score < 0.5


def test_the_taggers_doubt_lowers_every_candidate_alike(decide):
    given = span(hit("renal tumor", 0.98), hit("kidney neoplasms", 0.9))

    def scores(*confidences):
        spans = (changed(given, start=n, ner_score=own) for n, own in enumerate(confidences))
        return [[each.score for each in m.candidates] for m in decide(*spans)]

    (sure,), (doubted,) = scores(None), scores(0.7)
    assert doubted[0] / sure[0] == pytest.approx(doubted[1] / sure[1])
    assert doubted[0] < 0.8 * sure[0]
    assert scores(0.5, 1.0) == scores(1.0) * 2  # It is as sure as it is anywhere in the document.


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("non-small cell lung cancer", "small cell lung cancer"),
        ("nonalcoholic hepatitis", "alcoholic hepatitis"),
        ("CD4- lymphoma", "CD4-positive lymphoma"),
        ("CD4- lymphoma", "CD4 lymphoma"),
        ("HER2-negative breast cancer", "HER2+ breast cancer"),
    ],
)
def test_a_name_is_not_linked_to_its_opposite(tmp_path, query, name):
    (path := tmp_path / "one.csv").write_text(f"id,name\nT:1,{name}\n")
    annotator = Annotator(f"disease={path}", given_spans=True)
    assert [annotator.link(each, "disease")[0].concept_id for each in (name, query)] == [
        "T:1",
        None,
    ]


def test_no_evidence_outweighs_a_known_mention(decide):
    known = hit("renal tumors", known=True)
    rival = changed(known, concept_id="T:2", known=False, preferred=True, known_names=500)
    elsewhere = span(changed(rival, name="hypernephroma"), query="hypernephroma")
    assert decide(span(known, rival), changed(elsewhere, start=1))[0].concept_id == known.concept_id


@pytest.mark.parametrize("reranked", [0, 4])
def test_by_the_papers_sum_a_name_is_linked(tmp_path, vocab, reranked):
    settings = f'order = "scores"\nrelevance_weight = 0.5\nreranked = {reranked}'
    (path := tmp_path / "p.toml").write_text(f'extends = "compact"\n[linking]\n{settings}')
    (mention,) = Annotator(vocab, profile=path, given_spans=True).link("asthma", "disease")
    assert (mention.concept_id, mention.score > 0.8) == ("T:D8", True)


def test_a_span_that_the_tagger_doubts_is_kept_only_with_a_link(decide):
    named, unknown = span(hit("renal tumors", preferred=True)), span(hit("gout", 0.4))
    assert [m.status for m in decide(changed(named, ner_score=0.68))] == ["linked"]
    assert decide(changed(unknown, ner_score=0.68)) == ()
    assert [m.status for m in decide(changed(unknown, ner_score=0.9))] == ["below_threshold"]
