"""Precision and recall of `negated` and `uncertain`, and what the stage costs.

BioScope marks cues and their scopes, so there a tagged mention counts as denied if it lies in a
negation's scope. That is wider than our meaning: "did not inhibit IL-2" denies no IL-2. The rules
were written from every fourth abstract, by PMID, and the others are held back.

negation_labels.tsv has model-labelled mentions in sentences of case reports, which were labelled
before the rules were run on them. Its offsets are into the title, a space and the abstract.
"""

import csv
import json
import lzma
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from accuracy_parts.common import percent, table
from defusedxml.ElementTree import fromstring
from public_data import make_parser
from smart_open import open as open_compressed

from ontobeam.models.profile import load_profile
from ontobeam.pipeline.evaluation.measures import f_measure
from ontobeam.transforms.documents import Annotation, Document, join_text
from ontobeam.transforms.mentions import Mention
from ontobeam.transforms.qualify import qualify
from ontobeam.transforms.recognize import Recognizer
from ontobeam.transforms.running import batches_of

FIELDS = {"negation": "negated", "speculation": "uncertain"}


def read_bioscope(file: Path) -> Iterator[Document]:
    """Each scope is an annotation, labelled with the field that it stands for."""
    for abstract in fromstring(lzma.decompress(file.read_bytes())).iter("Document"):
        kinds = {cue.get("ref"): FIELDS[cue.get("type")] for cue in abstract.iter("cue")}
        text, scopes = "", list[Annotation]()
        for sentence in abstract.iter("sentence"):
            text = _with_element(text, sentence, kinds, scopes) + " "
        yield Document(abstract.findtext("DocID"), text.rstrip(), annotations=tuple(scopes))


def _with_element(text: str, element: Any, kinds: dict[str, str], scopes: list[Annotation]) -> str:
    start, text = len(text), text + (element.text or "")
    for child in element:
        text = _with_element(text, child, kinds, scopes) + (child.tail or "")
    if element.tag == "xcope" and element.get("id") in kinds:
        scopes.append(Annotation(start, len(text), kinds[element.get("id")]))
    return text


def read_case_reports(data: Path) -> Iterator[Document]:
    labelled = defaultdict(list)
    with Path(__file__).with_name("negation_labels.tsv").open() as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            labelled[row["id"]].append(Annotation(int(row["start"]), int(row["end"]), row["label"]))
    for name in ("recent-abstracts.jsonl.xz", "abstracts.jsonl.gz"):
        with open_compressed(data / name, encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                if spans := labelled.pop(doc_id := str(row.get("id") or row["pmid"]), None):
                    text = join_text(row["title"], row["abstract"])
                    mentions = tuple(Mention(a, b, text[a:b], "disease") for a, b, *_ in spans)
                    yield Document(
                        doc_id, text, len(row["title"]), annotations=tuple(spans), mentions=mentions
                    )


def marked(document: Document, mention: Mention, field: str) -> bool:
    spans = (each for each in document.annotations if each.label == field)
    return any(each.start <= mention.start and mention.end <= each.end for each in spans)


def rows(name: str, documents: Sequence[Document]) -> Iterator[list[str]]:
    for field in FIELDS.values():
        pairs = [
            ({m[:2] for m in own if m[2]}, {m[:2] for m in own if m[3]})
            for d in documents
            for own in [
                [(m.start, m.end, marked(d, m, field), getattr(m, field)) for m in d.mentions]
            ]
        ]
        counts = sum(len(d.mentions) for d in documents), sum(len(gold) for gold, _ in pairs)
        yield [name, field, *map(str, counts), *map(percent, f_measure(pairs).values())]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--development", action="store_true", help="list that part's mistakes")
    parser.add_argument("--limit", type=int, help="the most abstracts of BioScope to read")
    args = parser.parse_args()
    bioscope = read_bioscope(args.data / "corpora/bioscope/abstracts.xml.xz")
    chosen = [each for each in bioscope if (int(each.doc_id) % 4 == 0) == args.development]
    recognize = Recognizer(load_profile(args.profile).taggers, "cpu")
    began = time.process_time()
    tagged = [each for batch in batches_of(chosen[: args.limit]) for each in recognize(batch)]
    tagging = time.process_time() - began
    judged = [qualify(each) for each in tagged]
    qualifying = time.process_time() - began - tagging
    figures = list(rows(f"BioScope, {len(judged)} abstracts", judged))
    if args.development:
        for d in judged:
            for m in (m for m in d.mentions if m.negated != marked(d, m, "negated")):
                print(m.negated, m.text, d.text[m.sentence_start : m.sentence_end], sep="\t")
    else:
        figures += rows("Case reports", [qualify(each) for each in read_case_reports(args.data)])
    print(table(["Text", "Column", "Mentions", "Marked", "Precision", "Recall", "F1"], figures))
    each, share = 1000 * qualifying / len(judged), percent(qualifying / tagging)
    print(f"Qualify takes {each:.2f} ms of CPU an abstract, {share}% of what the tagger takes.")


if __name__ == "__main__":
    main()
