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

from logitcourse.sandbox import server
from logitcourse.sandbox.errors import CannotConfine, CannotRun
from logitcourse.sandbox.limits import Limits
from logitcourse.sandbox.steps import Step

# Windows cannot fork, and macOS's libraries are unsafe after it. There each kernel is a server of its own.
FORKING = sys.platform == "linux"

# These take longer to import than many notebooks take to run. Notebooks that name them get a second server,
# so that what a kernel starts with depends on its own notebook alone.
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
        self._files = files
        self._temporary = tempfile.TemporaryDirectory(prefix="logitcourse-", ignore_cleanup_errors=True)
        self.workspace = Path(self._temporary.name).resolve()
        self._log = self.workspace / "server.log"
        self._settings = {
            "hidden": [str(path.resolve()) for path in [*hidden, self.workspace]],
            "confined": confined,
            "forking": FORKING,
            "limits": asdict(limits),
            "workspace": str(self.workspace),
        }
        self._imports = imports
        self._servers: dict[bool, subprocess.Popen[bytes]] = {}  # by whether it has the slow libraries
        try:
            self._server(slow=False)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        for slow in list(self._servers):
            self._end_server(slow)
        self._temporary.cleanup()

    @contextlib.contextmanager
    def start(self, steps: list[Step]) -> Iterator[tuple[psutil.Process | None, Path]]:
        """A kernel that is taking `steps` (None if it has finished already), and its job's folder."""
        folder = Path(tempfile.mkdtemp(dir=self.workspace))
        kernel, slow = None, any(NAMES_SLOW_LIBRARY.search(step.text) for step in steps)
        try:
            (folder / server.WORK).mkdir()
            for name, path in self._files.items():
                (folder / server.WORK / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / server.WORK / name)
            (folder / server.REPORTS).touch()
            (folder / server.STEPS).write_text(json.dumps(steps), encoding="utf-8")
            with contextlib.suppress(psutil.NoSuchProcess):
                kernel = psutil.Process(self._ask(self._server(slow), str(folder)))
            yield kernel, folder
        finally:
            if kernel:
                self._stop(kernel)
            if not FORKING:
                self._end_server(slow)
            with contextlib.suppress(OSError):
                _remove(folder)

    def failure(self) -> CannotRun:
        """The error for a server or a kernel that ended before any student's code ran."""
        last_words = self._log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
        return CannotRun(f"The grader could not start Python: {last_words or 'it was stopped'}.")

    def _stop(self, kernel: psutil.Process) -> None:
        with contextlib.suppress(psutil.Error):
            children = [] if self._settings["confined"] else kernel.children(recursive=True)
            for process in [kernel, *children]:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            if FORKING:
                kernel.wait(timeout=2)  # so that it writes nothing while its folder is deleted

    def _server(self, slow: bool) -> subprocess.Popen[bytes]:
        if slow in self._servers and self._servers[slow].poll() is None:
            return self._servers[slow]
        self._end_server(slow)
        with self._log.open("ab") as log:
            process = self._servers[slow] = subprocess.Popen(
                [sys.executable, "-P", "-m", server.__name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.workspace,
                env=_environment(self.workspace),
                start_new_session=True,  # away from the instructor's terminal
            )
        imports = [*self._imports, *(SLOW_IMPORTS if slow else [])]
        if obstacle := self._ask(process, self._settings | {"imports": imports}):
            raise CannotConfine(obstacle)
        return process

    def _end_server(self, slow: bool) -> None:
        if process := self._servers.pop(slow, None):
            with contextlib.suppress(OSError), process:  # leaving closes its pipes, and waits for it
                process.kill()

    def _ask(self, process: subprocess.Popen[bytes], message: Any) -> Any:
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())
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
