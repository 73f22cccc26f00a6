import json
import os
import socket
import subprocess
import sys
import threading
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pytest

from fairslate.core.errors import InputError, ModelError
from fairslate.simulation.sweep import SweepWarning, cluster, sweep

GRID = {"k": [2, 3, 5], "shape": [np.sqrt, np.square]}
# On ports that the system picks, with no dashboard.
LOOPBACK = {
    "host": "127.0.0.1",
    "scheduler_port": 0,
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}


def make_cell(marker=None):
    """A closure, so that it travels by value, as a script's own function does."""

    def cell(k, shape, seed):
        if marker and k == 3:
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                pass
            else:
                os.kill(os.getpid(), 9)
        rng = np.random.default_rng([seed, k])
        return [{"seat": seat, "draw": shape(rng.random()), "even": np.bool_(seat % 2)} for seat in range(k)]

    return cell


@pytest.fixture
def serial():
    return sweep(make_cell(), GRID, repeats=3, seed=7, workers=1).rows


def test_rows_hold_settings_repeats_and_results_in_grid_order(serial):
    assert list(serial.columns) == ["k", "shape", "repeat", "seed", "seat", "draw", "even"]
    assert len(serial) == (2 + 3 + 5) * 2 * 3
    assert list(serial["shape"].unique()) == ["sqrt", "square"]
    assert serial.k.is_monotonic_increasing
    assert serial.groupby("repeat").seed.nunique().tolist() == [1, 1, 1]
    assert serial.seed.nunique() == 3
    assert not set(serial.seed) & set(sweep(make_cell(), GRID, repeats=3, seed=8, workers=1).rows.seed)


def test_local_processes_give_the_same_rows_after_a_worker_is_killed(serial, tmp_path):
    result = sweep(make_cell(tmp_path / "killed"), GRID, repeats=3, seed=7, workers=2)
    assert (tmp_path / "killed").exists()
    assert result.failures == ()
    pd.testing.assert_frame_equal(result.rows, serial, check_exact=True)


def test_dask_gives_the_same_rows_also_after_a_worker_is_killed(serial, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 60)
    with distributed.LocalCluster(n_workers=0, silence_logs=50, **LOOPBACK) as local:
        address = local.scheduler_address
        command = [sys.executable, "-m", "dask", "worker", address, "--host", "127.0.0.1", "--nthreads", "1"]
        command += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path) for _ in range(2)]
        try:
            with distributed.Client(address, set_as_default=False, timeout=60) as client:
                client.wait_for_workers(2, timeout=180)
                whole = sweep(make_cell(), GRID, repeats=3, seed=7, scheduler=address)
                hurt = sweep(make_cell(tmp_path / "killed"), GRID, repeats=3, seed=7, scheduler=client)
                assert len(client.nthreads()) == 1
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    pd.testing.assert_frame_equal(whole.rows, serial, check_exact=True)
    pd.testing.assert_frame_equal(hurt.rows, serial, check_exact=True)


def test_a_scheduler_without_workers_is_refused(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.1)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 60)
    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as local,
        pytest.raises(InputError, match="no workers"),
    ):
        sweep(make_cell(), GRID, scheduler=local.scheduler_address)


def test_an_unreachable_scheduler_is_refused(monkeypatch, tmp_path):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            sweep(make_cell(), GRID, scheduler=address, store=tmp_path / "new" / "cells.jsonl")
    assert list(tmp_path.iterdir()) == []


def test_a_cell_that_raises_or_always_crashes_loses_no_other():
    def cell(k, seed):
        if k == 2:
            os._exit(1)
        return {"share": 1 / k}

    with pytest.warns(SweepWarning, match="2 of 4 cells failed"):
        result = sweep(cell, {"k": [0, 1, 2, 4]}, workers=2)
    assert result.rows.share.tolist() == [1, 0.25]
    assert [failure.settings["k"] for failure in result.failures] == [0, 2]
    assert "ZeroDivisionError" in result.failures[0].error and "in cell" in result.failures[0].trace
    assert "died" in result.failures[1].error


