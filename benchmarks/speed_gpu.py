"""The speed of `ontobeam annotate` on a GPU, and how far its rows agree with a CPU's."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from speed import annotate
from speed_models import hardware
from speed_processes import measure, read_sample, sample_parser

from ontobeam.models.runtime import usable_cores

Links = dict[tuple, set[str | None]]  # A span's concepts.


def read_links(run: Path) -> Links:
    links: Links = {}
    columns = ["doc_id", "start", "end", "entity_type", "concept_id"]
    for row in pq.read_table(run / "mentions", columns=columns).to_pylist():
        *span, concept = row.values()
        links.setdefault(tuple(span), set()).add(concept)
    return links


def agreement(ours: Links, theirs: Links) -> tuple[float, float]:
    """The share of either's spans that both have, and the share of those with the same links."""
    if not (both := ours.keys() & theirs.keys()):
        return 0, 0
    same = sum(ours[span] == theirs[span] for span in both)
    return len(both) / len(ours.keys() | theirs.keys()), same / len(both)


def gpu_name() -> str:
    if not shutil.which("nvidia-smi"):
        return "no GPU that nvidia-smi names"
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    return subprocess.run(query, capture_output=True, text=True).stdout.partition("\n")[0]


def main() -> None:
    parser = sample_parser(__doc__, 15_000)
    add = parser.add_argument
    add("--workers", type=int, nargs="+", default=[1, usable_cores()], help="a run for each")
    add("--compared", type=int, default=800, help="the abstracts that a CPU annotates too")
    args = parser.parse_args()
    if not 0 < args.compared <= args.abstracts:
        parser.error("give 0 < --compared <= --abstracts")
    rows, flags = read_sample(args, args.workers)
    compared, on_gpu = rows[: args.compared], [*flags, "--device=cuda"]
    ids = {str(row["pmid"]) for row in compared}
    annotate(rows[: args.start_up], on_gpu)  # Fills the cache, and stops if there is no GPU.
    lines = []
    with tempfile.TemporaryDirectory() as scratch:
        annotate(compared, [*flags, "--device=cpu"], output=Path(scratch, "cpu"))
        expected = read_links(Path(scratch, "cpu"))
        for workers in dict.fromkeys(args.workers):
            output = Path(scratch, str(workers))
            rate, start_up = measure(rows, args.start_up, on_gpu, workers, output)
            found = {span: own for span, own in read_links(output).items() if span[0] in ids}
            spans, links = agreement(found, expected)
            lines.append(
                f"| {workers} | {rate:.1f} | {start_up:.1f} s | {spans:.1%} | {links:.1%} |"
            )
    print(f"{hardware()}; {gpu_name()}\n")
    print("| Processes | Abstracts a second | Start-up | Spans as on a CPU | Their links too |")
    print("|---|---|---|---|---|", *lines, sep="\n")


if __name__ == "__main__":
    main()
