"""Quiz files read and marked by the rules of Moodle's and Canvas's importers, with no code of ours."""

import html
import re
import zipfile
from dataclasses import dataclass
from decimal import Decimal
from xml.etree import ElementTree

GAP = re.compile(r"\{(\d*):([A-Z_]+):(.*?)(?<!\\)\}", re.DOTALL)
ALTERNATIVE = re.compile(r"(=|%-?\d+%)?(.+?)(?:(?<!\\)#(.*))?", re.DOTALL)
NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"


@dataclass
class Gap:
    weight: int
    kind: str
    answers: list  # of (share of the credit, answer, feedback)

    def mark(self, response):
        """The credit and feedback of the first answer that fits. A choice is given by its place."""
        if self.kind != "NUMERICAL":
            return self.answers[response][::2]
        for credit, answer, feedback in self.answers:
            value, tolerance = map(float, re.fullmatch(f"({NUMBER}):({NUMBER})", answer).groups())
            if abs(response - value) <= tolerance + 1e-14 * max(1, abs(value)):
                return credit, feedback
        return 0, ""


@dataclass
class Cloze:
    name: str
    text: str
    gaps: list
    feedback: str


def read_moodle(path):
    """Questions by category."""
    categories = {}
    # Moodle's parser drops a run of white space between two entities, except in CDATA.
    xml = re.sub(r"(?s)(<!\[CDATA\[.*?\]\]>)|(?<=;)\s+(?=&)", r"\1", path.read_text())
    for question in ElementTree.fromstring(xml):
        if question.get("type") == "category":
            current = categories[question.findtext("category/text")] = []
            continue
        assert question.get("type") == "cloze"
        text = question.findtext("questiontext/text")
        gaps = [Gap(int(weight), kind, _alternatives(body)) for weight, kind, body in GAP.findall(text)]
        name, feedback = question.findtext("name/text"), question.findtext("generalfeedback/text")
        current.append(Cloze(name, GAP.sub("", text), gaps, feedback))
    return categories


def _alternatives(body):
    def plain(text):
        return html.unescape(text or "").replace(r"\}", "}").replace(r"\#", "#")

    pieces = [ALTERNATIVE.fullmatch(each).groups() for each in re.split(r"(?<!\\)~", body)]
    return [
        (1 if share == "=" else int((share or "0").strip("%")) / 100, plain(answer), plain(feedback))
        for share, answer, feedback in pieces
    ]


class Item:
    def __init__(self, node):
        self.node, self.ident = node, node.get("ident")
        self.kind = node.findtext(".//qtimetadatafield[fieldlabel='question_type']/fieldentry")
        self.text = node.findtext("presentation/material/mattext")
        self.options = {
            label.get("ident"): label.findtext(".//mattext")
            for label in node.findall(".//render_choice/response_label")
        }
        self.feedback = {each.get("ident"): each.findtext(".//mattext") for each in node.iter("itemfeedback")}

    def is_right(self, response):
        """A choice is given by its place."""
        conditions = list(self.node.iter("respcondition"))
        if self.options:
            credited = [
                each.findtext(".//varequal") for each in conditions if each.find("setvar") is not None
            ]
            return list(self.options)[response] in credited
        typed = Decimal(f"{response:.4f}")
        return any(  # whatever credit the file states, Canvas accepts every number that it lists
            Decimal(each.findtext(".//vargte")) <= typed <= Decimal(each.findtext(".//varlte"))
            for each in conditions
            if each.find(".//other") is None
        )


def read_canvas(path):
    """The settings, and the groups as (title, points, items), found by following the manifest."""
    with zipfile.ZipFile(path) as archive:

        def parse(name):
            root = ElementTree.fromstring(archive.read(name))
            for node in root.iter():
                node.tag = node.tag.rpartition("}")[2]
            return root

        manifest = parse("imsmanifest.xml")
        quiz = manifest.find(".//resource[@type='imsqti_xmlv1p2']")
        needed = quiz.find("dependency").get("identifierref")
        settings = parse(manifest.find(f".//resource[@identifier='{needed}']").get("href"))
        assessment = parse(quiz.find("file").get("href")).find("assessment")
    assert assessment.get("ident") == quiz.get("identifier") == settings.get("identifier")
    groups = []
    for section in assessment.findall("section/section"):
        assert section.findtext(".//selection_number") == "1"
        items = list(map(Item, section.findall("item")))
        groups.append((section.get("title"), Decimal(section.findtext(".//points_per_item")), items))
    return {each.tag: each.text for each in settings}, groups