def logging_cell(folder, k, seed):
    with (folder / "calls").open("a") as calls:
        calls.write(f"{k} ")
    if (folder / f"stop-{k}").exists():
        raise KeyboardInterrupt
    if (folder / f"down-{k}").exists():
        raise ModelError("The model is down.")
    return {"root": k**0.5, "gap": float("nan"), "text": "naïve\n"}


@pytest.mark.parametrize(("marker", "error"), [("stop-3", KeyboardInterrupt), ("down-3", ModelError)])
def test_an_interrupted_sweep_resumes_where_it_stopped(tmp_path, marker, error):
    cell, store = partial(logging_cell, tmp_path), tmp_path / "cells.jsonl"
    (tmp_path / marker).touch()
    with pytest.raises(error):
        sweep(cell, {"k": [1, 2, 3, 4]}, workers=1, store=store)
    (tmp_path / marker).unlink()
    store.write_bytes(store.read_bytes() + b'{"key": "torn')
    resumed = sweep(cell, {"k": [1, 2, 3, 4]}, workers=1, store=store)
    again = sweep(cell, {"k": [1, 2, 3, 4]}, store=store)
    assert (tmp_path / "calls").read_text() == "1 2 3 3 4 "
    assert (resumed.resumed, again.resumed) == (2, 4)
    pd.testing.assert_frame_equal(again.rows, sweep(cell, {"k": [1, 2, 3, 4]}, workers=1).rows)


def test_saved_rows_are_not_reused_for_other_code_data_or_seeds(tmp_path):
    def run(source, seed=0, data=(1, 2)):
        names = {"__name__": "script"}
        exec(f"{source}\ndef cell(data, seed): return helper(data.sum()) + OFFSET", names)
        result = sweep(names["cell"], {"data": [np.array(data)]}, seed=seed, workers=1, store=tmp_path / "s")
        return result.rows.value[0], result.resumed

    first = "OFFSET = 0\ndef helper(x): return x * 2"
    assert run(first) == (6, 0)
    assert run(first) == (6, 1)
    assert run(first.replace("* 2", "* 3")) == (9, 0)
    assert run(first.replace("= 0", "= 1")) == (7, 0)
    assert run(first, data=(1, 3)) == (8, 0)
    assert run(first, seed=1) == (6, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [("my notes\n", "not a sweep"), (json.dumps({"format": 2, "kind": "fairslate sweep"}) + "\n", "Upgrade")],
)
def test_a_foreign_or_newer_store_is_left_alone(tmp_path, content, message):
    (tmp_path / "store").write_text(content)
    with pytest.raises(InputError, match=message):
        sweep(make_cell(), GRID, store=tmp_path / "store")
    assert (tmp_path / "store").read_text() == content


@pytest.mark.parametrize("terminal", [True, False])
def test_a_script_gets_a_progress_bar_on_a_terminal_only(monkeypatch, capsys, terminal):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    sweep(make_cell(), GRID, workers=1, label="[/my] cells")
    printed = capsys.readouterr()
    assert ("[/my] cells" in printed.err) == terminal and printed.out == ""


def test_dataclasses_tables_and_lists_of_grids():
    @dataclass
    class Row:
        twice: int

    def cell(k, seed, table=False):
        return pd.DataFrame({"twice": [2 * k]}) if table else Row(2 * k)

    assert sweep(cell, [{"k": [1, 2]}, {"k": 5, "table": True}], workers=1).rows.twice.tolist() == [2, 4, 10]


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({"k": []}, {}, "no values for 'k'"),
        ({"kk": [1], "shape": abs}, {}, "must take the keywords kk"),
        ({"seed": [1]}, {}, "pass repeats= and seed="),
        (GRID, {"repeats": 0}, "at least 1"),
        (GRID, {"repeats": 10**9}, "cells"),
        (GRID, {"workers": 0}, "1 or more"),
        (GRID, {"seed": -1}, "0 or more"),
        ({"k": [1], "shape": [threading.Lock()]}, {"workers": 2}, "workers=1"),
    ],
)
def test_impossible_sweeps_are_refused(grid, options, message):
    with pytest.raises(InputError, match=message):
        sweep(make_cell(), grid, **options)
