import pytest

from ontobeam.transforms.documents import Document
from ontobeam.transforms.mentions import Mention

spacy = pytest.importorskip("spacy")

DOCUMENT = Document(
    "1",
    "No  BRAFV600E in\nlung or skin cancer. ",
    mentions=(
        Mention(4, 8, "BRAF", "gene", negated=True),
        Mention(17, 36, "lung or skin cancer", "disease", concept_id="D:1", score=0.9),
        Mention(17, 36, "lung or skin cancer", "disease", part=1, concept_id="D:2", score=0.8),
    ),
)


def test_each_mention_is_a_span_with_its_own_text():
    nlp = spacy.blank("en")
    doc = spacy.tokens.Doc(nlp.vocab).from_bytes(DOCUMENT.to_spacy(nlp).to_bytes())
    group = doc.spans["ontobeam"]
    assert doc.text == DOCUMENT.text
    assert [(span.text, span.label_, span.kb_id_) for span in group] == [
        (m.text, m.entity_type, m.concept_id or "") for m in DOCUMENT.mentions
    ]
    assert list(group.attrs["scores"]) == [None, 0.9, 0.8]
    assert group.attrs["negated"][0]
    assert [span.text for span in doc.ents] == ["BRAF", "lung or skin cancer"]
    assert len(Document("2", "").to_spacy()) == 0


def test_a_doc_of_ones_own_keeps_its_tokens():
    nlp = spacy.blank("en")
    doc = nlp(DOCUMENT.text)
    assert DOCUMENT.to_spacy(doc) is doc
    assert doc.spans["ontobeam"][0].text == "BRAFV600E"
    with pytest.raises(ValueError, match="another text"):
        DOCUMENT.to_spacy(nlp("Gout"))
