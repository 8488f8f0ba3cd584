"""Flags, paths and runs, and the two ways in from Python: `Annotator` and `Annotate`."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontobeam.pipeline.annotator import Annotator
    from ontobeam.pipeline.errors import USER_ERRORS
    from ontobeam.pipeline.graph import Annotate
    from ontobeam.transforms.documents import Annotation, Document, to_arrow, to_pandas
    from ontobeam.transforms.mentions import Mention

__all__ = [
    "USER_ERRORS",
    "Annotate",
    "Annotation",
    "Annotator",
    "Document",
    "Mention",
    "to_arrow",
    "to_pandas",
]

_MODULES = {
    "Annotate": "pipeline.graph",
    "Annotator": "pipeline.annotator",
    "Annotation": "transforms.documents",
    "Document": "transforms.documents",
    "Mention": "transforms.mentions",
    "USER_ERRORS": "pipeline.errors",
    "to_arrow": "transforms.documents",
    "to_pandas": "transforms.documents",
}

# Beam says this of BigQuery, which we don't use, as soon as it is imported.
logging.getLogger().addFilter(lambda record: not str(record.msg).startswith("apitools not found"))


def __getattr__(name: str) -> Any:
    # They bring in PyTorch and Beam, which `ontobeam --help` shouldn't wait for.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"ontobeam.{_MODULES[name]}"), name)
