import pytest

from tests.browsers import chromium
from tests.server.phones import Phone
from tests.server.town import Server, seeds_file


@pytest.fixture
def town(tmp_path):
    """A server with twelve statements and four seats."""
    with Server(tmp_path / "town", "--statements", seeds_file(tmp_path), "-k", 4) as server:
        yield server


@pytest.fixture
def phone(town):
    """Opens the town's link, or another, in a new browser."""
    with chromium() as browser:
        yield lambda url=town.url: Phone(browser, url)


@pytest.fixture
def organiser(town, phone):
    return phone(town.links["organiser_url"])
