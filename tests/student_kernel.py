"""One real kernel that runs many students' notebooks in turn, since each new kernel takes seconds."""

import json
import os
import re
import warnings

import nbformat
import pytest
from damage import new_cell
from jupyter import printed
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

FRESH_START = "%reset -f\nimport os\nos.chdir({folder!r})\nos.environ['JPY_SESSION_NAME'] = {session!r}"


class StudentKernel:
    def __init__(self, manager):
        self.manager = manager

    def run_all(self, notebook, folder, saved=True, session=""):
        """Save the notebook as hw.ipynb and run it. A cell reported as failed would stop the run."""
        folder.mkdir(exist_ok=True)
        if saved:
            (folder / "hw.ipynb").write_text(json.dumps(notebook))
        start = new_cell(FRESH_START.format(folder=str(folder), session=session))
        with warnings.catch_warnings(action="ignore"):  # about cells that have no id, or the same one
            node = nbformat.v4.to_notebook({**notebook, "cells": [start, *notebook["cells"]]})
        client = NotebookClient(node, km=self.manager)
        try:
            client.execute()
        finally:
            client.kc.stop_channels()
        return json.loads(json.dumps({**node, "cells": node.cells[1:]}))

    def checklist(self, notebook, folder, **options):
        return last_list(self.run_all(notebook, folder, **options))


def last_list(ran):
    """What the checklist printed, with its wrapped lines joined."""
    cells = [each for each in ran["cells"] if "".join(each["source"]) == "uat.checklist()"]
    return " ".join(printed(cells[-1]).split())


def listed(checklist):
    """The sign of each answer that the list names."""
    return {name: sign for sign, name in re.findall(r"([○✗]) \w+\.\d+ (\w+):", checklist)}


@pytest.fixture(scope="session")
def kernel(tmp_path_factory):
    manager = AsyncKernelManager()
    run_sync(manager.start_kernel)(env=os.environ | {"IPYTHONDIR": str(tmp_path_factory.mktemp("ipython"))})
    yield StudentKernel(manager)
    run_sync(manager.shutdown_kernel)(now=True)
