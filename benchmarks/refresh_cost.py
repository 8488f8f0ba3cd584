"""What one update file costs, against made-up corpora of 100,000 and of 10 million mentions."""

import argparse
import contextlib
import gzip
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from ontobeam.pipeline import cli
from ontobeam.pipeline.corpus.setup import stored_plan
from ontobeam.pipeline.corpus.states import published
from ontobeam.transforms.corpus.commit import commit
from ontobeam.transforms.corpus.files import FILE_ROWS, DataFile, DataWriter, scan_keys
from ontobeam.transforms.corpus.launch import Launch
from ontobeam.transforms.corpus.records import SCHEMA, text_hash
from ontobeam.transforms.corpus.snapshot import load_snapshot
from ontobeam.transforms.documents import Document
from ontobeam.transforms.storage.store import Store

ONTOBEAM = str(Path(sys.executable).with_name("ontobeam"))
MENTIONS_EACH = 25
TITLE = "A study."
ORGANS = ["liver", "kidney", "lung", "heart", "skin", "bone", "breast", "brain", "colon", "thyroid"]
ILLS = ["cancer", "failure", "injury", "fibrosis", "infection", "atrophy", "necrosis", "disease"]
NAMES = [f"{organ} {ill}" for organ in ORGANS for ill in ILLS]
IDS = [f"X:{number}" for number in range(len(NAMES))]
SENTENCE = "Of the {} patients followed for two years, those with {} had more {} than others."
NEW, NEW_TEXT, SAME_TEXT, DELETED = 200, 200, 200, 50


def abstract(seed: int) -> str:
    rng = random.Random(seed)
    return " ".join(SENTENCE.format(rng.randrange(999), *rng.sample(NAMES, 2)) for _ in range(12))


def write_file(path: Path, abstracts: dict[int, str], deleted: list[int]) -> None:
    records = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>{TITLE}"
        f"</ArticleTitle><Abstract><AbstractText>{text}</AbstractText></Abstract></Article>"
        "</MedlineCitation></PubmedArticle>\n"
        for pmid, text in abstracts.items()
    )
    pmids = "".join(f"<PMID>{pmid}</PMID>" for pmid in deleted)
    xml = f"<PubmedArticleSet>{records}<DeleteCitation>{pmids}</DeleteCitation></PubmedArticleSet>"
    path.write_bytes(gzip.compress(xml.encode()))


def lists(values: pa.Array, size: int) -> pa.Array:
    return pa.ListArray.from_arrays(np.arange(0, len(values) + 1, size, dtype=np.int32), values)


def structs(column: str, values: dict[str, pa.Array]) -> pa.Array:
    kind, count = SCHEMA.field(column).type.value_type, len(values["start"])
    arrays = [values.get(f.name, pa.nulls(count, f.type)).cast(f.type) for f in kind]
    return lists(pa.StructArray.from_arrays(arrays, fields=list(kind)), MENTIONS_EACH)


def made_up_rows(pmids: range, step: int, counts: Counter) -> pa.Table:
    """With five candidates a mention and random scores, so that rows are as heavy as real ones."""
    rng, documents = np.random.default_rng(pmids.start), len(pmids)
    count = documents * MENTIONS_EACH
    concepts = rng.integers(len(IDS), size=(count, 5))
    ids, names, starts = pa.array(IDS), pa.array(NAMES), rng.integers(1200, size=count)
    candidates = {"concept_id": ids.take(concepts.ravel()), "score": rng.random(count * 5)}
    values = dict.fromkeys(("text", "query", "concept_name"), names.take(concepts[:, 0])) | {
        "start": pa.array(starts),
        "end": pa.array(starts + 12),
        "entity_type": pa.repeat("disease", count),
        "part": pa.repeat(0, count),
        "concept_id": ids.take(concepts[:, 0]),
        "score": pa.array(rng.random(count)),
        "status": pa.repeat("linked", count),
        "ner_score": pa.array(rng.random(count)),
        "candidates": lists(pa.record_batch(candidates).to_struct_array(), 5),
        "candidate_names": lists(names.take(concepts.ravel()), 5),
    }
    texts = [f"{TITLE} {abstract(seed)}" for seed in range(1000)]
    hashes = [text_hash(Document("", text, len(TITLE))) for text in texts]
    seeds = np.array(pmids) % 1000
    columns = {
        "doc_id": pa.array(pmids).cast(pa.string()),
        **dict.fromkeys(("commit", "changed"), pa.repeat(step, documents)),
        "deleted": pa.repeat(False, documents),
        "text_hash": pa.array(hashes).take(seeds),
        "text": pa.array(texts).take(seeds),
        "title_length": pa.repeat(len(TITLE), documents),
        "source": pa.repeat("made up", documents),
        "spans": structs("spans", values),
        "mentions": structs("mentions", values),
    }
    counts.update({("documents",): documents, ("ids",): documents})
    counts["mentions", "disease", "linked"] += count
    for concept, links in enumerate(np.bincount(concepts[:, 0]).tolist()):
        counts["links", "disease", IDS[concept]] += links
    return pa.table({f.name: columns.get(f.name, pa.nulls(documents, f.type)) for f in SCHEMA})


