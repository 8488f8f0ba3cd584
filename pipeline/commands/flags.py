"""The flags that several commands share."""

import argparse
from typing import Any

from ontobeam.ontology.catalog import CATALOG


def add_vocab(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vocab",
        action="append",
        default=[],
        metavar="TYPE=SOURCE|SET",
        help="what to link a type to: a file (OBO, OBO Graphs JSON, MeSH XML, CTD, gene_info, "
        "HGNC, Cellosaurus, or a table with id and name), a taxonomy dump's folder, a URL, or "
        f"{', '.join(CATALOG)}. SOURCE#ID keeps that concept and its descendants. Repeatable; the "
        "earlier source wins a shared name. A TYPE of your own is found by its names. "
        "The SET bundled, used when there is no --vocab, is pinned and comes by pip; starter is "
        "its diseases alone; standard downloads a fuller vocabulary for every type",
    )
    add_vocab_encoding(parser)


def add_vocab_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vocab-encoding",
        metavar="NAME",
        help="of the vocabularies that are plain tables, such as cp1252 (default: UTF-8)",
    )


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device",
        choices=("auto", "cpu", "cuda"),
        default="auto",
        help="auto, the default, takes a GPU if there is one",
    )


def add_linking(parser: argparse.ArgumentParser) -> None:
    add_vocab(parser)
    parser.add_argument(
        "--known-mentions",
        action="append",
        default=[],
        metavar="FILE",
        help="an annotated corpus (PubTator, BioC) whose mentions become names of their concepts, "
        "ahead of the vocabulary's own; repeatable",
    )
    parser.add_argument(
        "--overrides",
        metavar="FILE",
        help="your corrections: a table that links a string to a concept, or forbids a string or "
        "a link. The report saves one",
    )
    add_profile(parser)


def add_profile(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--profile",
        default="compact",
        metavar="NAME|FILE",
        help="the models: compact (the default), biobert, or a TOML file of your own",
    )
    add_device(parser)


def add_types(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--types",
        action="append",
        metavar="A,B",
        help="only these types (default: disease, chemical, gene, species, process, variant, "
        "cell_line, cell_type, and your own)",
    )


def add_min_score(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--min-score",
        type=float,
        metavar="P",
        help="leave a mention unlinked below this probability; 0 links everything "
        "(default: the profile's)",
    )


def add_relations(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-relations",
        dest="relations",
        action="store_false",
        help="don't look for relations between the concepts, which saves time",
    )


def run_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `check_options` and `Annotator`, as far as the command has them."""
    names = ("vocab", "types", "profile", "known_mentions", "min_score", "given_spans", "device")
    return {"relations": False} | {
        name: getattr(args, name)
        for name in (*names, "overrides", "vocab_encoding", "relations")
        if name in args
    }
