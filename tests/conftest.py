import json
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fairslate.cli import main
from fairslate.core.errors import ModelError
from tests.browsers import chromium

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run the command line in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def open_page():
    """Open an HTML file in Chromium, and check at the end that it had no error and fetched nothing."""

    @contextmanager
    def opened(path, width=1100):
        with chromium() as browser:
            page = browser.new_page(viewport={"width": width, "height": 900})
            faults = []
            page.on("pageerror", faults.append)
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
            page.on(
                "request", lambda sent: sent.url.startswith(("file:", "data:")) or faults.append(sent.url)
            )
            page.goto(Path(path).resolve().as_uri())
            yield page
            assert faults == []

    return opened


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    """Keep the user's cache of model replies out of every test."""
    monkeypatch.setenv("FAIRSLATE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(autouse=True)
def no_readers_unless_local(request, monkeypatch):
    """Outside the `local` tests, a survey's written answers are read as if there were no network."""

    def refuse(*_):
        raise ModelError("The embeddings could not be downloaded. This is a test.")

    if not request.node.get_closest_marker("local"):
        monkeypatch.setattr("fairslate.pipeline.written_answers.open_readers", refuse)
