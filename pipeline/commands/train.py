"""`ontobeam train`."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ontobeam.pipeline.commands import flags

_BASE_HELP = "compact, the default, for its biomedical base; or a BERT's hub id or folder"
_RESUMING = "After an interruption, the same command goes on from the last checkpoint."


def add_to(commands: Any) -> None:
    description = "Trains a model for a profile of your own."
    parser = commands.add_parser(
        "train", help="train or calibrate a model", description=description
    )
    models = parser.add_commands()

    base = _add_model(models, "pretrain", "a base model further, on unlabelled text", 1, 1e-4)
    base.add_argument("corpora", nargs="+", metavar="INPUT", help="documents, as for annotate")
    base.add_argument(
        "--masked-words",
        action="store_true",
        help="learn masked words alone, with letter case and spacing, as compact's base did",
    )
    base.add_argument(
        "--pieces",
        type=_at_least(0),
        default=0,
        metavar="N",
        help="first learn this many word pieces from the documents; implies --masked-words",
    )

    tagger = _add_model(models, "tagger", "the tagger, on annotated corpora", 4, 3e-4)
    tagger.add_argument(
        "corpora",
        nargs="+",
        metavar="CORPUS",
        help="a PubTator or BioC file, a folder of them, or CRAFT; each teaches only the types it "
        "labels",
    )
    _add_inputs(
        tagger,
        "--vocab",
        "TYPE=SOURCE",
        "a vocabulary whose names stand in for some of the type's mentions",
    )
    _add_inputs(
        tagger,
        "--names-from",
        "INPUT",
        "take only the names that these documents use and the corpora lack",
    )
    _add_inputs(tagger, "--once", "CORPUS", "a corpus to go through once in all, not once an epoch")
    _add_inputs(
        tagger,
        "--silver",
        "CORPUS",
        "the same for a machine-labelled one, which is left out of the last epoch",
    )
    flags.add_vocab_encoding(tagger)
    tagger.add_argument(
        "--teacher",
        metavar="NAME|FILE",
        help="a profile whose taggers' probabilities are learnt too (with --unlabelled: compact)",
    )
    _add_inputs(tagger, "--unlabelled", "INPUT", "documents that only the teacher labels")
    _add_layers(tagger, None)
    tagger.add_argument(
        "--types",
        metavar="A,B",
        help="the labels to learn, which may be your own (default: the corpora's built-in types)",
    )

    encoder = _add_model(models, "encoder", "the encoder, on synonyms and linked mentions", 5, 5e-4)
    encoder.set_defaults(batch_tokens=2048, train_embeddings=True)
    _add_synonyms(encoder, pairs=8000)
    _add_layers(encoder, 3)
    encoder.add_argument(
        "--teacher", metavar="NAME|FILE", help="a profile whose encoder's vectors are learnt too"
    )
    encoder.add_argument(
        "--hold-back",
        action="store_true",
        help="leave out the names that `train reranker --in-context` learns from",
    )
    encoder.add_argument(
        "--pooling",
        choices=("mean", "cls"),
        help="how pieces become one vector (default: as the base says, else mean)",
    )

    reranker = _add_model(models, "reranker", "the re-ranker, on retrieved candidates", 2, 3e-4)
    _add_synonyms(reranker, pairs=5000)
    _add_layers(reranker, 3)
    reranker.add_argument(
        "--in-context",
        action="store_true",
        help="learn to read the words around a mention, from the corpora; else two bare names",
    )
    reranker.add_argument(
        "--confidence-penalty",
        type=_at_least(0.0),
        default=0.1,
        metavar="BETA",
        help="the weight of the penalty on overconfident scores (default: %(default)s)",
    )

    relations = _add_model(models, "relations", "the relation model", 4, 2e-4)
    relations.set_defaults(batch_tokens=800)
    relations.add_argument(
        "corpora",
        nargs="+",
        metavar="CORPUS",
        help="a PubTator file with relation lines; each teaches only what it labels, and the model "
        "marks relations as freely as the first does",
    )
    for flag, what in (
        ("--once", "a corpus to go through once in all, not once an epoch"),
        ("--silver", "the same for a machine-labelled one, which is left out of the last epoch"),
        ("--dev", "a corpus, not trained on, to fit the probabilities and the threshold to"),
    ):
        _add_inputs(relations, flag, "CORPUS", what)
    _add_layers(relations, 4)

    context = models.add_parser(
        "context",
        help="learn a type's context model, and its mentions as names",
        description="Fits a regression over a candidate's name, definition and parents, keeps the "
        "corpora's mentions as names, and writes a new profile with a .context.json beside it.",
    )
    context.add_argument(
        "corpora", nargs="+", metavar="CORPUS", help="a PubTator or BioC file with ids, or CRAFT"
    )
    context.add_argument("--output", required=True, type=Path, metavar="FILE.toml")
    context.add_argument(
        "--names-only",
        action="store_true",
        help="learn only the mentions as names, and which of the vocabulary's names go unmarked",
    )
    _add_inputs(
        context,
        "--short-forms",
        "INPUT",
        "documents from which to learn what short forms usually stand for",
    )
    flags.add_vocab(context)
    flags.add_profile(context)
    context.set_defaults(run=run, model="context")

    calibrate = models.add_parser(
        "calibrate",
        help="fit a profile's probabilities and its default --min-score",
        description="Fits a profile's probabilities and its default --min-score to corpora that "
        "its models were not trained on, and writes a new profile.",
    )
    calibrate.add_argument(
        "corpora", nargs="+", metavar="CORPUS", help="a PubTator or BioC file with ids"
    )
    calibrate.add_argument("--output", required=True, type=Path, metavar="FILE.toml")
    flags.add_linking(calibrate)
    calibrate.set_defaults(run=run, model="calibrate")


def _add_model(
    models: Any, name: str, what: str, epochs: int, learning_rate: float
) -> argparse.ArgumentParser:
    parser = models.add_parser(name, help=what, description=f"Trains {what}. {_RESUMING}")
    add = parser.add_argument
    add("--output", required=True, type=Path, metavar="DIR", help="a folder for the model")
    add("--base", default="compact", help=_BASE_HELP)
    add("--epochs", type=_at_least(1), default=epochs, help="default: %(default)s")
    add("--learning-rate", type=_at_least(0.0), default=learning_rate, help="default: %(default)s")
    add("--batch-tokens", type=_at_least(1), default=1300, help="default: %(default)s")
    add("--seed", type=_at_least(0), default=0, help="default: %(default)s")
    add(
        "--train-embeddings",
        action=argparse.BooleanOptionalAction,
        default=False,
        help="train the word embeddings too (default: only an encoder's)",
    )
    add("--bfloat16", action="store_true", help="quicker on processors and GPUs that have it")
    add("--checkpoint-seconds", type=_at_least(0.0), default=120, help="default: %(default)s")
    flags.add_device(parser)
    parser.set_defaults(run=run, model=name)
    return parser


def _add_layers(parser: argparse.ArgumentParser, of_compact: int | None) -> None:
    default = f"{of_compact} of compact's, or all of another's" if of_compact else "all"
    parser.set_defaults(compact_layers=of_compact)
    parser.add_argument(
        "--layers",
        type=_at_least(1),
        help=f"how many of the base's lowest layers to keep (default: {default})",
    )


def _add_inputs(parser: argparse.ArgumentParser, flag: str, metavar: str, what: str) -> None:
    parser.add_argument(
        flag, action="append", default=[], metavar=metavar, help=f"{what}; repeatable"
    )


def _add_synonyms(parser: argparse.ArgumentParser, pairs: int) -> None:
    parser.add_argument(
        "corpora",
        nargs="*",
        metavar="CORPUS",
        help="a PubTator or BioC file with ids, whose mentions are learnt beside the synonyms",
    )
    _add_inputs(
        parser,
        "--silver",
        "CORPUS",
        "a machine-labelled one, whose ids are trusted only where they are likely",
    )
    flags.add_vocab(parser)
    parser.add_argument(
        "--profile",
        default="compact",
        metavar="NAME|FILE",
        help="the profile whose encoder retrieves the candidates (default: compact)",
    )
    parser.add_argument(
        "--pairs",
        type=_at_least(0),
        default=pairs,
        help="synonyms a type: each epoch, or in all with --in-context (default: %(default)s)",
    )


def _at_least(least: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = type(least)(text)
        if not least <= value < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return value

    return number


def run(args: argparse.Namespace) -> None:
    if args.model == "calibrate":
        from ontobeam.pipeline.training.calibrating import calibrate as train
    elif args.model == "context":
        from ontobeam.pipeline.training.contexts import train_context as train
    else:
        from ontobeam.pipeline.training.models import train
    train(args)
