"""Indexing beside the bare encoder or an earlier release, and the `standard` set's memory."""

import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from public_data import VOCABULARIES, make_parser, vocab_flags
from speed_models import hardware, read_abstracts
from speed_stages import run_ontobeam

from ontobeam.models.encoder import Encoder
from ontobeam.models.profile import Profile, load_profile
from ontobeam.ontology.cache import cache_dir
from ontobeam.ontology.index import Index, build_index, cached_index
from ontobeam.ontology.lexicon import entries_of
from ontobeam.ontology.sources import fetch_source, parse_vocab_flags, read_source

GO = "vocab/go-2015-07-11.obo.gz"
PLANTS = "vocab/viridiplantae"
QUERIES = 500
# Runs in either release. A sample is indexed by the rules for the large vocabulary that it is from.
TIMED_INDEXING = """
import contextlib, sys, time
from ontobeam.pipeline.indexes import prepare_indexes
from ontobeam.pipeline.options import check_options
with contextlib.suppress(ImportError):
    from ontobeam.ontology import selection
    selection.SMALL_VOCABULARY = 0
for flag in sys.argv[2:]:
    start = time.process_time()
    prepare_indexes(check_options([flag], profile=sys.argv[1]))
    print(time.process_time() - start)
"""


class CountingEncoder(Encoder):
    encoded = 0

    def encode(self, names: Sequence[str]) -> np.ndarray:
        self.encoded += len(names)
        return super().encode(names)


