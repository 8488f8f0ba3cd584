"""The speed of several worker processes, over that of one process that has one core."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from public_data import make_parser, vocab_flags
from speed import annotate
from speed_models import hardware, read_abstracts

Rows = Sequence[dict[str, str]]


class Speed(NamedTuple):
    rate: float  # Abstracts a second, without start-up.
    start_up: float  # Seconds.


def measure(
    rows: Rows, few: int, flags: Sequence[str], workers: int, output: Path | None = None
) -> Speed:
    """Each worker gets a file of its own, so that they have equal shares."""
    if workers > 1:
        flags = [*flags, "--direct_running_mode=multi_processing"]
        flags += [f"--direct_num_workers={workers}"]
    short = annotate(rows[:few], flags, files=workers)
    long = annotate(rows, flags, files=workers, output=output)
    if long.seconds <= short.seconds:
        raise SystemExit("start-up hides the work: give more --abstracts")
    return Speed((len(rows) - few) / (long.seconds - short.seconds), short.seconds)


def sample_parser(description: str, abstracts: int) -> argparse.ArgumentParser:
    parser = make_parser(description)
    add = parser.add_argument
    add("--abstracts", type=int, default=abstracts)
    add("--start-up", type=int, default=32, help="the abstracts in the run that measures start-up")
    add("--vocab", action="append", help="TYPE=SOURCE, in place of MeSH and the human genes")
    return parser


def read_sample(args: argparse.Namespace, workers: Sequence[int]) -> tuple[Rows, list[str]]:
    """The abstracts, and the flags that all the runs have."""
    if not 0 < min(workers) <= max(workers) <= args.start_up < args.abstracts:
        raise SystemExit("give 0 < --workers <= --start-up < --abstracts")
    vocab = args.vocab or vocab_flags(args.data)
    flags = [f"--profile={args.profile}", *(f"--vocab={each}" for each in vocab)]
    return read_abstracts(args.data / "abstracts.jsonl.gz", args.abstracts), flags


def main() -> None:
    parser = sample_parser(__doc__, 4000)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    if not 1 < args.workers <= len(cores):
        parser.error("this needs Linux, at least two --workers, and a core for each")
    rows, flags = read_sample(args, [args.workers])
    flags.append("--device=cpu")
    annotate(rows[: args.start_up], flags)  # Fills the cache of indexes and exported models.
    print(f"{hardware()}\n")
    os.environ["OMP_NUM_THREADS"] = "1"
    speeds = {}
    for workers in (1, args.workers):
        os.sched_setaffinity(0, cores[:workers])  # The runs inherit it.
        speeds[workers] = measure(rows, args.start_up, flags, workers)
    print("| Processes, and cores | Abstracts a second | Over one | Start-up |\n|---|---|---|---|")
    for workers, (rate, start_up) in speeds.items():
        print(f"| {workers} | {rate:.1f} | {rate / speeds[1].rate:.2f} | {start_up:.1f} s |")


if __name__ == "__main__":
    main()
