"""`ontobeam index`."""

import argparse
from typing import Any

from ontobeam.pipeline.commands import flags


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "index",
        help="download and index vocabularies ahead of a run",
        description="Downloads vocabularies and builds their indexes into the cache, which "
        "ONTOBEAM_CACHE moves. Other commands do this on first use, so it is never required.",
        epilog="Example: ontobeam index --vocab disease=mondo --vocab gene=human-genes",
    )
    flags.add_linking(parser)
    parser.set_defaults(run=run, given_spans=True)  # A type needs no tagger to be indexed.


def run(args: argparse.Namespace) -> None:
    from ontobeam.pipeline.options import check_options

    options = check_options(**flags.run_options(args))

    from ontobeam.pipeline.indexes import prepare_indexes

    for entity_type, index in prepare_indexes(options).items():
        print(f"{entity_type}: {index.concepts:,} concepts, {index.names:,} names")
        for source in index.sources:
            release = f", release {source['release']}" if source["release"] else ""
            left_out = "".join(
                f"; left out as {why}: {n:,}" for why, n in source["left_out"].items()
            )
            print(f"  from {source['name']}{release}{left_out}")
        print(f"  in {index.location}")
