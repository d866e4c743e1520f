"""The built-in checks catch changed solutions, and give the same verdicts in every course.

`uat check --deep` tries every change. Set UAT_SECRETS=20 for more than the usual two secrets.
"""

import os

import pytest

from autograder.authoring.deep import check_deeply
from autograder.authoring.local import LocalFunction, with_checks
from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank

pytestmark = pytest.mark.slow

BANK = Bank()
SECRETS = int(os.environ.get("UAT_SECRETS", 2))


@pytest.mark.parametrize("id", BANK.paths)
def test_a_sample_of_changed_solutions_has_no_survivor(id):
    assert all(check.cases for check in BANK[id].folder.checks)
    found = check_deeply(BANK[id], "sample", jobs=1, most_changes=3)
    assert found.faults == []
    assert found.fates.total() == 3 * len(BANK[id].code_blanks) and found.fates["caught"]


@pytest.mark.parametrize("id", BANK.paths)
def test_no_verdict_depends_on_the_secret_or_the_variant(id):
    problem = BANK[id]
    variants = draw_pool(problem, "secrets", SECRETS)

    def outcomes(runner, code, source):
        for number, variant in enumerate(variants):
            function = LocalFunction.written(problem, variant, code.name, source)
            verdicts = runner.judge(function, code, f"secret {number}", function.names["uat"])
            yield tuple(verdict.outcome for verdict in verdicts)

    def compare(runner):
        for code in problem.code_blanks:
            for source in (code.solutions.reference, *code.solutions.also_right):
                assert set(outcomes(runner, code, source)) == {("right",) * len(code.check_points)}, source
            for mistake, source in code.solutions.mistakes:
                seen = set(outcomes(runner, code, source))
                assert len(seen) == 1 and "wrong" in seen.pop(), (code.name, mistake)

    with_checks(compare)
