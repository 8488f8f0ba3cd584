"""Correcting mentions in Chromium, and what ontobeam makes of the saved file."""

from dataclasses import asdict

from ontobeam.transforms.linking.overrides import COLUMNS, Override, read_overrides


def press(page, name, place=0):
    page.get_by_role("button", name=name).nth(place).click()


def open_mention(page, text):
    page.locator("mark").get_by_text(text, exact=True).first.click()


def type_id(page, concept_id, part=0):
    field = page.get_by_role("textbox", name="Concept id").nth(part)
    field.fill(concept_id)
    field.press("Enter")


def save(page):
    page.click("nav >> text=Corrections")
    with page.expect_download() as download:
        press(page, "Save overrides.csv")
    return download.value.path()


def test_each_kind_of_correction(visit, write_run, papers):
    page = visit(write_run(papers))
    open_mention(page, "nephrosis")
    press(page, "Choose Nephritis")
    assert page.locator("[aria-label^='nephrosis'][data-label$='✎']").count() == 2
    open_mention(page, "CDDP")
    press(page, "Forbid this link")
    open_mention(page, "mice")
    page.get_by_label("match letter case").check()
    press(page, "Not a mention")
    open_mention(page, "breast and ovarian cancer")
    type_id(page, " MESH:D000077216 ", part=1)
    open_mention(page, "AKI")
    page.select_option("#panel select", "acute kidney injury")
    page.get_by_label("match letter case").uncheck()
    type_id(page, "MESH:D051437")
    open_mention(page, "BRCA1")
    press(page, "Not a mention")
    press(page, "Undo")

    assert read_overrides(save(page)) == (
        Override("disease", "nephrosis", "link", "MESH:D009393"),
        Override("chemical", "CDDP", "forbid", "MESH:D002945", match_case=True),
        Override("species", "mice", "forbid", match_case=True),
        Override("disease", "ovarian cancer", "link", "MESH:D000077216"),
        Override("disease", "acute kidney injury", "link", "MESH:D051437"),
    )
    assert page.inner_text("#saved") == "Saved 5 rules."


def test_earlier_overrides_are_kept_until_replaced_or_removed(visit, write_run, papers):
    kept = Override("gene", "nephropathy", "forbid")
    contrary = Override("disease", "NEPHROPATHY", "link", "d007674")
    unwanted = Override("disease", "cold", "forbid", "MESH:D003139", match_case=True)
    page = visit(write_run(papers, [asdict(rule) for rule in (kept, contrary, unwanted)]))
    open_mention(page, "Nephropathy")
    press(page, "Forbid this link")
    new = Override("disease", "Nephropathy", "forbid", "MESH:D007674")
    assert read_overrides(save(page)) == (kept, unwanted, new)
    press(page, "Undo: Nephropathy")
    press(page, "Remove: cold")
    assert page.inner_text("#saved") == "Not saved yet."
    assert read_overrides(save(page)) == (kept, contrary)
    press(page, "Undo: cold")
    assert read_overrides(save(page)) == (kept, contrary, unwanted)


def test_no_cell_becomes_a_formula_and_none_changes(visit, write_run, paper):
    phrases = ['=HYPERLINK("x","y")', "-itis;\tβ,\n𝛽", "@SUM(1)", "+1"]
    page = visit(write_run([paper("1", "", " / ".join(phrases), *((p, "gene") for p in phrases))]))
    for mark in page.locator("mark").all():
        mark.click()
        type_id(page, "=1+1")
    saved = save(page)
    assert [(rule.text, rule.concept_id) for rule in read_overrides(saved)] == [
        (" ".join(phrase.split()), "=1+1") for phrase in phrases
    ]
    header, *lines = saved.read_text("utf-8-sig").splitlines()
    assert header == ",".join(COLUMNS)
    assert all(line.startswith('"gene","\'') and '"\'=1+1"' in line for line in lines)


def test_a_correction_changes_the_next_run(visit, ontobeam, vocab_flags, write_corpus, tmp_path):
    corpus = write_corpus("Patients with asthma were given aspirin.")
    annotate = ("annotate", corpus, "--output", tmp_path / "out", "--overwrite", *vocab_flags)
    assert ontobeam(*annotate)[0] == 0
    page = visit(tmp_path / "out")
    open_mention(page, "asthma")
    type_id(page, "T:D21")
    saved = save(page)

    assert ontobeam(*annotate, "--overrides", saved)[0] == 0
    page = visit(tmp_path / "out")
    open_mention(page, "asthma")
    assert page.inner_text("#panel h3") == "gout"
    assert "Settled by an override" in page.inner_text("#panel")
    assert read_overrides(save(page)) == read_overrides(saved)
