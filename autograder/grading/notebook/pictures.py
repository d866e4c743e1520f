"""Putting each picture of a Markdown cell into its text, so that the text is whole wherever it is shown."""

import base64
import binascii
import html
import re
from collections.abc import Mapping
from urllib.parse import unquote

from autograder.grading import limits
from autograder.grading.notebook.workspace import Workspace

ADDRESS = r"(?:[^()\n]|\([^()\n]*\))+?"
IMAGE = re.compile(rf"""!\[(?P<alt>[^\]\n]{{0,200}})\]\(\s*<?(?P<address>{ADDRESS})>?(?: +"[^"\n]*")? *\)""")
TAG = re.compile(r"""<img\s[^<>]*?src\s*=\s*(["']?)(?P<address>[^<>]+?)\1(?:\s[^<>]*|/)?>""", re.IGNORECASE)
REFERENCE = re.compile(r"^(?P<label>\[[^\]\n]{1,200}\]: *)(?P<address>\S+)$", re.MULTILINE)
DATA = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]*")
SIGNATURES = {"png": rb"\x89PNG", "jpeg": rb"\xff\xd8", "gif": rb"GIF8", "webp": rb"RIFF....WEBP"}
SIGNATURES["svg+xml"] = rb".{0,1000}<svg"
LEFT_OUT = "(a picture that cannot be shown here)"


def without_picture_data(text: str) -> str:
    return DATA.sub("", text)


class Pictures:
    """The pictures of one notebook, which share one limit."""

    def __init__(self, attachments: Mapping[str, str], workspace: Workspace) -> None:
        self.attachments, self.workspace = attachments, workspace
        self.room = limits.PICTURE_BYTES

    def inline(self, text: str, attachments: Mapping[str, str]) -> str:
        """Replace each picture's address with its data. The cell's own `attachments` come before others'."""
        attachments = {**self.attachments, **attachments}

        def image(found: re.Match[str]) -> str:
            address = html.unescape(found["address"])
            if re.match(r"https?://", address):
                return found[0]
            data = self._data_address(address, attachments)
            return f"![{found.groupdict().get('alt', '')}]({data})" if data else LEFT_OUT

        def reference(found: re.Match[str]) -> str:
            return found["label"] + (self._data_address(found["address"], attachments) or found["address"])

        return REFERENCE.sub(reference, TAG.sub(image, IMAGE.sub(image, text)))

    def _data_address(self, address: str, attachments: Mapping[str, str]) -> str:
        content = self._content(address, attachments)
        for kind, signature in SIGNATURES.items():
            if re.match(signature, content, re.DOTALL) and len(content) <= self.room:
                self.room -= len(content)
                return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
        return ""

    def _content(self, address: str, attachments: Mapping[str, str]) -> bytes:
        if address.startswith("data:"):
            encoded = address.partition("base64,")[2]
        elif (name := address.removeprefix("attachment:")) != address:
            encoded = attachments.get(name) or attachments.get(unquote(name), "")
        else:
            return self.workspace.read(unquote(address)) or b""
        try:
            return base64.b64decode(encoded)
        except (binascii.Error, ValueError):
            return b""
