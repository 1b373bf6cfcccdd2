from pathlib import Path

import pytest
from scipy.spatial import cKDTree

PAGE = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
PROGRAMS = [block.split("```")[0] for block in PAGE.split("```python")[1:]]


def test_the_manuals_first_program_finds_scipys_pairs():
    names = {}
    exec(PROGRAMS[0], names)
    assert set(map(tuple, names["pairs"].tolist())) == cKDTree(names["centres"]).query_pairs(1)


@pytest.mark.parametrize("program", PROGRAMS[1:], ids=range(1, len(PROGRAMS)))
def test_the_manuals_other_programs_pass_their_own_checks(program):
    assert "assert" in program
    exec(program, {})
