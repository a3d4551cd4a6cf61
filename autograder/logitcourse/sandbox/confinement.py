"""What a kernel gives up before it runs a student's code. Linux only."""

import ctypes
import os
import platform
import signal
import struct
import sys
import sysconfig
from pathlib import Path

import psutil

from logitcourse.files.paths import SOLUTIONS
from logitcourse.sandbox import landlock, seccomp
from logitcourse.sandbox.landlock import Rule, libc
from logitcourse.sandbox.limits import MEBIBYTE, Limits

SYSTEM_FILES = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom
"""
PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS = 1, 38
OPEN_FILES = 256
LIBRARY_FILES = (os.__file__, psutil.__file__, __file__)  # from Python, the environment and this package


def obstacle() -> str | None:
    """Why this machine cannot confine a kernel, or None if it can. Found by trying, in a child process."""
    if platform.machine() not in seccomp.PROCESSORS or sys.maxsize < 2**32:
        return "confinement needs 64-bit Python on an Intel, AMD or Arm processor"
    if (child := os.fork()) == 0:
        try:
            confine(library_rules([]) + work_rules(Path.cwd()))
            # On some file systems, such as Windows' under WSL, Landlock starts but its grants fail.
            Path("probe").write_bytes(b"".join(Path(each).read_bytes() for each in LIBRARY_FILES))
            os._exit(0)
        finally:
            os._exit(1)
    if os.waitpid(child, 0)[1]:
        return f"Landlock or seccomp is missing in this Linux ({platform.release()}), or fails on its files"
    return None


def library_rules(private: list[Path]) -> list[Rule]:
    """Leave to read Python and its libraries, but not the solutions or anything `private` among them."""
    installed = [Path(entry) for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    places = [*installed, *map(Path, SYSTEM_FILES.split()), Path(sysconfig.get_path("stdlib"))]
    places += [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    # Of an editable install, only the package itself: not the checkout, with its tests and its .git.
    for name, module in list(sys.modules.items()):
        if "." not in name and (file := getattr(module, "__file__", None)):
            source = Path(file).resolve()
            places.append(source.parent if source.stem == "__init__" else source)

    unlisted = {path.resolve() for path in private}
    solutions = [SOLUTIONS, *(folder / "logitcourse" / "solutions" for folder in installed)]
    hidden = unlisted | {path.resolve() for path in solutions if path.exists()}
    found = {place.resolve() for place in places if os.access(place, os.R_OK)}
    # A place inside a hidden folder stays readable: the environment may lie in the class folder.
    outermost = [place for place in found if found.isdisjoint(place.parents)]
    return [rule for place in outermost for rule in landlock.read_rules(place, hidden, unlisted)]


def work_rules(folder: Path) -> list[Rule]:
    return [(folder, landlock.READ_WRITE), (Path(os.devnull), landlock.READ_FILE | landlock.WRITE_FILE)]


def limit(limits: Limits) -> None:
    """The limits that Linux enforces at once. The grader watches for the others."""
    import resource

    in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    for kind, most in [
        (resource.RLIMIT_AS, in_use + limits.memory_megabytes * MEBIBYTE),
        (resource.RLIMIT_FSIZE, limits.disk_megabytes * MEBIBYTE),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ]:
        _, ceiling = resource.getrlimit(kind)
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (most, most))
    libc("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # never outlive the server


def confine(rules: list[Rule]) -> None:
    """Give up, for good, all but computing and the files that `rules` grant."""
    _drop_capabilities()
    libc("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    landlock.restrict(rules)
    seccomp.restrict()


def _drop_capabilities() -> None:
    """Root keeps only its way past file modes, since the libraries may be another user's. Landlock holds."""
    header, sets = struct.pack("=Ii", 0x20080522, 0), ctypes.create_string_buffer(24)
    libc("capget", header, sets)
    kept = struct.unpack_from("=I", sets)[0] & 0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
    libc("capset", header, struct.pack("=6I", kept, kept, 0, 0, 0, 0))
