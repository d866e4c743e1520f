"""Joining PDFs into one, with a bookmark for each."""

import io

from pikepdf import Array, Name, Object, OutlineItem, Pdf, StreamDecodeLevel


class JoinedPdf:
    """It lists the pages itself, since each `Pdf.pages.append` takes longer than the one before."""

    def __init__(self) -> None:
        self._pdf = Pdf.new()
        self._pages: list[Object] = []
        self._bookmarks: list[OutlineItem] = []

    def add(self, title: str, pdf: Pdf) -> tuple[int, int]:
        """Returns the numbers of its first and last page in the whole."""
        before = len(self._pages)
        self._pages += [self._pdf.copy_foreign(page.obj) for page in pdf.pages]
        self._bookmarks.append(OutlineItem(title, Array([self._pages[before], Name.Fit])))
        return before + 1, len(self._pages)

    def finish(self) -> bytes:
        tree = self._pdf.Root.Pages
        tree.Kids, tree.Count = Array(self._pages), len(self._pages)
        for page in self._pages:
            page.Parent = tree
        with self._pdf.open_outline() as outline:
            outline.root.extend(self._bookmarks)
        return bytes_of(self._pdf)


def bytes_of(pdf: Pdf) -> bytes:
    """The same document always gives the same bytes. Its streams are copied as they are."""
    content = io.BytesIO()
    pdf.save(
        content,
        deterministic_id=True,
        fix_metadata_version=False,
        compress_streams=False,
        stream_decode_level=StreamDecodeLevel.none,
    )
    return content.getvalue()