def fill(store: Store, documents: int) -> None:
    """Adds made-up rows through the product's own commit, as if a launch had written them."""
    snapshot = load_snapshot(store)
    assert snapshot
    manifest, state = snapshot.manifest, published(snapshot.manifest)
    launch = Launch(store, "refresh", manifest["run_id"], 2, state, True, (), {}, 7)
    counts: Counter = Counter()
    written: list[DataFile] = []
    for start in range(1, documents + 1, FILE_ROWS):
        writer = DataWriter(store, launch.label)
        pmids = range(start, min(start + FILE_ROWS, documents + 1))
        writer.add_table(made_up_rows(pmids, launch.step, counts))
        written.append(writer.close())
    commit(counts, written, [], stored_plan(store, state, "cpu").indexes, launch)


def refresh(*argv: str | Path) -> tuple[float, float]:
    """Seconds of CPU and of the clock. In this process, so that imports don't hide a difference."""
    cpu, clock = time.process_time(), time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):
        if cli.main(["refresh", *map(str, argv)]):
            raise SystemExit("the refresh failed")
    return time.process_time() - cpu, time.perf_counter() - clock


def refresh_from_cold(*argv: str | Path) -> tuple[float, float]:
    started = time.perf_counter()
    process = subprocess.Popen([ONTOBEAM, "refresh", *map(str, argv)], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("the refresh failed")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - started


def measure(folder: Path, seed: Path, mentions: int) -> dict[str, float]:
    documents, corpus, source = mentions // MENTIONS_EACH, folder / "corpus", folder / "pubmed"
    source.mkdir(parents=True)
    shutil.copytree(seed, corpus)
    store = Store.at(str(corpus))
    fill(store, documents)
    touched = np.linspace(1, documents, NEW_TEXT + SAME_TEXT + DELETED).astype(int).tolist()
    random.Random(0).shuffle(touched)
    new = range(50_000_000, 50_000_000 + NEW)
    abstracts = {pmid: abstract(1000 + n) for n, pmid in enumerate([*new, *touched[:NEW_TEXT]])}
    abstracts |= {pmid: abstract(pmid % 1000) for pmid in touched[NEW_TEXT:-DELETED]}
    write_file(source / "pubmed26n0002.xml.gz", abstracts, touched[-DELETED:])
    cpu, clock = refresh(source, "--output", corpus)
    idle_cpu, idle_clock = refresh_from_cold(source, "--output", corpus)

    snapshot = load_snapshot(store)
    assert snapshot
    done = {"added": NEW, "revised": NEW_TEXT, "reused": SAME_TEXT, "deleted": DELETED}
    assert snapshot.manifest["history"][-1]["done"] == done
    started = time.process_time()
    for file in snapshot.files:
        scan_keys(store, file.name, pa.array(map(str, abstracts)))
    return {
        "Data files, MB": sum(file.size for file in snapshot.files) / 1e6,
        "Refresh, CPU seconds": cpu,
        "The scan of ids alone, CPU seconds": time.process_time() - started,
        "Refresh, clock seconds": clock,
        "Nothing new, CPU seconds": idle_cpu,
        "Nothing new, clock seconds": idle_clock,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mentions", type=int, nargs=2, default=[100_000, 10_000_000])
    sizes = parser.parse_args().mentions
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        rows = "".join(f"{key}\t{name}\n" for key, name in zip(IDS, NAMES, strict=True))
        (vocabulary := folder / "diseases.tsv").write_text(f"id\tname\n{rows}")
        write_file(folder / "pubmed26n0001.xml.gz", {40_000_000: abstract(0)}, [])
        refresh(folder, "--output", folder / "seed", f"--vocab=disease={vocabulary}")
        small, large = (
            measure(folder / str(place), folder / "seed", size) for place, size in enumerate(sizes)
        )
    print(f"| Mentions in the corpus | {sizes[0]:,} | {sizes[1]:,} | Ratio |\n|---|---|---|---|")
    for name in small:
        print(
            f"| {name} | {small[name]:.2f} | {large[name]:.2f} | {large[name] / small[name]:.2f} |"
        )


if __name__ == "__main__":
    main()
