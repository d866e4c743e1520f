"""Running a notebook as a student does, in a real kernel."""

import json
import os
import warnings

import nbformat
from nbclient import NotebookClient


def run_all(notebook, folder, **environment):
    """The notebook with the outputs that Run All leaves. It goes on after a cell that fails."""
    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):  # about cells that have no id
        node = nbformat.reads(json.dumps(notebook), as_version=4)
    client = NotebookClient(node, allow_errors=True, resources={"metadata": {"path": str(folder)}})
    client.execute(env=os.environ | {"IPYTHONDIR": str(folder / ".ipython")} | environment)
    return json.loads(json.dumps(node))


def printed(cell):
    texts = [
        output.get("text") or output.get("data", {}).get("text/markdown", "") for output in cell["outputs"]
    ]
    return "".join(texts)
