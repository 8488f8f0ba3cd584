"""The `ontobeam` command."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from ontobeam.pipeline.commands import COMMANDS
from ontobeam.pipeline.commands.parsing import Parser, parse_command
from ontobeam.pipeline.errors import USER_ERRORS


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(
        "ontobeam",
        description="Finds the diseases, chemicals, genes, species and processes in biomedical "
        "text, and links them to ontology concepts.",
        epilog="Try: ontobeam annotate abstracts.jsonl --output out",
    )
    parser.add_argument("--version", action="version", version=f"ontobeam {version('ontobeam')}")
    commands = parser.add_commands()
    for name in COMMANDS:
        import_module(f"ontobeam.pipeline.commands.{name}").add_to(commands)
    _log_progress()
    try:
        _run(parse_command(parser, sys.argv[1:] if argv is None else argv))
    except USER_ERRORS as error:
        return _fail(str(error))
    except OSError as error:
        named = error.filename and error.strerror
        return _fail(f"{error.filename}: {error.strerror}" if named else str(error))
    except KeyboardInterrupt:
        _fail("interrupted")
        return 130
    return 0


def _run(args: argparse.Namespace) -> None:
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> int:
    print(f"ontobeam: error: {message}", file=sys.stderr)
    return 1


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)


def _log_progress() -> None:
    ours = logging.getLogger("ontobeam")
    ours.handlers, ours.propagate = [_StandardError()], False
    ours.setLevel(logging.INFO)
    # Beam logs a step's traceback before raising the error that `main` reports.
    debugging = bool(os.environ.get("ONTOBEAM_DEBUG"))
    logging.getLogger("apache_beam").setLevel(logging.INFO if debugging else logging.CRITICAL)
    # What worker processes log is passed to the root logger.
    logging.getLogger().addFilter(_is_for_users)


def _is_for_users(record: logging.LogRecord) -> bool:
    if str(record.msg).startswith("apitools not found"):  # Beam, of BigQuery, which we don't use.
        return False
    return "apache_beam" not in record.pathname or bool(os.environ.get("ONTOBEAM_DEBUG"))
