"""An instructor's other nbgrader assignments keep their real kernel, which cannot read our secrets."""

import json
import re
import sys
import tempfile
from html import escape
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from jupyter_client.manager import AsyncKernelManager
from nbformat.v4 import new_markdown_cell
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import Execute
from traitlets import Bool

from autograder.course.private import exports_in_subfolders, private_paths
from autograder.errors import UatError
from autograder.gradebook.ordinary.runs import REFUSED
from autograder.integrations.nbgrader.landlock import has_sandbox

LAUNCHER = "autograder.grading.sandbox.launch"
REFUSAL = re.compile(
    "permission denied|operation not permitted|read-?only database|unable to open database", re.I
)


class MustRunAlone(Exception):
    """The notebook's marks may have suffered from the other kernels that ran beside it."""


class ConfinedExecute(Execute):
    shares_machine = Bool(False, help="Whether other students' kernels are running too.").tag(config=True)
    is_quiet = Bool(False, help="Whether to drop what the kernel writes to the terminal.").tag(config=True)

    def preprocess(self, notebook: Any, resources: Any, *args: Any) -> Any:
        if not has_sandbox():
            self.log.warning("This machine has no sandbox, so the notebook can read the course's keys.")
            return super().preprocess(notebook, resources, *args)
        with tempfile.TemporaryDirectory(prefix="kernel-", ignore_cleanup_errors=True) as scratch:
            rules = self._rules(Path(resources["uat_course"]), resources["nbgrader"])
            Path(scratch, "rules.json").write_text(json.dumps(rules, default=str))
            terminal = {"stdout": DEVNULL, "stderr": DEVNULL} if self.is_quiet else {}

            class Manager(AsyncKernelManager):
                async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                    await super().start_kernel(**options, **terminal)

                def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
                    launcher = [sys.executable, "-P", "-m", LAUNCHER, scratch, self.connection_file]
                    return [*launcher, *super().format_kernel_cmd(extra_arguments)]

            self.kernel_manager_class = Manager
            notebook, resources = super().preprocess(notebook, resources, *args)
            refused = _logged_refusals(Path(scratch, "refused.txt")) or _shown_refusals(notebook)
        if self.shares_machine and (refused or _has_timed_out(notebook, self.error_on_timeout)):
            raise MustRunAlone("it must be graded again, with no other notebook running")
        if refused:
            self._flag(notebook, resources["nbgrader"], refused)
        return notebook, resources

    def _rules(self, root: Path, where: dict[str, str]) -> dict[str, list[Path]]:
        folders = CourseDirectory(config=self.config)
        source, release = root / folders.source_directory, root / folders.release_directory
        exchange = Path(Exchange(config=self.config).root)
        work = (folders.submitted_directory, folders.autograded_directory, folders.feedback_directory)
        hidden = [
            *private_paths(root),
            *exports_in_subfolders(root),
            *root.glob("nbgrader_config.*"),
            root / ".git",
            *(root / step for step in (*work, folders.solution_directory)),
            *source.glob("*/*.ipynb"),
            *exchange.glob("*/inbound"),
            *exchange.glob("*/feedback"),
        ]
        if folders.db_url.startswith("sqlite:///"):
            hidden.append(root / folders.db_url.removeprefix("sqlite:///"))
        own = Path(folders.format_path(folders.submitted_directory, where["student"], where["assignment"]))
        # A folder of Python files could be imported by staff, so it is not for students' code to change.
        data = [
            path
            for path in root.glob("[!._]*/")
            if path not in (source, release, *hidden) and not (path.is_symlink() or any(path.glob("*.py")))
        ]
        rules = {
            "hidden": hidden,
            "readable": [root, Path.home()],
            "writable": [] if self.shares_machine else data,
        }
        if not own.is_symlink():
            rules["readable"].append(own)
        return {kind: [path.resolve() for path in paths] for kind, paths in rules.items()}

    def _flag(self, notebook: Any, where: dict[str, str], refused: list[str]) -> None:
        """Flag the notebook for a person, since its marks may differ from stock nbgrader's."""
        listed = "; ".join(refused[:5])
        note = f"{REFUSED}: {listed}"
        self.log.warning("%s, %s is flagged. %s", where["student"], where["assignment"], note)
        # Raw HTML, since a path is the student's text and must not be read as Markdown.
        cell = new_markdown_cell(f"<pre>{escape(note)}</pre>")
        if notebook.nbformat_minor < 5:
            del cell["id"]
        notebook.cells.append(cell)
        with Gradebook(where["db_url"]) as gradebook:
            submitted = gradebook.find_submission_notebook(
                where["notebook"], where["assignment"], where["student"]
            )
            submitted.flagged = True
            gradebook.db.commit()


def _logged_refusals(log: Path) -> list[str]:
    if log.is_symlink() or not log.is_file():  # the kernel can write there
        return []
    with log.open(errors="replace") as file:
        return [ascii(path) for path in dict.fromkeys(file.read(10_000).splitlines())]


def _shown_refusals(notebook: Any) -> list[str]:
    """The refusals that a library, another process or another language met. Only the outputs show them."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    texts = (output.get("evalue", "") + output.get("text", "") for output in outputs)
    lines = (line for text in texts for line in text.splitlines() if REFUSAL.search(line))
    return [ascii(line[:200]) for line in dict.fromkeys(lines)]


def _has_timed_out(notebook: Any, error_on_timeout: dict[str, Any] | None) -> bool:
    errors = {output.get("ename") for cell in notebook.cells for output in cell.get("outputs", [])}
    return not errors.isdisjoint(["KeyboardInterrupt", (error_on_timeout or {}).get("ename", "")])


def drop_linked_files(submitted: Path, autograded: Path) -> None:
    """Remove nbgrader's copies of whatever a submitted link points at, which the kernel could read."""
    for path in submitted.rglob("*"):
        copy = autograded / path.relative_to(submitted)
        if path.is_symlink() and path.suffix != ".ipynb" and copy.is_file():
            copy.unlink()
        elif path.is_symlink() and path.suffix == ".ipynb":
            raise UatError(f"{path} is a link, which is never followed.")
