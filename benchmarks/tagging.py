"""Exact-span precision, recall and F1 of the pipeline's mentions, on each corpus's test split."""

from dataclasses import replace
from pathlib import Path

from accuracy_parts.common import percent, table
from public_data import S800, TEST_SETS, make_parser, read_s800

from ontobeam.models.profile import load_profile
from ontobeam.pipeline.evaluation.measures import f_measure
from ontobeam.pipeline.gold import read_corpus
from ontobeam.transforms.entity_types import type_of_label
from ontobeam.transforms.recognize import Recognizer
from ontobeam.transforms.running import batches_of
from ontobeam.transforms.split import split

TYPES = {
    "ncbi": ["disease"],
    "bc5cdr": ["disease", "chemical"],
    "bc2gn": ["gene"],
    "s800": ["species"],
}


def tagging_table(data: Path, profile_name: str, dev: Path | None = None) -> str:
    if dev:
        corpora = {name: read_corpus(str(dev / f"{name}.pubtator")) for name in TYPES}
    else:
        corpora = {name: read_corpus(str(data / file)) for name, file in TEST_SETS.items()}
        corpora["s800"] = list(read_s800(data / S800, "test"))
    profile = load_profile(profile_name)
    recognize = Recognizer(profile.taggers, "auto")
    rows = []
    for name, documents in corpora.items():
        unlabelled = (replace(document, annotations=()) for document in documents)
        tagged = [each for batch in batches_of(unlabelled) for each in recognize(batch)]
        final = [split(document, profile.types) for document in tagged]
        for kind in TYPES[name]:
            gold = {
                (document.doc_id, span.start, span.end)
                for document in documents
                for span in document.annotations
                if type_of_label(span.label) == kind
            }
            before, after = (
                {
                    (d.doc_id, m.start, m.end)
                    for d in stage
                    for m in d.mentions
                    if m.entity_type == kind
                }
                for stage in (tagged, final)
            )
            figures = [*f_measure([(gold, after)]).values(), f_measure([(gold, before)])["f"]]
            rows.append([name.upper(), kind, f"{len(gold):,}", *map(percent, figures)])
    return table(
        ["Corpus", "Type", "Mentions", "Precision", "Recall", "F1", "F1 before Split"], rows
    )


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--dev", type=Path, help="measure on prepare_corpora.py's dev folder")
    args = parser.parse_args()
    print(tagging_table(args.data, args.profile, args.dev))


if __name__ == "__main__":
    main()
