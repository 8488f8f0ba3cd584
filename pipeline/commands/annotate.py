"""`ontobeam annotate`."""

import argparse
from typing import Any

from ontobeam.pipeline.commands import flags


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "annotate",
        help="find and link the mentions in documents, and write them to Parquet",
        description="Finds the mentions in documents, links them, and writes the tables mentions, "
        "documents, concepts and errors as Parquet, with a manifest.json.",
        epilog="Beam's own flags, such as --runner, may be added. Example: ontobeam annotate "
        "pubmed26n0001.xml.gz --output out --vocab starter --vocab gene=human-genes",
    )
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a file, folder, glob or URL, compressed or not: PubMed XML or .nbib, RIS, PubTator, "
        "BioC, plain text, or JSON Lines, CSV, xlsx or Parquet with id or pmid, and text or title "
        "and abstract",
    )
    parser.add_argument("--output", required=True, metavar="DIR", help="the folder for the result")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier result in DIR")
    flags.add_types(parser)
    flags.add_linking(parser)
    flags.add_min_score(parser)
    parser.add_argument(
        "--given-spans",
        action="store_true",
        help="link the spans that the input carries (PubTator, BioC), and tag nothing",
    )
    parser.set_defaults(run=run, beam_flags={})


def run(args: argparse.Namespace) -> None:
    from ontobeam.pipeline.errors import UsageError
    from ontobeam.pipeline.options import check_options
    from ontobeam.transforms.inputs import find_inputs

    if not args.output:
        raise UsageError("--output is empty")
    options = check_options(**flags.run_options(args))
    inputs = find_inputs(args.inputs, exclude=args.output)

    # These take seconds to import, which a mistyped path or flag shouldn't wait for.
    from ontobeam.pipeline.run import annotate_files
    from ontobeam.pipeline.runners import pipeline_options
    from ontobeam.pipeline.summary import summarize

    beam_options = pipeline_options(args.beam_flags)
    manifest = annotate_files(inputs, options, args.output, args.overwrite, beam_options)
    print(summarize(manifest, args.output))
