"""Where downloads, models and indexes are kept between runs."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    chosen = os.environ.get("ONTOBEAM_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("ontobeam")
