"""What the tests share: a browser page, a Jupyter server of their own, and the checks on a problem."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from logitcourse.checking.function import Function
from logitcourse.checking.numeric import Numeric
from logitcourse.checking.problem import Parts
from logitcourse.checking.tolerance import agree
from logitcourse.study.lookup import open_questions
from logitcourse.study.models.finding import note_fits

LOCAL = "127.0.0.1"
IMPORTS = """
import math, numpy as np, pandas as pd
from scipy.special import expit, logit
from logitcourse import check, practice
from polylogit import *
from polylogit.datasets import *
"""


def pytest_configure():
    # The workers and kernels inherit it. They fill the cores, so more threads would only wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def require():
    """`require(found, "what")` skips a test on a machine that lacks something, but fails it in CI."""

    def skip_or_fail(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")

    return skip_or_fail


@pytest.fixture
def page(require):
    """A playwright page. The test fails if any of its tabs asks for something beyond this machine."""
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    require(chromium and find_spec("playwright"), "chromium and playwright")
    from playwright.sync_api import expect, sync_playwright

    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        scale = 2 if os.environ.get("LOGITCOURSE_SCREENSHOT") else 1  # sharper, but slower to draw
        context = browser.new_context(viewport={"width": 1280, "height": 900}, device_scale_factor=scale)
        context.route(re.compile(rf"^https?://(?!{re.escape(LOCAL)}[:/])"), refuse)
        context.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield context.new_page()
    assert not outside


@pytest.fixture
def jupyter(tmp_path):
    """`jupyter(command, folder, **environment)` starts a server, and gives its address with its token.

    It has none of this user's Jupyter settings. Its log is printed if the test fails.
    """
    servers, log = [], tmp_path / "jupyter.log"

    def start(command, folder, **environment):
        with socket.create_server((LOCAL, 0)) as spare:
            port = spare.getsockname()[1]
        token = os.urandom(12).hex()
        private = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
        environment = {
            **os.environ,
            **{name: str(tmp_path / name.lower()) for name in private},
            "JUPYTER_TOKEN": token,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            **environment,
        }
        options = [f"--ip={LOCAL}", f"--port={port}", "--port-retries=0", "--no-browser"]
        with log.open("a") as output:
            server = psutil.Popen(
                [*command, *options], cwd=folder, env=environment, stdout=output, stderr=subprocess.STDOUT
            )
        servers.append(server)
        deadline = time.monotonic() + 120
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((LOCAL, port)):
                return f"http://{LOCAL}:{port}/?token={token}"
            time.sleep(0.1)
        pytest.fail("Jupyter did not start.")

    yield start
    for server in servers:
        with suppress(psutil.NoSuchProcess):
            family = [server, *server.children(recursive=True)]
            server.terminate()  # Jupyter then stops its kernels
            for straggler in psutil.wait_procs(family, timeout=15)[1]:
                straggler.kill()
    if servers:
        print(log.read_text(errors="replace"))


@pytest.fixture(scope="session", autouse=True)
def private_journals(tmp_path_factory):
    """No test, nor any fixture or kernel of one, writes to a learner's progress."""
    folder = tmp_path_factory.mktemp("progress")
    journals = folder / "logitcourse-progress.jsonl", folder / "home.jsonl"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("logitcourse.study.journal.JOURNAL", journals[0])
        patch.setenv("LOGITCOURSE_PROGRESS", str(journals[1]))
        yield journals


@pytest.fixture(autouse=True)
def private_journal(private_journals):
    """Each test starts with no progress, and outside any practice edition."""
    for journal in private_journals:
        journal.unlink(missing_ok=True)
    open_questions.clear()
    return private_journals[0]


@pytest.fixture(scope="module")
def shell():
    main = sys.modules["__main__"]
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    note_fits()
    yield shell
    InteractiveShell.clear_instance()
    sys.modules["__main__"] = main


@pytest.fixture
def cells(shell):
    """Runs cells in a new session, and gives the value of the last."""
    shell.user_ns.clear()
    shell.init_user_ns()
    shell.history_manager.reset(new_session=False)

    def cells(*sources):
        for source in (IMPORTS, *sources):
            result = shell.run_cell(source, store_history=True)
            result.raise_error()
        return result.result

    return cells


@pytest.fixture(scope="session")
def assert_diagnoses():
    """Asserts that a problem passes its right answer, and fails each wrong one under its own name."""

    def assert_diagnoses(problem):
        assert problem.check(problem.right_answer()).status == "correct"
        wrong = list(problem.wrong_answers())
        verdicts = [problem.check(answer) for _, answer in wrong]
        assert wrong
        assert [(v.status, v.suspected) for v in verdicts] == [("incorrect", name) for name, _ in wrong]

    return assert_diagnoses


@pytest.fixture(scope="session")
def coinciding():
    """Lists the mistakes that would pass, because on a problem's numbers they give the right value."""

    def coinciding(problem):
        if isinstance(problem, Parts):
            return [name for part in problem.parts.values() for name in coinciding(part)]
        if isinstance(problem, Function):  # one call that tells them apart is enough
            return sorted(set.intersection(*(set(coinciding(each)) for each in problem.problems)))
        if not isinstance(problem, Numeric):
            return []
        right = np.asarray(problem.right_answer(), dtype=float)
        return [each.name for each in problem.suspects if agree(each.value, right, problem.tolerance)]

    return coinciding


@pytest.fixture(scope="session")
def confinement(require):
    """For a test in which the grader must run a notebook. Only Linux is meant to."""
    from logitcourse.sandbox.errors import CannotConfine
    from logitcourse.sandbox.kernels import Kernels
    from logitcourse.sandbox.limits import Limits

    if sys.platform != "linux":
        pytest.skip("only Linux confines code")
    try:
        Kernels([], [], True, Limits(), {}).close()
    except CannotConfine as error:
        require(False, f"confinement ({error})")


def unpack(request, archive, folder):
    with tarfile.open(request.path.with_name(archive)) as tar:
        tar.extractall(folder, filter="data")


@pytest.fixture
def class_dir(request, tmp_path):
    """For a test in release_N/, the class folder of that release. Late work lies beside it."""
    unpack(request, "class.tar.xz", tmp_path)
    return next(tmp_path.glob("*/gradebook.db")).parent


@pytest.fixture
def learner_dir(request, tmp_path):
    """For a test in release_N/, the learner's copy of the course from that release."""
    unpack(request, "learner.tar.xz", tmp_path)
    return tmp_path / "polylogit-course"
