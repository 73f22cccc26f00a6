"""The package works once installed, far from the checkout. FAIRSLATE_PYTHONS lists other Pythons to try."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.server.town import Visitor

CHECKOUT = Path(__file__).resolve().parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


def call(*command, cwd):
    done = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.install
@pytest.mark.parametrize("python", os.environ.get("FAIRSLATE_PYTHONS", sys.executable).split(os.pathsep))
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs(tmp_path, python, source):
    package = f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        call(*UV, "build", "--wheel", "--out-dir", tmp_path, CHECKOUT, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    call(*UV, "venv", "--python", python, "env", cwd=tmp_path)
    call(*UV, "pip", "install", "--python", "env", package, cwd=tmp_path)
    fairslate = tmp_path / "env" / "bin" / "fairslate"
    assert json.loads(call(fairslate, "demo", "--json", cwd=tmp_path))["audit"]["bjr"]["holds"]
    (tmp_path / "ballots.abc.yaml").write_text("profile: [[0], [0], [1], [1], [2]]\n")
    result = json.loads(call(fairslate, "run", "ballots.abc.yaml", "-k", 2, "--json", cwd=tmp_path))
    assert [entry["id"] for entry in result["slate"]] == ["0", "1"]
    assert json.loads(call(fairslate, "simulate", "minority-turnout", "--quick", "--json", cwd=tmp_path))
    command = [fairslate, "serve", "park", "--question", "Which park?", "--port", "0", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            links = json.loads(server.stdout.readline())
            for link in (links["url"], links["organiser_url"]):
                visitor = Visitor(links["url"], link)
                (styles,) = re.findall(r'stylesheet" href="([^"]+)', visitor.page)
                assert "Which park?" in visitor.page and visitor.get(styles).status_code == 200
        finally:
            server.terminate()


@pytest.mark.install
def test_the_demo_runs_on_the_lowest_declared_versions(tmp_path):
    call(*UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    install = (*UV, "pip", "install", "--python", "env")
    call(*install, "--resolution", "lowest-direct", "-r", CHECKOUT / "pyproject.toml", cwd=tmp_path)
    call(*install, "--no-deps", CHECKOUT, cwd=tmp_path)
    fairslate = tmp_path / "env" / "bin" / "fairslate"
    assert json.loads(call(fairslate, "demo", "--json", cwd=tmp_path))["camps"]["found"]
    (tmp_path / "large.csv").write_text(
        "participant,statement,vote\n" + "".join(f'p{i // 10},"s{i % 10}",agree\n' for i in range(90_000))
    )
    assert json.loads(call(fairslate, "inspect", "large.csv", "--json", cwd=tmp_path))["participants"] == 9000
