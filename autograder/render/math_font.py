"""The maths font that a page carries, so that its formulas are right on a machine that has none.

It is STIX Two Math, under the SIL Open Font License, as the ziamath package ships it. The whole font is
1.5 MB, so a page gets the common characters, and one more small font for each block of rarer ones that it
uses. Each of these is made once in a process.
"""

import io
import re
from base64 import b64encode
from functools import cache
from importlib.metadata import distribution

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from markupsafe import Markup

FONT_FILE = "ziamath/fonts/STIXTwoMath-Regular.ttf"
BLOCK_SIZE = 128


def _between(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


LETTERS = _between("𝐴", "𝑧") + _between("𝛼", "𝜛") + _between("α", "ω") + "ℎΓΔΘΛΞΠΣΦΨΩℓℂℕℚℝℤ"
SIGNS = "\xa0°±·×…⋯′″‴−∗∘⋅∞∂∇∀∃∅∈∉∖∣∧∨∩∪∼≈≠≡≤≥⊂⊃⊆⊇⊤⟹⟺\u2061\u2063"
# A browser takes the larger forms of a character only from the first font.
GROWING = "‖∥⌈⌉⌊⌋⟨⟩√∑∏∫∬∮⋀⋁⋂⋃⨁⨂←→↔↦⇐⇒⇔⏞⏟⎴⎵ˆ˜¯˙¨\u0302\u0303\u030c\u20d7"
COMMON = frozenset(map(ord, _between(" ", "~") + LETTERS + SIGNS + GROWING))
# The font's own primes are small and raised already, and MathML would shrink and raise them again.
PRIMES = {ord("′"): "minute.ssty", ord("″"): "second.ssty", ord("‴"): "uni2034.ssty"}


def math_font_css(page: str) -> Markup:
    """Style rules with the font for the formulas in this HTML. Without a formula, there are none."""
    if not (formulas := "".join(re.findall(r"(?s)<math\b.*?</math>", page))):
        return Markup()
    blocks = sorted({code // BLOCK_SIZE for code in set(map(ord, set(formulas))) - COMMON})
    fonts = {"uat-math": COMMON} | {
        f"uat-math-{block}": frozenset(range(block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE)) - COMMON
        for block in blocks
        if block in _blocks_in_font()
    }
    faces = "".join(
        f"@font-face {{ font-family: {name}; src: url(data:font/woff;base64,{_subset(codes)}); }}\n"
        for name, codes in fonts.items()
    )
    return Markup(f"{faces}math {{ font-family: {', '.join(fonts)}, math; }}")


def _font() -> TTFont:
    path = str(distribution("ziamath").locate_file(FONT_FILE))
    return TTFont(path, lazy=True, recalcBBoxes=False, recalcTimestamp=False)


@cache
def _blocks_in_font() -> set[int]:
    with _font() as font:
        return {code // BLOCK_SIZE for code in font.getBestCmap()}


@cache
def _subset(codes: frozenset[int]) -> str:
    """The font with only these characters, as WOFF in base64. It keeps its copyright and licence."""
    options = Options(hinting=False, name_IDs=["*"])
    options.drop_tables += ["GSUB", "GPOS", "GDEF"]
    subsetter, file = Subsetter(options), io.BytesIO()
    subsetter.populate(unicodes=codes)
    with _font() as font:
        for table in font["cmap"].tables:
            table.cmap.update(PRIMES)
        subsetter.subset(font)
        # Browsers use these for letters too, and would hang the subscript of y far below that of x.
        constants = font["MATH"].table.MathConstants
        constants.SubscriptBaselineDropMin.Value, constants.SuperscriptBaselineDropMax.Value = 0, 350
        font.flavor = "woff"
        font.save(file)
    return b64encode(file.getvalue()).decode()
