"""Keep numpy's matrix products on one thread during a fit.

A fit is many small products. Their threads wait for one another, so on a busy or shared machine two threads
can take ten times as long as one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import LibController, ThreadpoolController

from polylogit.inputs.labelled import Array

TINY = 2000  # numbers: too few for numpy to share out


@cache  # finding them takes milliseconds
def _libraries() -> list[LibController]:
    try:
        return ThreadpoolController().select(user_api="blas").lib_controllers
    except OSError:  # a sandbox may hide their list; the fit is the same on any number of threads
        return []


@contextmanager
def one_thread(X: Array) -> Iterator[None]:
    """A context for fitting the matrix X. The user's own setting is restored afterwards."""
    # threadpoolctl's own context describes each library anew, which adds a tenth to a small fit.
    before = {library: library.num_threads for library in ([] if X.size < TINY else _libraries())}
    try:
        for library in before:
            library.set_num_threads(1)
        yield
    finally:
        for library, threads in before.items():
            library.set_num_threads(threads)
