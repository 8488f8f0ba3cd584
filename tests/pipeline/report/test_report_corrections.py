"""Correcting mentions in Chromium, and what ontobeam makes of the saved file."""

from dataclasses import asdict

import pytest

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


@pytest.mark.parametrize("width", [1280, 320])
def test_a_double_click_chooses_one_concept(visit, write_run, papers, width):
    page = visit(write_run(papers), width=width)
    open_mention(page, "AKI")
    choose = page.get_by_role("button", name="Choose Nephritis")
    choose.scroll_into_view_if_needed()
    before = choose.bounding_box()
    choose.dblclick()
    assert choose.bounding_box() == before
    choose.click()
    assert read_overrides(save(page)) == (Override("disease", "AKI", "link", "MESH:D009393", True),)
    assert page.locator("#rules tbody tr").count() == 1


def test_the_choices_govern_a_correction_that_is_already_made(visit, write_run, papers):
    page = visit(write_run(papers))
    open_mention(page, "AKI")
    choose = page.get_by_role("button", name="Choose Nephritis")
    assert page.get_by_label("match letter case").bounding_box()["y"] < choose.bounding_box()["y"]
    choose.click()
    page.select_option("#panel select", "acute kidney injury")
    open_mention(page, "CDDP")
    open_mention(page, "AKI")
    assert page.input_value("#panel select") == "acute kidney injury"
    page.get_by_label("match letter case").uncheck()
    expected = Override("disease", "acute kidney injury", "link", "MESH:D009393")
    assert read_overrides(save(page)) == (expected,)


def test_the_page_says_when_a_rule_on_the_text_wins(visit, write_run, papers):
    short = Override("disease", "AKI", "link", "MESH:D058186", match_case=True)
    whole = Override("disease", "breast and ovarian cancer", "forbid", "D009393")
    page = visit(write_run(papers, [asdict(short), asdict(whole)]))
    open_mention(page, "breast and ovarian cancer")
    press(page, "Choose Nephritis", 1)
    assert "the rule for “breast and ovarian cancer” wins" in page.inner_text("#panel")
    type_id(page, "MESH:D007674", part=1)
    assert "wins" not in page.inner_text("#panel")

    open_mention(page, "AKI")
    page.select_option("#panel select", "acute kidney injury")
    press(page, "Choose Nephritis")
    for place in ("#panel", "#rules"):
        assert "the rule for “AKI” wins: Link to Acute Kidney Injury" in page.text_content(place)
    press(page, "remove that rule")
    assert "wins" not in page.inner_text("#panel")
    saved = [rule.text for rule in read_overrides(save(page))]
    assert saved == [whole.text, "ovarian cancer", "acute kidney injury"]


def test_the_id_box_turns_a_name_into_its_id_or_refuses_it(visit, write_run, papers):
    page = visit(write_run(papers))
    open_mention(page, "nephrosis")
    cases = {
        "acute renal failure": "Acute Kidney Injury (MESH:D058186)",
        "umls:c1565489": "Renal Insufficiency (MESH:D051437)",
        "NEPHRITIS": "Nephritis (MESH:D009393)",
        "D009401": "D009401",
        "OMIM:256300": "OMIM:256300",
    }
    for typed, linked in cases.items():
        type_id(page, typed)
        assert f"Link to {linked}." in page.inner_text("#panel .pending")
    for typed in ("minimal change disease", "NPHS2", "cisplatin"):
        type_id(page, typed)
        message = page.get_by_label("Concept id").evaluate("field => field.validationMessage")
        assert f"knows no disease called “{typed}”" in message
    assert [rule.concept_id for rule in read_overrides(save(page))] == ["OMIM:256300"]


def test_selected_words_become_a_mention(visit, write_run, papers):
    older = Override("gene", "at all", "add")
    linked = Override("chemical", "CDDP", "add", "MESH:D002945", match_case=True)
    page = visit(write_run(papers, [asdict(older), asdict(linked)]))
    select = "(p, to) => getSelection().setBaseAndExtent(p.firstChild, 1, p.firstChild, to)"
    page.locator("[aria-label='4'] .text").evaluate(select, 4)
    press(page, "Add “At all” as a mention")
    page.select_option("#panel select", "disease")
    type_id(page, "kidney diseases")
    assert "Add as disease, linked to Kidney Diseases" in page.inner_text("#panel")
    open_mention(page, "CDDP")
    press(page, "Forbid this link")
    assert read_overrides(save(page)) == (
        Override("chemical", "CDDP", "add", match_case=True),
        Override("disease", "At all", "add", "MESH:D007674"),
        Override("chemical", "CDDP", "forbid", "MESH:D002945", match_case=True),
    )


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
