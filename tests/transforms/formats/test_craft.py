import tarfile

import pytest

from ontobeam.pipeline.corpora import find_corpora
from ontobeam.pipeline.gold import read_corpora
from ontobeam.pipeline.training.labelling import labelled_texts
from ontobeam.transforms.errors import InputError

TEXT = "On β cells\n\nWe saw cell growth and division."
XML = """<annotations>
<annotation><mention id="a"/><span start="19" end="23"/><span start="24" end="30"/></annotation>
<annotation><mention id="b"/><span start="35" end="{end}"/><span start="19" end="23"/></annotation>
<classMention id="a"><mentionClass id="GO:1"/></classMention>
<classMention id="b"><mentionClass id="GO:2"/></classMention>
</annotations>"""


def write_craft(folder, end=43):
    files = {
        "articles/ids/craft-ids-train.txt": "7\n",
        "articles/txt/7.txt": TEXT,
        "concept-annotation/GO_BP/GO_BP/knowtator/7.txt.knowtator.xml": XML.format(end=end),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(content, encoding="utf-8")
    return str(folder)


def test_the_folder_and_its_archive_give_sorted_and_fused_pieces(tmp_path):
    folder = write_craft(tmp_path / "corpus")
    (archives := tmp_path / "run#2").mkdir()
    with tarfile.open(archives / "craft.tar.xz", "w:xz") as tar:
        tar.add(folder, "CRAFT-5")
    for name in (folder, str(archives / "craft.tar.xz#TRAIN"), str(archives)):
        (article,) = read_corpora(find_corpora([name]))
        assert [(a.start, a.end, a.ids, a.fragments) for a in article.annotations] == [
            (19, 30, ("GO:1",), None),
            (19, 43, ("GO:2",), ((19, 23), (35, 43))),
        ]


def test_the_tagger_is_taught_one_span_with_a_gap(tmp_path):
    (text,) = labelled_texts(find_corpora([write_craft(tmp_path)]), None)
    assert [(TEXT[s.start : s.end].strip(), s.entity_type) for s in text.spans] == [
        ("cell growth and division", "process"),
        ("and", "process-gap"),
    ]


def test_a_bad_span_split_or_archive_is_named(tmp_path):
    folder = write_craft(tmp_path / "corpus", end=99)
    (tmp_path / "cut.tar.gz").write_bytes(b"\x1f\x8b\x08")
    for name, message in [
        (folder, r"7\.txt\.knowtator\.xml: malformed"),
        (f"{folder}#all", "splits are train, dev, test"),
        (f"{folder}#test", r"no articles/ids/craft-ids-test\.txt"),
        (str(tmp_path / "cut.tar.gz"), "truncated"),
    ]:
        with pytest.raises(InputError, match=message):
            read_corpora(find_corpora([name]))


def test_the_published_corpus_has_its_published_counts(shared_data):
    articles = read_corpora(find_corpora([str(shared_data / "corpora/craft")], "train+dev"))
    spans = [span for article in articles for span in article.annotations]
    assert (len(articles), len(spans), sum(bool(s.fragments) for s in spans)) == (67, 9280, 493)
