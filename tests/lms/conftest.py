"""Simulated students' files, as the LMSs write them."""

import json
import zipfile

import pytest


@pytest.fixture
def save(course):
    """Write a file in the course: text, bytes, or a zip from a dict. Returns its name."""

    def save(name, content, saved=(2027, 2, 3, 12, 0, 0)):
        path = course.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, dict):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            return name
        with zipfile.ZipFile(path, "w") as archive:
            for entry, data in content.items():
                member = entry if isinstance(entry, zipfile.ZipInfo) else zipfile.ZipInfo(entry, saved)
                archive.writestr(member, json.dumps(data) if isinstance(data, dict) else data)
        return name

    return save


@pytest.fixture
def files_in(course):
    """The text of each file under one of the course's folders, without the hidden ones."""

    def files_in(folder):
        root = course.root / folder
        paths = [path for path in root.rglob("[!.]*") if path.is_file()]
        return {path.relative_to(root).as_posix(): path.read_text() for path in paths}

    return files_in
