"""The built-in entity types, and what the common corpora call them."""

BUILT_IN_TYPES = ("disease", "chemical", "gene", "species", "process")

_CORPUS_LABELS = {
    "specificdisease": "disease",
    "diseaseclass": "disease",
    "modifier": "disease",
    "compositemention": "disease",
    "diseaseorphenotypicfeature": "disease",
    "chemicalentity": "chemical",
    "geneorgeneproduct": "gene",
    "organismtaxon": "species",
}


def type_of_label(label: str) -> str:
    """The type that a corpus's label stands for; an unknown label is a type of its own."""
    folded = label.strip().lower()
    return _CORPUS_LABELS.get(folded, folded)
