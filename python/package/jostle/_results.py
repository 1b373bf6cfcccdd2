"""What the queries give. Pickles name these classes and their fields."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Hits:
    """For each ray or point: a distance, and a point of a surface with its outward normal.

    `parts` numbers the triangles of a mesh or the parts of a compound. For a lone shape the body is
    0. A miss has an infinite distance, NaN for its vectors, and -1 for its body and part.
    """

    distances: NDArray[np.float32]
    points: NDArray[np.float64]
    normals: NDArray[np.float32]
    bodies: NDArray[np.intp]
    parts: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Separations:
    """The gap between two shapes. Where they touch it is 0, and the points are NaN."""

    distances: NDArray[np.float32]
    points_a: NDArray[np.float64]
    points_b: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Contacts:
    """Where two shapes overlap most deeply, or come closest.

    A distance is negative by the depth of the overlap, and a normal leads from a to b. `parts`
    has a last axis of 2, with the triangle of a mesh or the part of a compound on each side.
    `subparts` is the same for the innermost shape, such as a mesh in a compound. Shapes that are
    farther apart than the margin have an infinite distance, NaN for vectors and -1 for parts.
    """

    distances: NDArray[np.float32]
    normals: NDArray[np.float32]
    points_a: NDArray[np.float64]
    points_b: NDArray[np.float64]
    parts: NDArray[np.intp]
    subparts: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Impacts:
    """The first touch of two moving shapes: the share of the move before it, from 0 to 1.

    A normal leads from a to b. A miss has an infinite time, and NaN for its vectors.
    """

    times: NDArray[np.float32]
    points: NDArray[np.float64]
    normals: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Clearances:
    """For each configuration: its nearest pair, the lower number first, and their closest points.

    In a collision the distance is 0, the pair is one that touches, and the points are NaN. If every
    pair is ignored, the distance is infinite and the pair is -1.
    """

    distances: NDArray[np.float32]
    pairs: NDArray[np.intp]
    points_a: NDArray[np.float64]
    points_b: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class MassProperties:
    """The inertia is about the centre of mass: a 3 x 3 tensor, or in 2D one number."""

    mass: float
    centre: NDArray[np.float64]
    inertia: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Step:
    """What a step found.

    `pairs`, `began` and `ended` are sorted (n, 2) arrays of ids, the lower first. The other fields
    are those of `Contacts`, with a row for each of `pairs`, or no rows in a world without contacts.
    They are found when one is first read, for the bodies as they stood at the step. A row is NaN
    where a body is a sensor, or is static and touched only where other static bodies bury it.
    """

    pairs: NDArray[np.intp]
    began: NDArray[np.intp]
    ended: NDArray[np.intp]
    _find_contacts: Callable[[], Contacts] = field(repr=False)

    @cached_property
    def _contacts(self) -> Contacts:
        return self._find_contacts()

    @cached_property
    def distances(self) -> NDArray[np.float32]:
        return self._contacts.distances

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        return self._contacts.normals

    @cached_property
    def points_a(self) -> NDArray[np.float64]:
        return self._contacts.points_a

    @cached_property
    def points_b(self) -> NDArray[np.float64]:
        return self._contacts.points_b

    @cached_property
    def parts(self) -> NDArray[np.intp]:
        return self._contacts.parts

    @cached_property
    def subparts(self) -> NDArray[np.intp]:
        return self._contacts.subparts

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds the arrays, which then stand in for the properties."""
        if "_find_contacts" not in vars(self):
            return vars(self)
        names = ["pairs", "began", "ended", *(each.name for each in fields(Contacts))]
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, eq=False)
class Proximities:
    """The pairs of elements of a `SoftMesh` that are near each other.

    `vertices` is (n, 2, 3): those of the two elements, with -1 after a vertex's or an edge's.
    `weights` has the same shape, and gives each element's closest point as a mean of its vertices.
    A normal leads from the first element to the second.
    """

    vertices: NDArray[np.intp]
    distances: NDArray[np.float32]
    normals: NDArray[np.float32]
    weights: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Collisions:
    """The pairs of elements of a `SoftMesh` that meet, each with its share of the motion.

    `vertices` is as in `Proximities`.
    """

    vertices: NDArray[np.intp]
    times: NDArray[np.float32]
