import runpy
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
read_tracks = runpy.run_path(EXAMPLES / "encounters.py")["read_tracks"]

# 1 and 2 meet twice. 3 stands where they did, but later.
ROWS = """0 1 5e6 0
0 2 5000000.4 0
1 2 5e6 1
1 1 5e6 1.4
2 3 5e6 1
2 1 5000000.6 1
"""
TABLE = "frame id x y\n" + ROWS
NAMED = "".join(f"{row} Zoë\n" for row in ROWS.splitlines())


def run(tmp_path, *arguments):
    command = [sys.executable, EXAMPLES / arguments[0], *arguments[1:]]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)


def test_encounters_asks_for_its_columns_and_then_counts_and_plots(tmp_path):
    (tmp_path / "tracks.txt").write_text(ROWS)
    asked = run(tmp_path, "encounters.py", "tracks.txt")
    assert (asked.returncode, "--columns" in asked.stderr, "Traceback" in asked.stderr) == (
        1,
        True,
        False,
    )
    told = run(tmp_path, "encounters.py", "tracks.txt", "--columns", "frame,id,x,y")
    assert told.stdout.startswith("1 pairs of 3 pedestrians")
    assert (tmp_path / "encounters.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "data",
    [
        TABLE.encode(),
        ("# 25 fps\n#  frame id x/m y/m\n" + ROWS.replace(" ", "\t") + "\n").encode(),
        TABLE.replace(" ", "   ").replace("\n", " \n ").replace("5e6", '"5e6"').encode(),
        TABLE.replace(" ", ", ").replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace(" ", "\t").encode("utf-16"),
        (
            "Frame;Person ID;X (m);Y [m];name\n"
            + NAMED.replace(" ", ";").replace(".", ",")
            + ";;;;"
        ).encode("cp1252"),
        "\n".join(",".join(["", *row.split()[::-1]]) for row in TABLE.splitlines()).encode(),
    ],
)
def test_a_table_reads_as_people_save_it(tmp_path, data):
    (tmp_path / "clean.txt").write_text(ROWS)
    (tmp_path / "saved.txt").write_bytes(data)
    expected = read_tracks(tmp_path / "clean.txt", "frame,id,x,y", None)
    assert expected[1].tolist() == [1, 1, 5e6, 1.4]
    assert read_tracks(tmp_path / "saved.txt", None, None).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a b x y\n" + ROWS, "which column is which"),
        ("id id frame x y\n", "which column is which"),
        (TABLE + ROWS, "twice"),
        (TABLE + "3 1 2 nan", "finite"),
        (TABLE + "3 1 2", "'3 1 2' lacks a number"),
        ("frame,id,x,y", "must have rows"),
    ],
)
def test_a_bad_table_gets_its_cause(tmp_path, text, cause):
    (tmp_path / "tracks.txt").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_tracks(tmp_path / "tracks.txt", None, None)


def test_the_arm_finds_free_and_blocked_paths(tmp_path):
    assert "3 of 5 paths are free" in run(tmp_path, "arm.py", "--samples", "20").stdout
    assert (tmp_path / "arm.png").read_bytes().startswith(b"\x89PNG")
