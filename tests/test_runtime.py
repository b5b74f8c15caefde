import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from dimseg import api
from dimseg.errors import DimsegWarning, warn
from dimseg.runtime.cache import Entry
from dimseg.runtime.tasks import on_cluster, run_tasks


def test_a_damaged_cache_entry_is_a_miss():
    entry = Entry("test", "key")
    entry.store({"values": np.arange(3)})
    assert entry.load()["values"].tolist() == [0, 1, 2]
    entry.path.write_bytes(entry.path.read_bytes()[:40])
    assert entry.load() is None


def test_a_workers_warning_reaches_the_caller():
    with pytest.warns(DimsegWarning) as caught:
        run_tasks(warn, [("one",), ("two",)], "Warning", jobs=2, seconds=0)
    assert [str(each.message) for each in caught] == ["one", "two"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_cleanly_and_writes_nothing(tmp_path):
    command = [
        sys.executable,
        "-m",
        "dimseg",
        "compare",
        "example",
        "--classifier",
        "nb,ripper,ib1,linear",  # minutes of work, so that it is still running when stopped
        "--folds",
        "100",
        "--jobs",
        "2",
        "-o",
        "out",
    ]
    process = subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )  # fmt: skip
    while "Cross-validating" not in process.stderr.readline():
        assert process.poll() is None
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1].strip() == "Interrupted."
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())


@pytest.mark.cluster
def test_a_cluster_gives_equal_results_even_if_a_worker_is_killed():
    distributed = pytest.importorskip("distributed")
    options = {"dimension": ["task", "timeManagement"], "classifier": ["nb", "ib1"]}
    local = api.compare("example", jobs=1, **options).records()
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as cluster:
        victim, killed = cluster.workers[0].pid, threading.Event()

        def kill_midway():
            while not any(
                task.state == "memory" and "keeping" in str(task.key)
                for task in list(cluster.scheduler.tasks.values())
            ):
                time.sleep(0.005)
            os.kill(victim, signal.SIGKILL)
            killed.set()

        threading.Thread(target=kill_midway, daemon=True).start()
        with on_cluster(cluster.scheduler_address):
            assert api.compare("example", **options).records() == local
        assert killed.is_set()
