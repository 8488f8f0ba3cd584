import ast
import pickle
import subprocess
import sys
from importlib import import_module

import pytest

from tests.released import COMMITS, check_out


def public_names(source):
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from (n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name))


@pytest.mark.parametrize("version", COMMITS)
def test_every_released_name_imports(version, tmp_path):
    check_out(version, tmp_path)
    missing, checked = [], 0
    for file in sorted(tmp_path.rglob("*.py")):
        name = ".".join(file.relative_to(tmp_path).with_suffix("").parts)
        module = import_module(name.removesuffix(".__init__"))
        public = [each for each in public_names(file.read_text()) if not each.startswith("_")]
        missing += [f"{name}.{each}" for each in public if not hasattr(module, each)]
        checked += len(public)
    assert checked > 600
    assert missing == []


def test_a_moved_module_is_the_same_module():
    from ontobeam.transforms import overrides as old
    from ontobeam.transforms.linking import overrides as new

    assert old is new
    assert pickle.loads(b"contobeam.transforms.overrides\nOverride\n.") is new.Override


def test_an_unknown_name_is_still_an_error():
    with pytest.raises(ImportError):
        from ontobeam.pipeline.training import no_such_name  # noqa: F401


def test_a_moved_module_still_runs_as_a_program():
    command = [sys.executable, "-m", "ontobeam.pipeline.worker_pool", "--help"]
    assert "Flink task manager" in subprocess.check_output(command, text=True)


def test_importing_the_stages_leaves_the_root_logger_alone():
    code = "import logging, ontobeam.transforms; r = logging.root; print(r.filters, r.handlers)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[] []\n"
