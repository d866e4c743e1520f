"""A student's feedback page. Its context holds their own work and verdicts, and no key, check or rubric."""

from collections import defaultdict

from autograder.bank.handout import Handout
from autograder.bank.questions import numbers_text, question_text
from autograder.bank.reading import plain_id
from autograder.bank.results import Result, Work
from autograder.gradebook.marks import Mark, Marks
from autograder.render.lines import feedback_lines
from autograder.render.pages import render_page


def feedback_page(handout: Handout, student: str, result: Result, marks: Marks) -> str:
    variants = handout.variants(result.numbers_for)
    cells = {cell.id: cell for cell in handout.cells}
    work: dict[tuple[str, str], list[Work]] = defaultdict(list)
    for piece in result.work:
        work[cells[piece.at].problem, cells[piece.at].part].append(piece)
    marked = {part.id: part for part in result.parts}
    problems = []
    for problem in handout.problems:
        variant = variants[problem.id]
        question = marks.rows.get(handout.questions.get(problem.id, ""))
        parts = []
        for part in problem.parts:
            asked, found = question_text(problem, part, variant), marked[problem.row_of(part)]
            mark = Mark(found.score) if question else marks.rows[found.id]
            lines = feedback_lines(problem, part, found.verdicts, asked.prompts)
            heading = {key: getattr(asked, key) for key in ("number", "title", "points", "text")}
            parts.append({**heading, "lines": lines, "mark": mark, "work": work[problem.id, part.name]})
        rows = [question] if question else [part["mark"] for part in parts]
        problems.append(
            {
                "id": problem.id,
                "title": problem.title,
                "points": problem.points,
                "mark": question,
                "score": sum(mark.score or 0 for mark in rows),
                "numbers": numbers_text(problem, variant),
                "work": work[problem.id, ""],
                "parts": parts,
            }
        )
    return render_page(
        "feedback.html",
        title=handout.title,
        student=student,
        other_id="" if result.numbers_for == plain_id(student) else result.numbers_for,
        marks=marks,
        opening_work=[piece for piece in work["", ""] if any(out.kind == "error" for out in piece.outputs)],
        problems=problems,
    )
