import pickle
from dataclasses import asdict, fields, replace

import pytest

from ontobeam.transforms.mentions import Candidate, Mention, changed


def test_mentions_still_work_as_frozen_dataclasses():
    mention = Mention(0, 4, "gout", "disease", candidates=(Candidate("X:1", "G", "g", True, 0, 1),))
    assert replace(mention, part=1) == changed(mention, part=1) != mention
    assert asdict(mention)["candidates"][0]["concept_id"] == "X:1"
    assert [field.name for field in fields(mention)][:3] == ["start", "end", "text"]
    assert {pickle.loads(pickle.dumps(mention))} == {mention}
    with pytest.raises(AttributeError):
        mention.part = 1
