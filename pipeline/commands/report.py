"""`ontobeam report`."""

import argparse
from typing import Any

from ontobeam.pipeline.errors import UsageError

_MOST_DOCUMENTS = 100_000


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "report",
        help="write a result as a page to read, search and correct",
        description="Writes one HTML file that works offline: totals for the whole result, and a "
        "sample of its documents with their mentions marked. Corrections clicked in it are saved "
        "as a file for --overrides.",
        epilog="Example: ontobeam report out --output report.html",
    )
    parser.add_argument("folder", metavar="DIR", help="the output of a run, or a refreshed corpus")
    parser.add_argument("--output", required=True, metavar="FILE.html", help="the page to write")
    parser.add_argument(
        "--documents",
        type=int,
        default=1000,
        metavar="N",
        help="the documents to show, as far as they fit in 20 MB; 0 for totals alone "
        "(default: 1000)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace FILE.html if it exists")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    if not args.output.lower().endswith((".html", ".htm")):
        raise UsageError(f"--output {args.output}: the name must end in .html")
    if not 0 <= args.documents <= _MOST_DOCUMENTS:
        raise UsageError(f"--documents must be from 0 to {_MOST_DOCUMENTS}")

    from ontobeam.pipeline.report.page import write_report
    from ontobeam.pipeline.results.querying import interruptibly
    from ontobeam.pipeline.results.views import open_result

    def write() -> None:
        write_report(result, args.output, args.documents, args.overwrite)

    with open_result(args.folder) as result:
        interruptibly(result, write)
