"""`ontobeam evidence`."""

import argparse
import logging
import re
from typing import Any

from ontobeam.pipeline.commands.export import report_written
from ontobeam.pipeline.commands.query import check_table_name
from ontobeam.pipeline.errors import UsageError

_PRINTED = 20
_LARGEST = 1_000_000_000

_log = logging.getLogger(__name__)


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "evidence",
        help="read a concept's sentences, or rank what is mentioned with it",
        description="Prints the sentences that mention a concept or any kind of it. With --with, "
        "ranks the concepts that share those sentences. Sharing a sentence is no claim of cause.",
        epilog='Example: ontobeam evidence out "acute kidney injury" --with chemical',
    )
    parser.add_argument("folder", metavar="DIR", help="the output of a run, or a refreshed corpus")
    parser.add_argument(
        "concept",
        nargs="?",
        metavar="CONCEPT",
        help="a name, synonym, id or cross-reference; without it, --with counts in all documents",
    )
    parser.add_argument(
        "--with",
        dest="partners",
        action="append",
        metavar="TYPE|CONCEPT",
        help="rank the concepts of this type, or of this concept's branch; repeatable",
    )
    parser.add_argument(
        "--scope",
        choices=("sentence", "document"),
        default="sentence",
        help="what the two must share (default: sentence)",
    )
    parser.add_argument("--years", metavar="FROM-TO", help="such as 2015-2020, 2015- or 2020")
    parser.add_argument("--include-negated", action="store_true", help="keep denied mentions")
    parser.add_argument(
        "--exclude-uncertain", action="store_true", help="leave out mentions that are only supposed"
    )
    parser.add_argument(
        "--sort",
        choices=("association", "documents"),
        default="association",
        help="what to rank by (default: association)",
    )
    parser.add_argument(
        "--limit",
        type=int,
        metavar="N",
        help=f"the most sentences or, with --with, concepts (default: {_PRINTED}; in a file, all)",
    )
    parser.add_argument(
        "--sentences",
        type=int,
        default=3,
        metavar="N",
        help="the sentences to quote for each ranked concept (default: 3)",
    )
    parser.add_argument("--output", metavar="FILE", help="write to FILE.csv or FILE.parquet")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    _check(args)
    years = None if args.years is None else _years(args.years)

    from ontobeam.pipeline.results.evidence import Question, find_evidence
    from ontobeam.pipeline.results.querying import interruptibly, save
    from ontobeam.pipeline.results.views import open_result
    from ontobeam.pipeline.results.wording import answer_lines, summary_lines

    question = Question(
        concept=args.concept,
        partners=tuple(args.partners or ()),
        years=years,
        by_document=args.scope == "document",
        include_negated=args.include_negated,
        exclude_uncertain=args.exclude_uncertain,
        by_count=args.sort == "documents",
        limit=args.limit or (None if args.output else _PRINTED),
        sentences=args.sentences,
    )

    def ask() -> None:
        answer = find_evidence(result, question)
        summary = "\n".join(summary_lines(question, answer))
        if args.output:
            _log.info("%s", summary)
            report_written(args.output, save(result, answer.rows, args.output, args.overwrite))
        else:
            print(summary)
            for line in answer_lines(answer):
                print(line)
        if question.limit and answer.total > question.limit:
            _log.info("These are the first %s: raise --limit for more", f"{question.limit:,}")

    with open_result(args.folder) as result:
        interruptibly(result, ask)


def _check(args: argparse.Namespace) -> None:
    check_table_name(args.output)
    if args.concept is None and not args.partners:
        raise UsageError("give a CONCEPT, or --with TYPE to count that type's concepts")
    if args.scope == "document" and not args.partners:
        raise UsageError("--scope document needs --with")
    if args.limit is not None and not 1 <= args.limit <= _LARGEST:
        raise UsageError(f"--limit must be from 1 to {_LARGEST:,}")
    if not 0 <= args.sentences <= _LARGEST:
        raise UsageError(f"--sentences must be from 0 to {_LARGEST:,}")


def _years(given: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{4})?\s*([-–:]?)\s*(\d{4})?\s*", given)
    if not match or not (match[1] or match[3]):
        raise UsageError(f"--years {given}: write 2015-2020, 2015-, -2020 or 2020")
    first = int(match[1] or 0)
    last = int(match[3] or (9999 if match[2] else first))
    if first > last:
        raise UsageError(f"--years {given}: the first year is after the last")
    return first, last
