"""Which server a bucket is on, told alike to Arrow and to Delta, whose clients are separate."""

import json
import os
import sys
from collections.abc import Mapping
from typing import Any

from pyarrow import fs

from ontobeam.transforms.storage.urls import url_scheme

_S3_VARIABLES = {
    "s3_access_key_id": "AWS_ACCESS_KEY_ID",
    "s3_secret_access_key": "AWS_SECRET_ACCESS_KEY",
    "s3_session_token": "AWS_SESSION_TOKEN",
    "s3_endpoint_url": "AWS_ENDPOINT_URL",
    "s3_region_name": "AWS_REGION",
}


def use_s3_flags(flags: Mapping[str, Any]) -> None:
    """Turns Beam's --s3_… flags into the environment variables that both clients read."""
    os.environ.update(
        {name: flags[flag] for flag, name in _S3_VARIABLES.items() if flags.get(flag)}
    )


def arrow_file_system(bucket: str) -> fs.FileSystem:
    _use_flags_of_job()
    if emulator := _gcs_emulator(bucket):
        scheme, _, host = emulator.partition("://")
        return fs.GcsFileSystem(anonymous=True, endpoint_override=host, scheme=scheme)
    return fs.FileSystem.from_uri(bucket)[0]


def delta_options(location: str) -> dict[str, str]:
    _use_flags_of_job()
    if emulator := _gcs_emulator(location):
        account = dict.fromkeys(("client_email", "private_key", "private_key_id"), "")
        key = json.dumps(account | {"gcs_base_url": emulator, "disable_oauth": True})
        return {"google_service_account_key": key, "allow_http": "true"}
    plain = os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://")
    return {"allow_http": "true"} if plain else {}


def _gcs_emulator(url: str) -> str | None:
    """Google's own clients take an emulator's address from this variable."""
    address = os.environ.get("STORAGE_EMULATOR_HOST") if url_scheme(url) == "gs" else None
    return address if not address or url_scheme(address) else f"http://{address}"


def _use_flags_of_job() -> None:
    """A cluster's worker has the job's flags, but not the launcher's environment."""
    if beam := sys.modules.get("apache_beam.options.value_provider"):
        use_s3_flags(beam.RuntimeValueProvider.runtime_options or {})
