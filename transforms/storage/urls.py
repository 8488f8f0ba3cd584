"""Tells paths from URLs."""

import re
from urllib.request import url2pathname

BUCKET_SCHEMES = ("s3", "gs")


def url_scheme(source: str) -> str:
    """Return "" for a path."""
    match = re.match(r"([A-Za-z][A-Za-z0-9+.-]+)://", source)
    return match[1].lower() if match else ""


def without_file_scheme(source: str) -> str:
    if url_scheme(source) != "file":
        return source
    return url2pathname(re.sub(r"(?i)^file://(localhost(?=/))?", "", source))