def print_indexing(data: Path, profile: Profile, counts: Sequence[int]) -> None:
    """For samples of MeSH's chemical names, each in an empty cache."""
    (spec,) = parse_vocab_flags([f"chemical={data / VOCABULARIES['chemical']}"])
    entries = list(entries_of([read_source(fetch_source(spec)).concepts]))
    random.Random(0).shuffle(entries)
    encoder = CountingEncoder(profile.encoder, cache_dir())
    print(
        "\n| Names | Seconds | Of the bare encoder's rate | Size | A search | With 1% new names |"
    )
    print("|---|---|---|---|---|---|")
    for count in counts:
        sample = entries[:count]
        names = sorted({encoder.fold(entry.name.text) for entry in sample[:8192]})
        encoder.encode(names[::4])
        start = time.perf_counter()
        encoder.encode(names)
        bare = len(names) / (time.perf_counter() - start)
        queries = [f"{name} salt" for name in names[:: len(names) // QUERIES + 1]]
        vectors = encoder.encode(queries)
        with tempfile.TemporaryDirectory() as cache:
            taken: list[tuple[float, int]] = []
            for release in (sample[len(sample) // 100 :], sample):
                build = partial(build_index, entries=release, encoder=encoder, sources=[], title="")
                encoder.encoded, start = 0, time.perf_counter()
                built = cached_index(Path(cache), len(taken), build)
                taken.append((time.perf_counter() - start, encoder.encoded))
            index, start = Index(built, encoder.fingerprint), time.perf_counter()
            index.search_all(queries, vectors, 20)
            search = (time.perf_counter() - start) / len(queries)
            size = sum(path.stat().st_size for path in Path(built.location).iterdir())
        (first, encoded), (again, new) = taken
        print(
            f"| {encoded:,} | {first:.0f} | {encoded / first / bare:.0%} | {size / 1e6:,.0f} MB "
            f"| {search * 1000:.1f} ms | {again:.0f} s, {new:,} encoded |",
            flush=True,
        )


def write_sample(source: Path, target: Path, one_in: int) -> None:
    """A seeded sample of a table's rows, in which a concept that has children keeps one."""
    with gzip.open(source, "rt", encoding="utf-8") as lines:
        header, *rows = (line.rstrip("\n").split("\t") for line in lines)
    sample = random.Random(0).sample(rows, len(rows) // one_in)
    if "parents" in header:
        column = header.index("parents")
        parents = {parent for row in rows for parent in row[column].split("|")}
        sample[0][column] = "|".join(row[0] for row in sample if row[0] in parents)
    target.write_text("".join("\t".join(row) + "\n" for row in (header, *sample)), "utf-8")


def print_against_release(data: Path, profile: str, release: Path, one_in: int) -> None:
    """CPU seconds, less those that one name takes, which are for loading the encoder."""
    kinds, seconds = ("chemical", "gene"), []
    with tempfile.TemporaryDirectory() as scratch:
        flags = []
        for name in ("first", "second"):
            Path(scratch, name).write_text(f"id,name\n1,{name}\n")
            flags.append(f"disease={scratch}/{name}")
        for kind in kinds:
            write_sample(data / VOCABULARIES[kind], Path(scratch, kind), one_in)
            flags.append(f"{kind}={scratch}/{kind}")
        for code in ({"PYTHONPATH": str(release)}, {}):
            cache = Path(tempfile.mkdtemp(dir=scratch))
            (cache / "models").symlink_to(cache_dir() / "models")
            command = [sys.executable, "-P", "-c", TIMED_INDEXING, profile, *flags]
            env = os.environ | code | {"ONTOBEAM_CACHE": str(cache)}
            _, loading, *own = map(float, subprocess.check_output(command, env=env).split())
            seconds.append([each - loading for each in own])
    print(f"\n| One in {one_in} of | The release | Now | Ratio |\n|---|---|---|---|")
    for kind, old, new in zip((*kinds, "both"), *([*s, sum(s)] for s in seconds), strict=True):
        print(f"| {kind} | {old:.1f} s | {new:.1f} s | {new / old:.2f} |")


def write_taxonomy(plants: Path, folder: Path, copies: int) -> None:
    """A stand-in of the whole taxonomy's size: the plants again and again, under other names."""
    for table in ("names.dmp", "nodes.dmp"):
        with (folder / table).open("w", encoding="utf-8") as file:
            for copy in range(copies):
                prefix = f"{ascii_lowercase[copy % 26]}{ascii_lowercase[copy // 26]}" * bool(copy)
                with gzip.open(plants / f"{table}.gz", "rt", encoding="utf-8") as lines:
                    for taxon, second, rest in (line.split("\t|\t", 2) for line in lines):
                        if table == "nodes.dmp":
                            second = str(int(second) + copy * 10**8)
                        else:  # In each word, so that the forms like "A. thaliana" differ too.
                            second = second.replace(" ", f"{prefix} ") + prefix
                        file.write("\t|\t".join((str(int(taxon) + copy * 10**8), second, rest)))


def print_standard_memory(data: Path, profile: str, copies: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (taxonomy := Path(scratch, "taxonomy")).mkdir()
        write_taxonomy(data / PLANTS, taxonomy, copies)
        vocab = [*vocab_flags(data), f"process={data / GO}", f"species={taxonomy}"]
        flags = [f"--profile={profile}", *(f"--vocab={each}" for each in vocab)]
        corpus = Path(scratch, "abstracts.jsonl")
        rows = read_abstracts(data / "abstracts.jsonl.gz", 2000)
        corpus.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        building = run_ontobeam("index", *flags)
        running = run_ontobeam("annotate", str(corpus), f"--output={scratch}/out", *flags)
    print(
        f"Building the indexes not yet cached: {building.peak_gb:.1f} GB, {building.seconds:.0f} s"
    )
    print(f"Annotating {len(rows):,} abstracts: {running.peak_gb:.1f} GB")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--names", type=int, nargs="*", default=[42_000, 420_000])
    parser.add_argument(
        "--standard",
        type=int,
        metavar="COPIES",
        help="measure the standard set's memory, with this many copies of the plants as taxonomy",
    )
    parser.add_argument(
        "--release",
        type=Path,
        metavar="FOLDER",
        help="compare with the earlier release whose package ontobeam is in this folder",
    )
    parser.add_argument("--one-in", type=int, default=20, help="of the concepts, for --release")
    args = parser.parse_args()
    print(hardware())
    if args.release:
        print_against_release(args.data, args.profile, args.release, args.one_in)
    elif args.standard:
        print_standard_memory(args.data, args.profile, args.standard)
    else:
        print_indexing(args.data, load_profile(args.profile), args.names)


if __name__ == "__main__":
    main()
