"""The one walker of folders and zips, as grading uses it."""

import os

from autograder.files.writing import zipped
from autograder.grading.notebook.submission import Submission, read_folder, unzipped

WORK = ["a/z.py", "a b.py", "a.py", "b/hw.ipynb", "c\\.hidden\\hw.ipynb", "hw.ipynb", "venv.py"]
PASSED_OVER = [".hidden.py", "__MACOSX/hw.ipynb", "b/venv/x.py", "feedback/hw.ipynb", "node_modules/x.json"]


def lay_out(folder):
    for name in (*WORK, *PASSED_OVER, "data.csv", "timestamp.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


def test_a_folder_keeps_the_digest_that_stored_results_have(tmp_path):
    submission = read_folder(lay_out(tmp_path))
    assert list(submission.files) == WORK and list(submission.data) == ["data.csv"]
    assert submission.digest() == "d64f63a258584bd0c2d0ff94379c6e172cc85c62dace29eb68da98ea88f50442"


def test_a_virtual_environment_is_not_opened(tmp_path, monkeypatch):
    opened, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: opened.append(folder) or scandir(folder))
    read_folder(lay_out(tmp_path))
    assert opened == [tmp_path, tmp_path / "a", tmp_path / "b"]


def test_a_name_in_a_zip_from_macos_keeps_its_accents():
    content = zipped({"donnXXes.csv": "1"}).replace(b"XX", "é".encode())
    files, faults = unzipped(Submission({"hw.zip": content}))
    assert files["hw.zip/données.csv"] == b"1" and not faults
