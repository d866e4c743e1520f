"""A real JupyterLab, used through a browser as a student uses it."""

import json
import os
import socket
import subprocess
import time
from itertools import count

import pytest
from kit import SCRIPTS

SETTINGS = {
    # Otherwise only the cells in view are in the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
OPTIONS = (
    *("--ip=127.0.0.1", "--allow-root", "--no-browser"),
    *("--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"),
)
PANEL = "jupyterapp.shell.currentWidget"
PATIENCE_MS = 120_000


class Lab:
    def __init__(self, address, root):
        self.address, self.root = address, root
        self._numbers = count()

    def open(self, page, notebook, name="hw.ipynb"):
        """Put the notebook in a folder of its own, open it, and wait for its kernel."""
        folder = f"student{next(self._numbers)}"
        path = self.root / folder / name
        path.parent.mkdir()
        path.write_text(json.dumps(notebook))
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{self.address}/lab/workspaces/{folder}/tree/{folder}/{name}?token=token")
        page.wait_for_function(
            f"window.jupyterapp && {PANEL}?.sessionContext?.session?.kernel?.status == 'idle'"
        )
        return OpenNotebook(page, path)


class OpenNotebook:
    def __init__(self, page, path):
        self.page, self.path = page, path

    def cell(self, id):
        """A locator of the cell on the screen."""
        return self.page.locator(".jp-Notebook .jp-Cell").nth(self._index(id))

    def output(self, id):
        return self.cell(id).locator(".jp-OutputArea")

    def write(self, id, source):
        self.page.evaluate(
            f"([at, source]) => {PANEL}.model.cells.get(at).sharedModel.setSource(source)",
            [self._index(id), source],
        )

    def command(self, name, wait=True):
        """Run one of JupyterLab's commands, as its menus do."""
        started = f"jupyterapp.commands.execute({name!r})"
        self.page.evaluate(f"async () => {{ {'await' if wait else 'void'} {started} }}")

    def run(self, id):
        self.page.evaluate(f"at => {{ {PANEL}.content.activeCellIndex = at }}", self._index(id))
        self.command("notebook:run-cell")

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.wait_for_cells()

    def wait_for_cells(self):
        self.page.wait_for_function(
            f"[...{PANEL}.model.cells].every(cell => cell.executionState != 'running')"
        )

    def save(self):
        """Returns the notebook as the file now holds it."""
        self.page.evaluate(f"async () => {{ await {PANEL}.context.save() }}")
        return json.loads(self.path.read_text())

    def _index(self, id):
        return self.page.evaluate(f"[...{PANEL}.model.cells].map(cell => cell.id)").index(id)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    for name, settings in SETTINGS.items():
        file = home / f".jupyter/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [SCRIPTS / "jupyter-lab", f"--port={port}", *OPTIONS]
    environment = os.environ | {"HOME": str(home), "JUPYTER_TOKEN": "token"}
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, cwd=home, env=environment, stderr=log) as server,
    ):
        try:
            while "/lab?token" not in (home / "log").read_text():
                assert server.poll() is None, (home / "log").read_text()
                time.sleep(0.1)
            yield Lab(f"http://127.0.0.1:{port}", home)
        finally:
            server.terminate()
