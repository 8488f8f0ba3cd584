"""What a file of 30,000 citations costs as a corpus's 10th commit and as its 1,400th.

The two files go through `ontobeam refresh`. Their texts are one short sentence, so that the models
hide as little as they can. The commits between them go through the product's own last step: each
has a data file that spans 30,000 PMIDs with two rows, counts for 80 diseases, and 100 new variants.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import pyarrow as pa
from refresh_cost import IDS, NAMES, refresh, write_file

from ontobeam.pipeline.corpus.setup import stored_plan
from ontobeam.pipeline.corpus.states import published
from ontobeam.transforms.corpus.commit import commit
from ontobeam.transforms.corpus.files import DataWriter, scan_keys
from ontobeam.transforms.corpus.launch import Launch
from ontobeam.transforms.corpus.records import deletion_row
from ontobeam.transforms.corpus.snapshot import Snapshot, load_snapshot
from ontobeam.transforms.storage.store import Store

EARLY, NEW_VARIANTS = 10, 100


def pmids_of(number: int, citations: int) -> range:
    return range((number - 1) * citations + 1, number * citations + 1)


def snapshot_of(store: Store) -> Snapshot:
    snapshot = load_snapshot(store)
    assert snapshot
    return snapshot


def stand_in(store: Store, source: Path, citations: int) -> float:
    """Commits as if the next file had been read, and gives the commit's CPU seconds."""
    manifest = snapshot_of(store).manifest
    step, state = manifest["step"] + 1, published(manifest)
    state["sequence"] = state["sequence"] | {"last": step}
    state["inputs"] = [*state["inputs"], str(source / f"pubmed26n{step:04}.xml.gz")]
    launch = Launch(store, "refresh", manifest["run_id"], step, state, True, (), {}, 7)
    writer, pmids = DataWriter(store, launch.label), pmids_of(step, citations)
    for pmid in (pmids[0], pmids[-1]):
        writer.add_row(deletion_row(str(pmid), step))
    counts: Counter = Counter({("links", "disease", each): 100 for each in IDS})
    counts.update(("links", "variant", f"dbSNP:rs{pmid}") for pmid in pmids[:NEW_VARIANTS])
    # With its real number of rows it isn't due to be joined with other small files.
    written = [writer.close()._replace(rows=citations)]
    counts[("ids",)] = citations
    indexes, started = stored_plan(store, state, "cpu").indexes, time.process_time()
    commit(counts, written, [], indexes, launch)
    return time.process_time() - started


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def measure(corpus: Path, source: Path, number: int, citations: int) -> dict[str, float]:
    store = Store.at(str(corpus))
    between = range(snapshot_of(store).manifest["step"] + 1, number)
    seconds = [stand_in(store, source, citations) for _ in between]
    texts = {pmid: f"On {NAMES[pmid % len(NAMES)]}." for pmid in pmids_of(number, citations)}
    write_file(source / f"pubmed26n{number:04}.xml.gz", texts, [])
    cpu, _ = refresh("--output", corpus)
    snapshot = snapshot_of(store)
    assert (snapshot.manifest["step"], snapshot.manifest["done"]) == (number, {"added": citations})
    started = time.process_time()
    scan_keys(store, snapshot.files[-1].name, pa.array(map(str, texts)))
    return {
        "The ids of one real-size data file, CPU seconds": time.process_time() - started,
        "The whole refresh, CPU seconds": cpu,
        "The commit alone (mean of up to 100 before it), CPU seconds": mean(seconds[-100:]),
        "The manifest, kB": max(corpus.glob("manifests/*.json")).stat().st_size / 1e3,
        "Manifests, history and counts, MB": megabytes(corpus / "manifests"),
        "Delta's log, MB": megabytes(corpus / "records/_delta_log"),
        "Concepts, with the files kept for readers, MB": megabytes(corpus / "concepts"),
        "Concepts, thousands": snapshot.manifest["counts"]["concepts"] / 1e3,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=1400)
    parser.add_argument("--citations", type=int, default=30_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus, source = Path(scratch, "corpus"), Path(scratch, "pubmed")
        source.mkdir()
        rows = "".join(f"{key}\t{name}\n" for key, name in zip(IDS, NAMES, strict=True))
        (vocabulary := Path(scratch, "diseases.tsv")).write_text(f"id\tname\n{rows}")
        write_file(source / "pubmed26n0001.xml.gz", {1: f"On {NAMES[0]}."}, [])
        refresh(source, "--output", corpus, f"--vocab=disease={vocabulary}", "--types=disease")
        early, late = (measure(corpus, source, n, args.citations) for n in (EARLY, args.commits))
    print(f"| Commit | {EARLY} | {args.commits:,} | Ratio |\n|---|---|---|---|")
    for name in early:
        print(f"| {name} | {early[name]:.2f} | {late[name]:.2f} | {late[name] / early[name]:.2f} |")


if __name__ == "__main__":
    main()
