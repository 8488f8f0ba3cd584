"""Keeps every released import path working, from one table."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from types import CodeType, ModuleType
from typing import Any

# A released module, and the modules that hold its names now. It may still exist and keep some.
MOVED = {
    "pipeline.calibrating": "pipeline.training.calibrating",
    "pipeline.contexts": "pipeline.training.contexts",
    "pipeline.corpus.listing": "transforms.pubmed.listing",
    "pipeline.corpus.sequence": "transforms.pubmed.sequence",
    "pipeline.destinations": "pipeline.results.destinations",
    "pipeline.exporting": "pipeline.results.exporting",
    "pipeline.gpu_stages": "pipeline.runners.gpu_stages",
    "pipeline.labelling": "pipeline.training.labelling",
    "pipeline.local_workers": "pipeline.runners.local_workers",
    "pipeline.querying": "pipeline.results.querying",
    "pipeline.results": "pipeline.results.views",
    "pipeline.runner_flags": "pipeline.runners.flags",
    "pipeline.runners": "pipeline.runners.launch",
    "pipeline.saving": "pipeline.results.saving",
    "pipeline.training": "pipeline.training.models",
    "pipeline.weak_labels": "pipeline.training.weak_labels",
    "pipeline.worker_pool": "pipeline.runners.worker_pool",
    "transforms.ahead": "transforms.running",
    "transforms.artifacts": "transforms.storage.artifacts",
    "transforms.caching": "transforms.linking.caching",
    "transforms.composites": "transforms.text.composites",
    "transforms.corpus.downloads": "transforms.pubmed.files",
    "transforms.corpus.store": "transforms.storage.store",
    "transforms.counts": "transforms.storage.counts",
    "transforms.downloading": "transforms.pubmed.inputs",
    "transforms.eutils": "transforms.pubmed.eutils",
    "transforms.evidence": "transforms.linking.evidence",
    "transforms.fetching": "transforms.pubmed.searches",
    "transforms.formats.reading": "transforms.formats.records",
    "transforms.formats.settings": "transforms.formats.registry",
    "transforms.fragments": "transforms.text.fragments",
    "transforms.handler": "transforms.running",
    "transforms.indexed": "transforms.running",
    "transforms.inference": "transforms.running",
    "transforms.inputs": "transforms.formats.inputs",
    "transforms.layout": "transforms.storage.layout transforms.storage.manifests",
    "transforms.marking": "transforms.writers.marking",
    "transforms.names": "transforms.text.names",
    "transforms.notebook": "transforms.writers.notebook transforms.documents",
    "transforms.output": "transforms.storage.output",
    "transforms.overrides": "transforms.linking.overrides",
    "transforms.read": "transforms.storage.chunks",
    "transforms.readings": "transforms.linking.readings",
    "transforms.respelling": "transforms.text.respelling",
    "transforms.search": "transforms.linking.search",
    "transforms.short_forms": "transforms.text.short_forms",
    "transforms.spans": "transforms.text.spans",
    "transforms.species": "transforms.linking.species",
    "transforms.tables": "transforms.storage.tables transforms.documents",
    "transforms.winners": "transforms.storage.winners",
}


def _homes(module: str) -> list[str]:
    return [f"ontobeam.{home}" for home in MOVED[module.removeprefix("ontobeam.")].split()]


def _moved_name(module: str, name: str) -> Any:
    if not name.startswith("__"):
        for home in map(import_module, _homes(module)):
            if hasattr(home, name):
                return getattr(home, name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _Remaining(SourceFileLoader):
    """Loads a module that has lost some names, and looks for those in their new homes."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_moved_name, self.name)


class ReleasedNames:
    """An import finder, and the loader of the modules that are gone."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not (name.startswith("ontobeam.") and name.removeprefix("ontobeam.") in MOVED):
            return None
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin):
            return ModuleSpec(name, self, origin=__file__)  # type: ignore[arg-type]
        spec.loader = _Remaining(name, spec.origin)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        first, *others = _homes(module.__name__)
        if others:
            vars(module)["__getattr__"] = partial(_moved_name, module.__name__)
        else:  # The very same module, so that setting one of its attributes still takes effect.
            sys.modules[module.__name__] = import_module(first)

    def get_code(self, name: str) -> CodeType:
        """For `python -m`."""
        spec: Any = find_spec(_homes(name)[0])
        return spec.loader.get_code(spec.name)
