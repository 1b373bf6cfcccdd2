from pathlib import Path

from scipy.spatial import cKDTree


def test_the_manuals_program_runs():
    page, names = (Path(__file__).parents[2] / "docs" / "python.md").read_text(), {}
    exec(page.split("```python")[1].split("```")[0], names)
    expected = cKDTree(names["centres"].astype("f4")).query_pairs(1)
    assert set(map(tuple, names["pairs"].tolist())) == expected
