"""The cost of everything but the networks, beside an earlier release's. See docs/performance.md."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from public_data import make_parser, vocab_flags
from speed_models import hardware, read_abstracts

_HERE = Path(__file__).parent
_START_UP = 20  # Abstracts in the run whose time is taken off.


def check_out(commit: str, folder: Path) -> Path:
    command = ["git", "archive", commit, "models", "ontology", "pipeline", "transforms"]
    archive = subprocess.run(command, cwd=_HERE.parent, stdout=subprocess.PIPE, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder / "ontobeam", filter="data")
    return folder


def replayed_rate(
    rows: Sequence[dict[str, str]], flags: Sequence[str], environment: Mapping[str, str]
) -> float:
    """Abstracts for each second of CPU time."""
    with tempfile.TemporaryDirectory() as scratch:

        def cpu_seconds(count: int) -> float:
            corpus = Path(scratch, "abstracts.jsonl")
            corpus.write_text("".join(f"{json.dumps(row)}\n" for row in rows[:count]))
            replay = [sys.executable, str(_HERE / "speed_replay.py"), f"{scratch}/answers"]
            argv = ["annotate", str(corpus), f"--output={scratch}/out", "--overwrite", *flags]
            before = sum(os.times()[2:4])
            subprocess.run([*replay, *argv], env=environment, stdout=sys.stderr, check=True)
            return sum(os.times()[2:4]) - before

        cpu_seconds(len(rows))  # Records the answers.
        return (len(rows) - _START_UP) / (cpu_seconds(len(rows)) - cpu_seconds(_START_UP))


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--abstracts", type=int, default=3000)
    parser.add_argument("--against", default="9c41cd4", help="a commit; the default is 0.2.0")
    parser.add_argument("--vocab", action="append", help="in place of MeSH and the human genes")
    args = parser.parse_args()
    vocab = args.vocab or vocab_flags(args.data.resolve())
    flags = [f"--profile={args.profile}", "--device=cpu", *(f"--vocab={each}" for each in vocab)]
    rows = read_abstracts(args.data / "abstracts.jsonl.gz", args.abstracts)
    one_core = os.environ | {"OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        earlier = {"PYTHONPATH": str(check_out(args.against, Path(scratch)))}
        theirs = replayed_rate(rows, flags, one_core | earlier)
    ours = replayed_rate(rows, flags, one_core)
    print(f"{hardware()}\n\n| | Abstracts a CPU second | Over the first |\n|---|---|---|")
    for name, rate in {args.against: theirs, "This checkout": ours}.items():
        print(f"| {name} | {rate:.0f} | {rate / theirs:.2f} |")


if __name__ == "__main__":
    main()
