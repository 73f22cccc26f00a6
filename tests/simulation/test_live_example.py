"""`examples/live.py` in Chromium. `make test-newest` installs what it needs."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.browsers import chromium

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "live.py"


@pytest.fixture
def address():
    pytest.importorskip("solara")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "solara", "run", EXAMPLE, "--host=127.0.0.1", f"--port={port}"]
    quiet = os.environ | {"SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false"}
    with subprocess.Popen([*command, "--no-open", "--production"], env=quiet) as server:
        try:
            url, waiting = f"http://127.0.0.1:{port}", httpx.HTTPTransport(retries=9)
            with httpx.Client(transport=waiting, timeout=120) as client:
                client.get(f"{url}/readyz").raise_for_status()
            yield url
        finally:
            server.terminate()


@pytest.mark.browser
def test_the_live_example_steps_and_resets(address, tmp_path):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(address)
        page.get_by_text("No slate yet").wait_for()
        for number in (1, 2):
            page.get_by_role("button", name="Step").click()
            page.get_by_text(f"The slate after round {number}").wait_for()
        assert page.locator("ol li", has_text="new housing").count() == 5
        page.screenshot(path=tmp_path / "live.png")
        page.get_by_role("button", name="Reset").click()
        page.get_by_text("No slate yet").wait_for()
        assert "Traceback" not in page.inner_text("body")
