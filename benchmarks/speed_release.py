"""This checkout's speed over an earlier release's, on the same cores. See docs/performance.md."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from public_data import make_parser, vocab_flags
from speed_models import hardware, read_abstracts

_HERE = Path(__file__).resolve().parent
_MAIN = ["-c", "import sys; from ontobeam.pipeline.cli import main; sys.exit(main())"]
_REPLAY = [str(_HERE / "speed_replay.py"), "answers"]
_START_UP = 20  # Abstracts in the run whose time is taken off.


def check_out(commit: str, folder: Path) -> Path:
    command = ["git", "archive", commit, "models", "ontology", "pipeline", "transforms"]
    archive = subprocess.run(command, cwd=_HERE.parent, stdout=subprocess.PIPE, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder / "ontobeam", filter="data")
    return folder


def rate(
    program: Sequence[str],
    rows: Sequence[dict[str, str]],
    flags: Sequence[str],
    environment: Mapping[str, str],
    clock: Callable[[], float],
) -> float:
    """Abstracts a second, without start-up."""
    with tempfile.TemporaryDirectory() as scratch:

        def seconds(count: int) -> float:
            corpus = Path(scratch, "abstracts.jsonl")
            corpus.write_text("".join(f"{json.dumps(row)}\n" for row in rows[:count]))
            argv = ["annotate", str(corpus), "--output=out", "--overwrite", *flags]
            command, before = [sys.executable, *program, *argv], clock()
            subprocess.run(command, cwd=scratch, env=environment, stdout=sys.stderr, check=True)
            return clock() - before

        # The first run fills the cache, or records the networks' answers.
        seconds(len(rows) if program is _REPLAY else _START_UP)
        return (len(rows) - _START_UP) / (seconds(len(rows)) - seconds(_START_UP))


def cpu_seconds() -> float:
    return sum(os.times()[2:4])


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--abstracts", type=int, default=1200)
    parser.add_argument("--against", default="3cb2fc0", help="a commit; the default is 0.3.0")
    parser.add_argument("--vocab", action="append", help="in place of MeSH and the human genes")
    args = parser.parse_args()
    vocab = args.vocab or vocab_flags(args.data.resolve())
    flags = [f"--profile={args.profile}", "--device=cpu", *(f"--vocab={each}" for each in vocab)]
    rows = read_abstracts(args.data / "abstracts.jsonl.gz", args.abstracts)
    unrelated, one_core = [*flags, "--no-relations"], {"OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        earlier = os.environ | {"PYTHONPATH": str(check_out(args.against, Path(scratch)))}
        theirs = rate(_MAIN, rows, flags, earlier, time.perf_counter)
        rates = {
            "With `--no-relations`": (
                theirs,
                rate(_MAIN, rows, unrelated, os.environ, time.perf_counter),
            ),
            "With relations": (theirs, rate(_MAIN, rows, flags, os.environ, time.perf_counter)),
            "With the models' answers replayed, a CPU second": (
                rate(_REPLAY, rows, flags, earlier | one_core, cpu_seconds),
                rate(_REPLAY, rows, unrelated, os.environ | one_core, cpu_seconds),
            ),
        }
    print(f"{hardware()}\n\n| Abstracts a second | {args.against} | This checkout | Ratio |")
    print("|---|---|---|---|")
    for name, (theirs, ours) in rates.items():
        print(f"| {name} | {theirs:.1f} | {ours:.1f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
