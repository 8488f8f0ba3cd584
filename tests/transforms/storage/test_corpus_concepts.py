from ontobeam.transforms.corpus.concepts import COUNTS, count_concepts, update_concepts

VARIANT, ASTHMA = ("variant", "dbSNP:rs1"), ("disease", "T:D8")


def test_a_row_is_written_when_a_concept_comes_goes_or_moves_to_another_gene(annotator):
    indexes = annotator.plan.indexes
    first, second = (annotator.link(name, "gene")[0].concept_id for name in ("BRCA1", "BRCA2"))
    genes = {(*VARIANT, first): 2, (*VARIANT, second): 1}
    counts, rows = count_concepts(COUNTS.empty_table(), {VARIANT: 4, ASTHMA: 1}, genes, indexes, 1)
    assert rows.to_pylist()[1]["ancestors"][:2] == ["dbSNP:rs1", first]

    counts, rows = count_concepts(counts, {ASTHMA: 2}, {(*VARIANT, first): 1}, indexes, 2)
    assert (len(rows), counts["mentions"].to_pylist()) == (0, [3, 4])

    moved = {(*VARIANT, first): -2, (*VARIANT, second): 1}
    counts, rows = count_concepts(counts, {}, moved, indexes, 3)
    assert [(row["commit"], row["ancestors"][1]) for row in rows.to_pylist()] == [(3, second)]

    counts, rows = count_concepts(counts, {VARIANT: -4}, {}, indexes, 4)
    assert (counts["concept_id"].to_pylist(), rows["deleted"].to_pylist()) == (["T:D8"], [True])


def test_the_concepts_as_one_table(annotator):
    indexes = annotator.plan.indexes
    table = update_concepts([], {ASTHMA: 1, ("disease", "T:D1"): 1}, indexes)
    [row] = update_concepts([table], {ASTHMA: 2, ("disease", "T:D1"): -1}, indexes).to_pylist()
    assert (row["name"], row["ancestors"][0], row["mentions"]) == ("asthma", "T:D8", 3)
