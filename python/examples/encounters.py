"""Plots which pedestrians came within a distance of each other, and where.

TRACKS is a table with a row for each pedestrian in each frame. Commas, semicolons, tabs or spaces
part its values. A header, which may be a comment that starts with #, names the columns id, frame,
x and y in any order. For a table with no header, name them with --columns.
"""

import argparse
import codecs
import csv
import re
from pathlib import Path

import jostle
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

# What a header may call each column, without its unit, its case and its punctuation.
COLUMNS = {
    "id": {"id", "pedestrian", "pedestrianid", "pedid", "person", "personid", "agentid", "trackid"},
    "frame": {"frame", "frameid", "framenumber", "frameno", "time", "timestamp", "t"},
    "x": {"x", "posx", "xpos", "positionx"},
    "y": {"y", "posy", "ypos", "positiony"},
}
UNIT = re.compile(r"\s*(/\w+|\(.*?\)|\[.*?\])")

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def read_lines(path: Path) -> list[str]:
    """Spreadsheets save UTF-16, or a code page. Only ASCII matters here, so any of those reads."""
    data = path.read_bytes()
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    return [line for line in text.splitlines() if line.strip(" \t,;")]


def split(line: str, delimiter: str | None) -> list[str]:
    """A comma is the last choice of delimiter, as it may be a decimal mark."""
    delimiter = delimiter or next((mark for mark in ";\t," if mark in line.strip()), " ")
    values = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [value.strip() for value in values]


def as_number(value: str) -> float:
    return float(value.replace(",", "."))


def is_header(values: list[str]) -> bool:
    """A row that has no number."""
    return not any(re.fullmatch(r"[-+.,\d]*\d[-+.,\deE]*", value) for value in values)


def find_columns(names: list[str]) -> list[int] | None:
    """The places of id, frame, x and y, if `names` has each. Its own name beats any other."""
    plain = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    places = []
    for column, aliases in COLUMNS.items():
        wanted = {column} if column in plain else aliases
        matches = [place for place, name in enumerate(plain) if name in wanted]
        if len(matches) != 1:
            return None
        places.append(matches[0])
    return places


def read_table(lines: list[str], columns: str | None, delimiter: str | None) -> Floats:
    """Rows of id, frame, x and y."""
    comments = [line.lstrip("# \t") for line in lines if line.lstrip().startswith("#")]
    rows = [line for line in lines if not line.lstrip().startswith("#")]
    headers = [rows.pop(0)] if rows and is_header(split(rows[0], delimiter)) else comments
    if columns is None:
        named = (find_columns(split(UNIT.sub("", header), delimiter)) for header in headers)
        places = next(filter(None, named), None)
        if places is None:
            raise ValueError(
                "no header names id, frame, x and y, so which column is which? "
                "Say it with --columns, such as id,frame,x,y or frame,id,x,y"
            )
    elif (places := find_columns(columns.split(","))) is None:
        raise ValueError("--columns must name id, frame, x and y, once each")
    table = np.empty((len(rows), len(places)))
    for numbers, row in zip(table, rows, strict=True):
        values = split(row.partition("#")[0], delimiter)
        try:
            numbers[:] = [as_number(values[place]) for place in places]
        except (IndexError, ValueError):
            raise ValueError(f"the row {row!r} lacks a number for id, frame, x or y") from None
    return table


def read_tracks(path: Path, columns: str | None, delimiter: str | None) -> Floats:
    """Rows of id, frame, x and y, in order of id and then of frame."""
    tracks = read_table(read_lines(path), columns, delimiter)
    if not len(tracks) or not np.isfinite(tracks).all():
        raise ValueError("it must have rows, and only finite numbers")
    _, order = np.unique(tracks[:, :2], axis=0, return_index=True)
    if len(order) < len(tracks):
        raise ValueError("a pedestrian is twice in one frame; check which column is which")
    return tracks[order]


def find_encounters(tracks: Floats, distance: float) -> Indices:
    """Pairs of rows. Each frame is a space, so one call searches them all."""
    _, frames = np.unique(tracks[:, 1], return_inverse=True)
    return jostle.sphere_pairs(tracks[:, 2:], distance / 2, spaces=frames)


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
    parser.add_argument("--columns", help="in order, such as frame,id,x,y; the header's")
    parser.add_argument("--delimiter", help="one character between values; found by itself")
    parser.add_argument("--out", type=Path, default="encounters.png", help="%(default)s")
    options = parser.parse_args()
    if options.delimiter is not None and len(options.delimiter) != 1:
        parser.error("--delimiter must be one character")
    try:
        tracks = read_tracks(options.tracks, options.columns, options.delimiter)
        rows = find_encounters(tracks, options.distance)
        met, first, frames = np.unique(
            tracks[rows, 0], axis=0, return_index=True, return_counts=True
        )
        plot(tracks, tracks[rows[first], 2:].mean(axis=1), met, frames).savefig(options.out)
    except (OSError, ValueError, csv.Error) as error:
        parser.exit(1, f"{options.tracks}: {error}\n")
    people = len(np.unique(tracks[:, 0]))
    print(f"{len(met)} pairs of {people} pedestrians came within {options.distance}: {options.out}")


if __name__ == "__main__":
    main()
