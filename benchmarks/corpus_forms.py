"""Reads the public corpora that come in forms of their own."""

import json
import lzma
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from defusedxml.ElementTree import fromstring

from ontobeam.transforms.documents import Annotation, Document, join_text

_GUT_BRAIN = {"DDF": "Disease", "chemical": "Chemical", "drug": "Chemical", "gene": "Gene"}
_JNLPBA = {"CLTP": "cell_type", "CLLN": "cell_type"}


def _files(archive: Path) -> dict[str, str]:
    with tarfile.open(archive) as tar:
        streams = ((member.name, tar.extractfile(member)) for member in tar)
        return {Path(name).name: stream.read().decode() for name, stream in streams if stream}


def _brat(annotations: str, labels: Mapping[str, str]) -> tuple[Annotation, ...]:
    rows = [line.split("\t")[:2] for line in annotations.splitlines()]
    ids = {row.split()[1]: row.split(":")[-1] for key, row in rows if key.startswith("N")}
    return tuple(
        Annotation(int(start), int(end), labels[label], (ids.get(key, "-1"),))
        for key, row in rows
        if key.startswith("T")
        for label, start, *_, end in [row.split()]
        if label in labels
    )


def read_s1000(archive: Path) -> Iterator[Document]:
    """Its species alone: strains and genera have labels of their own."""
    files = _files(archive)
    for name in sorted(name for name in files if name.endswith(".ann")):
        doc_id = name.removesuffix(".ann")
        text, spans = files[f"{doc_id}.txt"], _brat(files[name], {"Species": "Species"})
        flat = text.replace("\n", " ").rstrip()
        yield Document(doc_id, flat, len(text.partition("\n")[0].rstrip()), annotations=spans)


def read_seth(archive: Path) -> Iterator[Document]:
    files = _files(archive)
    for line in files["corpus.txt"].splitlines():
        doc_id, _, text = line.partition("\t")
        if (name := f"{doc_id}.ann") in files:
            spans = _brat(files[name], {"SNP": "variant", "RS": "variant"})
            yield Document(doc_id, text.rstrip(), len(text.rstrip()), annotations=spans)


def read_osiris(file: Path) -> Iterator[Document]:
    for article in fromstring(lzma.decompress(file.read_bytes())):
        parts, spans = list[str](), []
        for part in (article.find("Title"), article.find("Abstract")):
            offset, text = sum(len(each) + 1 for each in parts), part.text or ""
            for marked in part:
                start, text = offset + len(text), text + "".join(marked.itertext())
                if marked.tag == "variant":
                    spans.append(Annotation(start, offset + len(text), "variant"))
                text += marked.tail or ""
            parts.append(text)
        text = " ".join(parts)
        yield Document(article.findtext("Pmid"), text, len(parts[0]), annotations=tuple(spans))


def read_gut_brain(archive: Path) -> Iterator[Document]:
    files = _files(archive)
    articles = json.loads(files["articles_train_gold.json"])
    spans = defaultdict(list)
    for line in files["train_gold_entities.txt"].splitlines()[1:]:
        pmid, _, start, last, location, _, label, *_ = line.split("\t")
        shift = 0 if location == "title" else len(articles[pmid]["title"]) + 1
        if label in _GUT_BRAIN:
            span = Annotation(int(start) + shift, int(last) + 1 + shift, _GUT_BRAIN[label])
            spans[pmid].append(span)
    for pmid, article in articles.items():
        text = re.sub(r"\s", " ", join_text(article["title"], article["abstract"]))
        year, own = int(article["year"]), tuple(spans[pmid])
        yield Document(pmid, text, len(article["title"]), year=year, annotations=own)


def read_jnlpba(file: Path) -> Iterator[Document]:
    """Its cells. Its cell lines are mostly descriptions: "CD4+ T cell clones"."""
    abstracts = lzma.decompress(file.read_bytes()).decode().split("-DOCSTART-\tO\n")[1:]
    for number, abstract in enumerate(abstracts):
        text, spans = "", list[Annotation]()
        for word, tag in (line.split("\t") for line in abstract.splitlines() if line):
            text += "" if not text or word in ".,;:)" or text[-1] == "(" else " "
            start, text = len(text), text + word
            if label := _JNLPBA.get(tag[2:]):
                first = spans.pop().start if tag[0] == "I" and spans else start
                spans.append(Annotation(first, len(text), label))
        yield Document(f"jnlpba-{number}", text, len(text), annotations=tuple(spans))


def read_gsc(file: Path) -> Iterator[Document]:
    for record in (
        lzma.decompress(file.read_bytes()).decode().replace("\r", "").strip().split("\n\n")
    ):
        pmid, text, *rows = record.split("\n")
        spans = tuple(
            Annotation(int(start), int(end), "phenotype", (concept_id,))
            for start, end, _, concept_id in (row.split("\t") for row in rows)
        )
        yield Document(pmid, text, annotations=spans)
