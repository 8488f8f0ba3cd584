"""The `ontobeam` command."""

import argparse
import errno
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from ontobeam.ontology.cache import cache_dir
from ontobeam.pipeline.commands import COMMANDS
from ontobeam.pipeline.commands.parsing import Parser, parse_command
from ontobeam.pipeline.errors import USER_ERRORS
from ontobeam.pipeline.interrupts import deadline, interruptible
from ontobeam.pipeline.terminal import printable
from ontobeam.transforms.errors import OutputError
from ontobeam.transforms.garbage import collect_garbage_seldom

_INTERRUPTED = 130
_SECONDS_TO_STOP = 15


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # Imports make many objects and no garbage.
        collect_garbage_seldom()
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
    # Only the program itself may end its process, and not a caller that passes its own `argv`.
    on_interrupt = deadline(_SECONDS_TO_STOP, _give_up) if argv is None else lambda: None
    args = argparse.Namespace()
    try:
        with interruptible(on_interrupt):
            args = parse_command(parser, sys.argv[1:] if argv is None else argv)
            _run(args)
    except (OSError, *USER_ERRORS) as error:
        return _fail(_describe(error, getattr(args, "output", None)))
    except KeyboardInterrupt:
        _fail("interrupted")
        return _INTERRUPTED
    return 0


def _give_up() -> None:
    """Ctrl-C can leave one of Beam's threads waiting for ever. A commit is safe against a kill."""
    os.write(2, b"ontobeam: error: interrupted; stopping without clearing up\n")
    os._exit(_INTERRUPTED)


def _describe(error: Exception, output: str | None) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    full = any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))
    if not full or isinstance(error, OutputError):
        return str(error)
    # Libraries don't say which file they were writing.
    places = {"--output": output, "ONTOBEAM_CACHE": cache_dir(), "TMPDIR": tempfile.gettempdir()}
    free = [
        f"{path} ({name}, {_free_bytes(Path(path)) / 1e6:,.0f} MB free now)"
        for name, path in places.items()
        if path and "://" not in str(path)
    ]
    return f"{error}; ontobeam writes to {', '.join(free)}"


def _free_bytes(path: Path) -> int:
    return shutil.disk_usage(next(p for p in (path, *path.absolute().parents) if p.exists())).free


def _run(args: argparse.Namespace) -> None:
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> int:
    print(f"ontobeam: error: {printable(message)}", file=sys.stderr)
    return 1


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(self.format(record)), file=sys.stderr)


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
    return "apache_beam" not in record.pathname or bool(os.environ.get("ONTOBEAM_DEBUG"))
