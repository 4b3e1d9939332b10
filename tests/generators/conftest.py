import pytest

from support.loopback import Loopback
from support.providers import KEY, KEY_NAMES, PROVIDERS, Service


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server, with dummy keys in place of any that the developer has."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GOOGLE_API_KEY", raising=False)
    for name in KEY_NAMES:
        monkeypatch.setenv(name, KEY)
    with Loopback() as running:
        yield running


@pytest.fixture
def serve(server):
    return lambda provider: Service(PROVIDERS[provider], server)
