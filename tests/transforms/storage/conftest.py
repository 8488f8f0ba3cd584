import pytest

from tests.gcs_server import gcs_bucket


@pytest.fixture(scope="module")
def gcs_server():
    with gcs_bucket() as bucket:
        yield bucket


@pytest.fixture
def gcs(gcs_server):
    for name in gcs_server.list(""):
        gcs_server.delete(name)
    return gcs_server
