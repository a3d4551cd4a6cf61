"""An IPython shell that runs a notebook's cells with nobody at the keyboard."""

import ast
import base64
import builtins
import concurrent.futures
import contextlib
import getpass
import io
import multiprocessing
import os
import pdb
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from logitcourse.checking.plain import to_plain
from logitcourse.display import error_in_brief
from logitcourse.sandbox.limits import Limits
from logitcourse.sandbox.outputs import Outputs
from logitcourse.sandbox.steps import Step

IGNORED_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "gui", "debug", "pdb", "reset")
MOST_INPUTS = 100  # a loop that waits for the right reply must end


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, outputs: Outputs) -> None:
        self.name, self._outputs = name, outputs

    def write(self, text: str) -> int:
        self._outputs.write(self.name, text)
        return len(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        Shell.instance().show(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        Shell.instance().show(format_dict)


class Shell(InteractiveShell):
    limits: Limits
    outputs: Outputs
    folder: Path | None = None  # where a kernel may write
    _given: dict[str, Any]  # the variables that our own cells made

    @classmethod
    def start(cls, limits: Limits) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        config.InteractiveShell.automagic = False
        config.DisplayFormatter.active_types = ["text/plain", "text/markdown", "image/png", "image/jpeg"]
        shell = cls.instance(
            config=config, display_pub_class=_Publisher, displayhook_class=_LastValue, display_page=True
        )
        shell.limits, shell.outputs = limits, Outputs(limits)
        shell._stand_in_for_the_student()
        shell._given = {}
        return shell

    def _stand_in_for_the_student(self) -> None:
        for name in IGNORED_MAGICS:
            self.register_magic_function(lambda line: None, magic_name=name)
        self.user_ns.update(exit=sys.exit, quit=sys.exit)
        replacements: list[tuple[object, str, Callable[..., Any]]] = [
            (builtins, "input", self._input),
            (getpass, "getpass", self._input),
            (pdb, "set_trace", lambda *_, **__: None),
            # A kernel can start no process, and threads give the same results.
            (multiprocessing, "Pool", ThreadPool),
            (multiprocessing.context.BaseContext, "Lock", lambda _: threading.Lock()),
            (concurrent.futures, "ProcessPoolExecutor", concurrent.futures.ThreadPoolExecutor),
        ]
        for module, name, replacement in replacements:
            setattr(module, name, replacement)

    def take(self, step: Step) -> dict[str, Any]:
        """Take one step, and report on it."""
        self._inputs = 0
        sys.stdout, sys.stderr = _Stream("stdout", self.outputs), _Stream("stderr", self.outputs)
        report: dict[str, Any] = {}
        try:
            if step.kind == "end":
                self._end_figures(draw=not step.skipped)
            elif step.skipped:
                pass
            elif step.kind == "value":
                report["value"] = to_plain(self.user_ns.get(step.text))
            elif step.kind == "setup":
                self._set_up(step.text)
            else:
                self._run(step.text, show=step.kind == "show")
        except BaseException as error:
            report["error"] = error_in_brief(error)
            if isinstance(error, MemoryError):  # start afresh, since the notebook may still hold what it took
                report["fault"] = self.limits.too_much_memory
        if step.kind == "end":
            report["outputs"] = self.outputs.end_cell()
        # The grader checks too, but not after each step, so it could blame the wrong one.
        if self.folder and (excess := self.limits.excess(self.folder, os.getpid(), threading.active_count())):
            report["fault"] = excess
        return report

    def _run(self, source: str, show: bool) -> None:
        self.ast_node_interactivity = "last_expr" if show else "none"
        self.events.callbacks["post_execute"].clear()  # figures are drawn when the cell ends, not before
        self.run_cell(source.strip("\n"), store_history=True).raise_error()

    def _set_up(self, source: str) -> None:
        """Run one of our cells on our own variables, even if the student has reused their names."""
        variables = self.user_ns
        reused = {name: variables[name] for name in self._given if name in variables}
        variables.update(self._given)
        before = dict(variables)
        try:
            self._run(source, show=True)
        finally:
            made = {name: value for name, value in variables.items() if before.get(name, before) is not value}
            self._given |= {name: value for name, value in made.items() if not name.startswith("_")}
            variables.update(reused | made)

    def _end_figures(self, draw: bool) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            try:
                if draw and pyplot.get_fignums():
                    pyplot.show()
            finally:
                pyplot.close("all")

    def show(self, bundle: dict[str, Any]) -> None:
        self.outputs.display(
            {
                kind: base64.b64encode(data).decode() if isinstance(data, bytes) else data
                for kind, data in bundle.items()
            }
        )

    def _input(self, prompt: object = "", *_: Any, **__: Any) -> str:
        self._inputs += 1
        if self._inputs > MOST_INPUTS:
            raise EOFError("nobody can answer input() during grading")
        print(prompt)
        return ""

    # The rest overrides IPython.

    def transform_cell(self, raw_cell: str) -> str:
        """Leave plain Python alone: looking through it for magics takes longer than running it."""
        try:
            ast.parse(raw_cell)
        except SyntaxError:
            return super().transform_cell(raw_cell)
        return raw_cell

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Python's own traceback: IPython's takes longer to colour than a notebook takes to run."""
        error = sys.exception()
        if error is not None:
            frames = error.__traceback__ and error.__traceback__.tb_next
            lines = traceback.format_exception(type(error), error, frames, limit=-5)
            self.outputs.write("stderr", "".join(lines))

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}  # IPython would colour the traceback again, for a history that nobody reads

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.outputs.write("stderr", traceback.format_exc(limit=0))

    def system(self, cmd: str) -> None:
        print("Shell commands are not run during grading.")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self.system(cmd)
        return SList()

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def _tee(self, channel: str) -> Any:
        return contextlib.nullcontext()  # IPython would keep a copy of all that is printed
