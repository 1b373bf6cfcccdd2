import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[1] / "examples" / "encounters.py"
# 1 and 2 meet twice. 3 stands where they did, but later.
TRACKS = """# frame id x y
0 1 5e6 0
0 2 5000000.4 0
1 2 5e6 1
1 1 5e6 1.4
2 3 5e6 1
2 1 5000000.6 1
"""


def run(tmp_path, data, *options):
    (tmp_path / "tracks.txt").write_bytes(data)
    command = [sys.executable, EXAMPLE, "tracks.txt", "--columns", "frame,id,x,y", *options]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TRACKS.encode(), []),
        (TRACKS.replace("5e6", '"5e6"').encode(), []),
        (TRACKS.replace("\n", "\r\n").replace(" ", ",").encode("utf-8-sig"), ["--delimiter", ","]),
    ],
)
def test_encounters_are_counted_and_plotted(tmp_path, data, options):
    assert run(tmp_path, data, *options).stdout.startswith("1 pairs of 3 pedestrians")
    assert (tmp_path / "encounters.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TRACKS.encode("utf-16"), "UTF-8"),
        (TRACKS.encode() * 2, "twice"),
        (b"0 1 2 nan", "finite"),
        (b"0,1,2,3", "--delimiter"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, data, cause):
    result = run(tmp_path, data)
    assert (result.returncode, cause in result.stderr, "Traceback" in result.stderr) == (
        1,
        True,
        False,
    )
