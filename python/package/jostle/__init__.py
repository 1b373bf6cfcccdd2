"""Collision detection and neighbour search on numpy arrays, in 2D and 3D.

Coordinates are rounded to float32 on the way in. Quaternions are x, y, z, w.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._native import (
    ConvexDecomposition,
    Neighbours,
    Shape,
    World,
    box_pairs,
    get_threads,
    set_threads,
    sphere_pairs,
)

__all__ = [
    "ConvexDecomposition",
    "Hits",
    "Neighbours",
    "Shape",
    "Step",
    "World",
    "box_pairs",
    "get_threads",
    "set_threads",
    "sphere_pairs",
]


@dataclass(frozen=True, eq=False)
class Step:
    """What a step found.

    `pairs`, `began` and `ended` are sorted (n, 2) arrays of ids, the lower first. The others have a
    row for each of `pairs`, or no rows in a world without contacts. A row is NaN where a body is a
    sensor, or is static and touched only where other static bodies bury it. A distance is negative
    by the depth of the overlap, and a normal leads from the first body to the second.
    """

    pairs: NDArray[np.intp]
    began: NDArray[np.intp]
    ended: NDArray[np.intp]
    distances: NDArray[np.float32]
    normals: NDArray[np.float32]
    points_a: NDArray[np.float32]
    points_b: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Hits:
    """A row for each ray or point: a distance, and a point of a surface with its outward normal.

    `parts` numbers the triangles of a mesh or the parts of a compound. For a lone shape the body is
    0. A miss has an infinite distance, NaN for its vectors, and -1 for its body and part.
    """

    distances: NDArray[np.float32]
    points: NDArray[np.float32]
    normals: NDArray[np.float32]
    bodies: NDArray[np.intp]
    parts: NDArray[np.intp]
