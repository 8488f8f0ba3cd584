"""Makes Ctrl-C end a command, and be reported as what it is."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def interruptible(on_interrupt: Callable[[], None] = lambda: None) -> Iterator[None]:
    """After Ctrl-C, any error that leaves the block becomes KeyboardInterrupt.

    Beam wraps an interrupt in a RuntimeError, and it may break whatever code it lands in.
    """
    pressed, before = [], signal.getsignal(signal.SIGINT)

    def handle(*arguments: Any) -> None:
        pressed.append(True)
        on_interrupt()
        before(*arguments)  # type: ignore[misc, operator]

    # Only the main thread may set a handler, and a signal that is ignored stays ignored.
    handling = callable(before) and threading.current_thread() is threading.main_thread()
    if handling:
        signal.signal(signal.SIGINT, handle)
    try:
        yield
    except Exception as error:
        if pressed or _began_as_interrupt(error):
            raise KeyboardInterrupt from error
        raise
    finally:
        if handling:
            signal.signal(signal.SIGINT, before)


def _began_as_interrupt(error: BaseException | None) -> bool:
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def deadline(seconds: float, give_up: Callable[[], None]) -> Callable[[], None]:
    """Returns a function that starts a countdown, and that a signal handler may call."""
    started = threading.Event()

    def count_down() -> None:
        started.wait()
        threading.Event().wait(seconds)
        give_up()

    threading.Thread(target=count_down, daemon=True).start()
    return started.set
