"""The papers and keys that the last build wrote, so that those which would come out the same are kept."""

from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from autograder.errors import UatError
from autograder.files.writing import digest, read_versioned, write_file, write_versioned
from autograder.render.pages import TEMPLATES

FORMAT = 1


class WrittenPdfs:
    """Each file has one digest, of its contents and of all that it was made from."""

    def __init__(self, folder: Path, template: str) -> None:
        self._folder, self._record = folder, folder / ".pdfs.json"
        self._tools = digest([version("uatkit"), version("typst"), (TEMPLATES / template).read_bytes()])
        self._digests: dict[str, str] = {}
        with suppress(UatError):  # without the record, everything is typeset again
            self._digests = read_versioned(self._record, FORMAT).get("digests", {})

    def read(self, name: str, made_from: str) -> bytes | None:
        """The file's contents, unless it is missing, has been altered, or was made from something else."""
        with suppress(OSError):
            content = (self._folder / name).read_bytes()
            if self._digests.get(name) == self._digest(made_from, content):
                return content
        return None

    def write(self, name: str, made_from: str, content: bytes) -> None:
        write_file(self._folder / name, content)
        self._digests[name] = self._digest(made_from, content)

    def save(self) -> None:
        write_versioned(self._record, FORMAT, digests=self._digests)

    def _digest(self, made_from: str, content: bytes) -> str:
        return sha256((self._tools + made_from).encode() + content).hexdigest()
