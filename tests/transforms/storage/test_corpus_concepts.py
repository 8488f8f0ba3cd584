from ontobeam.transforms.corpus.concepts import update_concepts

VARIANT = ("variant", "dbSNP:rs1")


def test_a_variant_stands_under_the_gene_that_most_of_its_mentions_have_now(annotator):
    indexes = annotator.plan.indexes
    first, second = (annotator.link(name, "gene")[0].concept_id for name in ("BRCA1", "BRCA2"))
    genes = {(*VARIANT, first): 2, (*VARIANT, second): 1}
    table = update_concepts([], {VARIANT: 4, ("disease", "T:D8"): 1}, indexes, genes)
    assert table.to_pylist()[1]["ancestors"][:2] == ["dbSNP:rs1", first]

    table = update_concepts([table], {}, indexes, {(*VARIANT, first): -1, (*VARIANT, second): 1})
    asthma, variant = table.to_pylist()
    assert (asthma["mentions"], variant["mentions"], variant["ancestors"][1]) == (1, 4, second)

    table = update_concepts([table], {VARIANT: -4}, indexes, {k: n - 3 for k, n in genes.items()})
    assert table["concept_id"].to_pylist() == ["T:D8"]
