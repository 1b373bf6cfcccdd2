"""Plots which pedestrians came within a distance of each other, and where.

TRACKS is UTF-8 text with a row of numbers for each pedestrian in each frame, and no heading but
comments that start with #.
"""

import argparse
from pathlib import Path

import jostle
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

COLUMNS = ("id", "frame", "x", "y")

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def read_tracks(path: Path, columns: list[str], delimiter: str | None) -> Floats:
    """Rows of id, frame, x and y, in order of id and then of frame."""
    if missing := [name for name in COLUMNS if name not in columns]:
        raise ValueError(f"--columns lacks {', '.join(missing)}")
    wanted = [columns.index(name) for name in COLUMNS]
    rows = path.read_text(encoding="utf-8-sig").splitlines()
    try:
        tracks = np.loadtxt(rows, delimiter=delimiter, usecols=wanted, ndmin=2, quotechar='"')
    except ValueError as error:
        raise ValueError(f"not a table of numbers by --delimiter and --columns: {error}") from error
    if not len(tracks) or not np.isfinite(tracks).all():
        raise ValueError("it must have rows, and only finite numbers")
    _, order = np.unique(tracks[:, :2], axis=0, return_index=True)
    if len(order) < len(tracks):
        raise ValueError("a pedestrian is twice in one frame; check --columns")
    return tracks[order]


def find_encounters(tracks: Floats, distance: float) -> Indices:
    """Pairs of rows. Each frame is a space, so one call searches them all."""
    _, frames = np.unique(tracks[:, 1], return_inverse=True)
    # Map coordinates are too large for float32.
    positions = tracks[:, 2:] - tracks[:, 2:].min(axis=0)
    return jostle.sphere_pairs(positions, distance / 2, spaces=frames)


def plot(tracks: Floats, places: Floats, met: Floats, frames: Indices) -> Figure:
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    where, who = figure.subplots(1, 2)
    starts = np.flatnonzero(np.diff(tracks[:, 0])) + 1
    where.plot(*np.insert(tracks[:, 2:], starts, np.nan, axis=0).T, color="0.75", linewidth=0.4)
    where.scatter(*places.T, s=5, color="tab:red", zorder=2)
    where.set(title="Where each pair first met", xlabel="x", ylabel="y", aspect="equal")
    figure.colorbar(who.scatter(*met.T, c=frames, s=8, marker="s"), label="frames together")
    who.set(title="Who met whom", xlabel="id", ylabel="id")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", type=Path, metavar="TRACKS")
    parser.add_argument("--distance", type=float, default=0.5, help="in the file's unit; 0.5")
    parser.add_argument("--columns", default=",".join(COLUMNS), help="in order; %(default)s")
    parser.add_argument("--delimiter", help="between values; spaces and tabs")
    parser.add_argument("--out", type=Path, default="encounters.png", help="%(default)s")
    options = parser.parse_args()
    try:
        tracks = read_tracks(options.tracks, options.columns.split(","), options.delimiter)
        rows = find_encounters(tracks, options.distance)
        met, first, frames = np.unique(
            tracks[rows, 0], axis=0, return_index=True, return_counts=True
        )
        plot(tracks, tracks[rows[first], 2:].mean(axis=1), met, frames).savefig(options.out)
    except UnicodeError:
        parser.exit(1, f"{options.tracks}: it is not UTF-8 text; save it as that\n")
    except (OSError, ValueError) as error:
        parser.exit(1, f"{options.tracks}: {error}\n")
    people = len(np.unique(tracks[:, 0]))
    print(f"{len(met)} pairs of {people} pedestrians came within {options.distance}: {options.out}")


if __name__ == "__main__":
    main()
