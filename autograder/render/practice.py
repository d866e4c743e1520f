"""The practice page: one file that holds its variants and checks answers in the browser."""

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
    )
