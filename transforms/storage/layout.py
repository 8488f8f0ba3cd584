"""The names in a result folder. Apart from output.py, so that reading one needs no Beam."""

import json
import re
from typing import Any

from ontobeam.transforms.errors import InputError

FORMAT = "ontobeam-run"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
TABLE_FILE = re.compile(r"part-[0-9a-f]{12}-\d+-of-\d+\.parquet")

CORPUS_FORMAT = "ontobeam-corpus"
CORPUS_FORMAT_VERSION = 2  # It has columns that 0.2.0, which wrote version 1, would drop.
CORPUS_FOLDERS = ("records", "manifests", "concepts", "errors", "artifacts", "staging")
DELETED = "deleted"  # The fifth table of `export --since`.


def parse_manifest(content: bytes, path: str) -> dict[str, Any]:
    try:
        manifest = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not ontobeam's, or is damaged: it is not JSON") from error
    check_format(manifest, path, FORMAT, FORMAT_VERSION)
    if not re.fullmatch("[0-9a-f]{12}", str(manifest.get("run_id"))):
        raise InputError(f"{path} is damaged: it has no run_id")
    return manifest


def check_format(manifest: Any, path: str, name: str, newest: int) -> None:
    if not isinstance(manifest, dict) or manifest.get("format") != name:
        raise InputError(f"{path} is not ontobeam's")
    if not isinstance(version := manifest.get("format_version"), int):
        raise InputError(f"{path} is damaged: it has no format_version")
    if version > newest:
        raise InputError(
            f"{path} is in format version {version}, and this ontobeam reads up to "
            f"{newest}: upgrade ontobeam"
        )
