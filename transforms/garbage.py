"""How often a process collects its garbage. This imports no Beam, so the command starts with it."""

import gc

_NEW_OBJECTS = 200_000  # Between two garbage collections.


def collect_garbage_seldom() -> None:
    """For the process. Each full collection searches all our caches, which hold no garbage."""
    young, *older = gc.get_threshold()
    if 0 < young < _NEW_OBJECTS:
        gc.set_threshold(_NEW_OBJECTS, *older)
