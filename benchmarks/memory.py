"""Peak memory of `ontobeam annotate` with the starter set, on 20,000 and 200,000 documents."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ontobeam.ontology.sources import fetch_source, parse_vocab_flags, read_source

ONTOBEAM = str(Path(sys.executable).with_name("ontobeam"))
TEMPLATES = ["Patients had {}.", "We treated {}.", "A case of {}.", "Mice developed {}."]


def write_corpus(path: Path, count: int, names: list[str]) -> None:
    """One sentence a document. Names follow Zipf's law, so more documents bring new ones."""
    rng = random.Random(0)
    weights = [rank**-1.4 for rank in range(1, len(names) + 1)]
    with path.open("w", encoding="utf-8") as file:
        for number, name in enumerate(rng.choices(names, weights, k=count)):
            row = {"pmid": str(30_000_000 + number), "text": rng.choice(TEMPLATES).format(name)}
            print(json.dumps(row), file=file)


def measure(*argv: str) -> tuple[float, float]:
    """The command's peak resident memory in GB, and its seconds."""
    start = time.monotonic()
    process = subprocess.Popen([ONTOBEAM, *argv], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"ontobeam {' '.join(argv)} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_maxrss * unit / 1e9, time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="compact")
    profile = ["--profile", parser.parse_args().profile]
    concepts = read_source(fetch_source(parse_vocab_flags(["starter"])[0])).concepts
    names = [concept.name.lower() for concept in concepts if concept.name.count(" ") < 2]
    random.Random(0).shuffle(names)
    measure("index", *profile)
    peaks = []
    with tempfile.TemporaryDirectory() as scratch:
        for count in (20_000, 200_000):
            write_corpus(corpus := Path(scratch, f"{count}.jsonl"), count, names)
            peak, seconds = measure("annotate", str(corpus), f"--output={corpus}.out", *profile)
            print(f"{count:,} documents: {peak:.2f} GB, {seconds:.0f} s", flush=True)
            peaks.append(peak)
    print(f"Ratio of the peaks: {peaks[1] / peaks[0]:.2f}")


if __name__ == "__main__":
    main()
