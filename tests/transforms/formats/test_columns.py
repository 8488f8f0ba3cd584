import pytest

from ontobeam.transforms.errors import InputError

EXPORTS = {
    "zotero": (
        "Key,Publication Year,Title,Publication Title,DOI,Abstract Note,Short Title,Extra\n"
        'ABCD1234,2020,Gout,Joints,10.1/a,It hurts.,G,"Place: Paris\nPMID: 12\nPMCID: PMC9"\n'
    ),
    "scopus": (
        "Title,Year,Source title,DOI,Abstract,PubMed ID,Source,EID\n"
        "Gout,2020,Joints,10.1/a,It hurts.,12,Scopus,2-s2.0-5\n"
    ),
    "web-of-science": (
        "Article Title,Source Title,Abstract,Publication Year,DOI,Pubmed Id,UT (Unique WOS ID)\n"
        "Gout,Joints,It hurts.,2020,10.1/a,12,WOS:5\n"
    ),
    "web-of-science-tabs": (
        "PT\tTI\tAB\tPY\tDI\tPM\tUT\nJ\tGout\tIt hurts.\t2020\t10.1/a\t12\tWOS:5\t\n"
    ),
    "embase": (
        '"SEARCH QUERY","gout:ti"\n-----\n\n'
        "Title,Original Title,Publication Year,Abstract,Medline PMID,PUI,DOI\n"
        "Gout,Goutte,2020,It hurts.,12,L5,https://doi.org/10.1/a\n"
    ),
    "merged-in-r": (
        "record_id,PMID,pubmedID,Title,Article.Title,Abstract,Abstract.Note,year,doi\n"
        "1,NA,12.0,,Gout,NA,It hurts.,2020,10.1/a\n"
    ),
}


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("export", EXPORTS)
def test_each_export_gives_the_same_document(read, name, export):
    (found,) = read(name, EXPORTS[export])
    assert (found.doc_id, found.text, found.title_length) == ("12", "Gout It hurts.", 4)
    assert (found.year, found.doi) == (2020, "10.1/a")


def test_the_id_is_the_pmid_then_the_accession_number_then_the_doi_then_the_position(read):
    rows = "1,E1,10.1/a,A,B\n#N/A,E2,10.1/b,A,B\n\n,,doi:10.1/c,A,B\n,,NA,A,B\n,,NA,,\n"
    *documents, skipped = read("a.csv", "PMID,EID,DOI,Title,Abstract\n" + rows)
    assert [d.doc_id.partition("-")[0] for d in documents] == ["1", "E2", "10.1/c", "a.csv#4"]
    assert skipped.reason == "the record has no id"


def test_titles_and_abstracts_need_no_id_column(read):
    documents = read("a.csv", "Title;Abstract\nA;B\nA;B\n")
    assert [d.doc_id.partition("-")[0] for d in documents] == ["a.csv#1", "a.csv#2"]


def test_a_table_with_ids_of_its_own_is_given_none(read):
    (skipped,) = read("a.csv", "id,title,abstract\n,A,B\n")
    assert skipped.reason == "the record has no id"


def test_a_text_column_needs_an_id_column(read):
    with pytest.raises(InputError, match="needs the columns"):
        read("a.csv", "extra,text\n1,A\n")


def test_the_plain_name_wins_and_scopuss_placeholder_is_no_abstract(read):
    (found,) = read("a.csv", "id,TI,title,abstract\n1,5,Gout,[No abstract available]\n")
    assert found.text == "Gout"
