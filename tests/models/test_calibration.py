import pytest

from ontobeam.models.calibration import FEATURES, Calibration, FullEvidence

NO_WEIGHTS = dict.fromkeys(FEATURES, 0.0)


@pytest.mark.parametrize("name", FullEvidence._fields)
def test_a_weight_weighs_the_evidence_of_its_name(name):
    evidence = FullEvidence(*range(2, 2 + len(FullEvidence._fields)))
    assert Calibration(**NO_WEIGHTS | {name: 3.0}).logits([evidence]) == [
        3 * getattr(evidence, name)
    ]


def test_every_candidate_gets_the_bias_and_only_the_first_gets_first():
    calibration = Calibration(**NO_WEIGHTS | {"bias": -2.0, "first": 0.5})
    assert calibration.logits([FullEvidence(0.9, 0.9, True, False)] * 2) == [-1.5, -2.0]
