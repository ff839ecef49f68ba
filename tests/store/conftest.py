import pytest
import urllib3


@pytest.fixture
def ask(opensearch_url):
    """A request to the real server that bypasses the store."""
    return lambda method, path, body=None: urllib3.request(
        method, f"{opensearch_url}/{path}", json=body, timeout=60
    ).json()
