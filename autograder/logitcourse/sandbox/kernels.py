"""The grader's end of the kernel server: start it, ask it for kernels, and clear up after them."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil

from logitcourse.sandbox.errors import CannotConfine, CannotRun
from logitcourse.sandbox.limits import Limits
from logitcourse.sandbox.steps import Step

# Windows cannot fork, and macOS's libraries are unsafe after it. There each kernel is a server of its own.
FORKING = sys.platform == "linux"

# The parts of a job's folder. The student's code can reach only WORK.
STEPS, REPORTS, WORK = "steps.json", "reports.jsonl", "work"

# These take longer to import than many notebooks take to run, so they wait for a notebook that names them.
NAMES_SLOW_LIBRARY = re.compile(r"statsmodels|scipy|matplotlib|plot|\.hist\(")
SLOW_IMPORTS = [
    "import statsmodels.api, statsmodels.formula.api, statsmodels.miscmodels.ordinal_model",
    "import matplotlib.pyplot as plt, pandas, polylogit.results.plots; pandas.Series([0]).plot(); plt.show()",
]


class Kernels:
    """A source of fresh kernels, one at a time."""

    def __init__(
        self,
        imports: list[str],
        hidden: list[Path],
        confined: bool,
        limits: Limits,
        files: Mapping[str, Path],
    ) -> None:
        if confined and sys.platform != "linux":
            raise CannotConfine("that needs Linux")
        self._imports, self._files, self._confined = imports, files, confined
        self._temporary = tempfile.TemporaryDirectory(prefix="logitcourse-", ignore_cleanup_errors=True)
        self.workspace = Path(self._temporary.name).resolve()
        self._log = self.workspace / "server.log"
        places = {"workspace": str(self.workspace), "hidden": [str(path.resolve()) for path in hidden]}
        self._settings = {**places, "confined": confined, "forking": FORKING, "limits": asdict(limits)}
        try:
            self._start_server()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._end_server()
        self._temporary.cleanup()

    @contextlib.contextmanager
    def start(self, steps: list[Step]) -> Iterator[tuple[psutil.Process | None, Path]]:
        """A kernel that is taking `steps` (None if it has finished already), and its job's folder."""
        if self._server.poll() is not None:
            self._end_server()
            self._start_server()
        is_slow = any(NAMES_SLOW_LIBRARY.search(step.text) for step in steps)
        imports = [each for each in [*self._imports, *SLOW_IMPORTS * is_slow] if each not in self._imported]
        self._imported += imports
        kernel, folder = None, Path(tempfile.mkdtemp(dir=self.workspace))
        try:
            (folder / WORK).mkdir()
            for name, path in self._files.items():
                (folder / WORK / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / WORK / name)
            (folder / REPORTS).touch()
            (folder / STEPS).write_text(json.dumps(steps), encoding="utf-8")
            with contextlib.suppress(psutil.NoSuchProcess):
                kernel = psutil.Process(self._ask([str(folder), imports]))
            yield kernel, folder
        finally:
            if kernel:
                self._stop(kernel)
            if not FORKING:
                self._end_server()
            with contextlib.suppress(OSError):
                _remove(folder)

    def failure(self) -> CannotRun:
        """The error for a server or a kernel that ended before any student's code ran."""
        last_words = self._log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
        return CannotRun(f"The grader could not start Python: {last_words or 'it was stopped'}.")

    def _stop(self, kernel: psutil.Process) -> None:
        with contextlib.suppress(psutil.Error):
            for process in [kernel, *([] if self._confined else kernel.children(recursive=True))]:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            if FORKING:
                kernel.wait(timeout=2)  # so that it writes nothing while its folder is deleted

    def _start_server(self) -> None:
        self._imported: list[str] = []
        with self._log.open("ab") as log:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", "logitcourse.sandbox.server"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.workspace,
                env=_environment(self.workspace),
                start_new_session=True,  # away from the instructor's terminal
            )
        if obstacle := self._ask(self._settings):
            raise CannotConfine(obstacle)

    def _end_server(self) -> None:
        with (
            contextlib.suppress(OSError, AttributeError),
            self._server,
        ):  # leaving closes its pipes, and waits
            self._server.kill()

    def _ask(self, message: Any) -> Any:
        assert self._server.stdin and self._server.stdout
        try:
            self._server.stdin.write(json.dumps(message).encode() + b"\n")
            self._server.stdin.flush()
            return json.loads(self._server.stdout.readline())
        except (OSError, ValueError):
            raise self.failure() from None


def _environment(home: Path) -> dict[str, str]:
    """Of the instructor's variables, only those without which Python might not start."""
    needed = ("LD_LIBRARY_PATH", "PYTHONHOME", *(("SYSTEMROOT", "PATH") if os.name == "nt" else ()))
    return {
        **{name: os.environ[name] for name in needed if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "IPYTHONDIR"), str(home)),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        "PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path if entry),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "NBGRADER_EXECUTION": "autograde",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPLCONFIGDIR": str(Path.home() / ".cache" / "logitcourse"),  # keeps the list of fonts between runs
        # By default these allocators reserve, and so use up, much of the memory limit.
        "MALLOC_ARENA_MAX": "1",
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }


def _remove(folder: Path) -> None:
    """Delete a folder however deep it goes, which shutil.rmtree cannot: lift each level to the top."""
    while entries := list(folder.iterdir()):
        for entry in entries:
            if entry.is_symlink() or not entry.is_dir():
                entry.unlink()
                continue
            for inner in list(entry.iterdir()):
                if inner.is_dir() and not inner.is_symlink():
                    inner.chmod(0o700)
                inner.rename(folder / uuid.uuid4().hex)
            entry.rmdir()
    folder.rmdir()
