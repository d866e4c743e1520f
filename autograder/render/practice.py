"""The practice page: one file that holds its variants and checks answers in the browser."""

import json
from base64 import b64encode
from hashlib import sha256

from markupsafe import Markup

from autograder.bank.reading import allowance
from autograder.render.pages import render_page, template_text
from autograder.render.quiz import QuizQuestion


def practice_page(title: str, pools: list[list[QuizQuestion]]) -> str:
    script = template_text("practice.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()  # the page's policy lets only this one run
    return render_page(
        "practice.html",
        title=title,
        pools=pools,
        script=Markup(script),
        script_digest=digest,
        allowance=allowance,
        variant_digest=_variant_digest,
    )


def _variant_digest(question: QuizQuestion) -> str:
    """Identifies what is asked, so that saved answers never come back under another question."""
    asked = [
        (
            part.asked.text,
            [(entry.box.name, entry.prompt.label, entry.prompt.options) for entry in part.entries],
        )
        for part in question.parts
    ]
    return sha256(json.dumps([question.problem.id, question.numbers, asked]).encode()).hexdigest()[:16]
