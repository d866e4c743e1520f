import pytest
from small_term import SmallTerm


@pytest.fixture(scope="session")
def built_term(tmp_path_factory):
    return SmallTerm.build(tmp_path_factory.mktemp("term") / "course")


@pytest.fixture
def term(built_term, tmp_path):
    return SmallTerm(built_term.copy(tmp_path / "course").root)
