"""Runs `ontobeam` with the networks' answers kept in a file: speed_replay.py ANSWERS ARGUMENT...

The first run records them. A later one replays them, and so spends its time on all the rest.
It works with any release that has the int8 backend.
"""

import pickle
import sys
from pathlib import Path
from typing import Any

from ontobeam.models.int8 import Int8Network
from ontobeam.pipeline.cli import main as run_command


def main() -> int:
    file, run = Path(sys.argv[1]), Int8Network.run
    answers = pickle.loads(file.read_bytes()) if file.exists() else {}
    recorded = len(answers)

    def replay(network: Any, encoded: Any) -> list[Any]:
        keys = [(network.width, *map(_digest, row)) for row in zip(*encoded.values(), strict=True)]
        if not all(map(answers.__contains__, keys)):
            answers.update(zip(keys, run(network, encoded), strict=True))
        return [answers[key] for key in keys]

    Int8Network.run = replay  # type: ignore[method-assign, assignment]
    status = run_command(sys.argv[2:])
    if len(answers) > recorded:
        file.write_bytes(pickle.dumps(answers))
    return status


def _digest(row: Any) -> int:
    return hash(tuple(row) if isinstance(row, list) else tuple(row.tolist()))


if __name__ == "__main__":
    sys.exit(main())
