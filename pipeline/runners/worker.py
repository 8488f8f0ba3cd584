"""A local worker process. It does one job for each line of its input, and keeps its stages.

Beam's own worker ends with its job, and so would load the models again for each commit.
"""

import gc
import json
import logging
import os
import sys

from apache_beam.runners.worker import sdk_worker_main

from ontobeam.transforms.running import keeping_stages


def _work(environment: dict[str, str]) -> None:
    """This raises, and so ends the process, if the launcher is killed meanwhile."""
    log, harness, _ = sdk_worker_main.create_harness(os.environ | environment)
    harness.run()
    logging.getLogger().removeHandler(log)
    log.close()


def main() -> None:
    with keeping_stages():
        for line in sys.stdin:
            _work(json.loads(line))
            gc.collect()  # A job's graph is full of cycles, and collections are otherwise rare.


if __name__ == "__main__":
    main()
