"""Flags, paths and runs, and the two ways in from Python: `Annotator` and `Annotate`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontobeam.pipeline.annotator import Annotator
    from ontobeam.pipeline.graph import Annotate

__all__ = ["Annotate", "Annotator"]

_MODULES = {"Annotate": "graph", "Annotator": "annotator"}


def __getattr__(name: str) -> Any:
    # They bring in PyTorch and Beam, which `ontobeam --help` shouldn't wait for.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
