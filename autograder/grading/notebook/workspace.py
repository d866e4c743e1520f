"""The files that were handed in with a notebook, laid out as its code expects to find them."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.grading import limits


@dataclass(frozen=True)
class Workspace:
    files: dict[str, bytes] = field(default_factory=dict)  # by a path that stays inside the scratch folder
    folder: str = ""  # the notebook's, where its code starts

    def read(self, path: str) -> bytes | None:
        return self.files.get(posixpath.normpath(posixpath.join(self.folder, path)))


def workspace(files: Mapping[str, bytes], notebook: str) -> Workspace:
    """The files beside `notebook`, with each zip unpacked in place. The smallest are taken first."""
    folder = posixpath.dirname(_unpacked(notebook))
    in_zip = re.match(r"(?i).*?\.zip/", notebook)
    others = [name for name in files if name != notebook]
    # Where two files have one path, the one that came the same way as the notebook is written last.
    others.sort(key=lambda name: name.startswith(in_zip[0]) if in_zip else _unpacked(name) == name)
    # An LMS may separate a module from its notebook, so every module can also be imported by its bare name.
    modules = {
        posixpath.join(folder, posixpath.basename(name)): name for name in others if name.endswith(".py")
    }
    sources = modules | {_unpacked(name): name for name in others}
    taken, room = {}, limits.BESIDE_BYTES
    for path, name in sorted(sources.items(), key=lambda item: len(files[item[1]]))[: limits.FILES]:
        room -= len(files[name])
        if room >= 0:
            taken[path] = files[name]
    return Workspace(taken, folder)


def _unpacked(name: str) -> str:
    steps = re.split(r"[/\\]", name.replace("\0", ""))
    folders = [step for step in steps[:-1] if not step.lower().endswith(".zip")]
    # A zip can name any path, so only plain names are kept.
    return "/".join(step for step in (*folders[:20], steps[-1]) if step not in ("", ".", ".."))
