from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Literal, Protocol, Self, TypeAlias, final, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._results import (
    Clearances,
    Collisions,
    Contacts,
    Hits,
    Impacts,
    MassProperties,
    Proximities,
    Separations,
    Step,
)

__all__ = [
    "CollisionChecker",
    "ConvexDecomposition",
    "Neighbours",
    "Posed",
    "Shape",
    "SoftMesh",
    "World",
    "__version__",
    "_restore_shape",
    "_restore_world",
    "box_pairs",
    "get_threads",
    "set_threads",
    "sphere_pairs",
]

__version__: str

class _Rotation(Protocol):
    def as_quat(self) -> ArrayLike: ...

class _Transform(Protocol):
    def as_matrix(self) -> ArrayLike: ...

_Axis: TypeAlias = Literal["x", "y", "z"]
_Backend: TypeAlias = Literal["auto", "cpu", "gpu", "software"]
_Booleans: TypeAlias = NDArray[np.bool_]
_Floats: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.intp]
_Optional: TypeAlias = ArrayLike | None
_Poses: TypeAlias = ArrayLike | _Transform
_Rotations: TypeAlias = ArrayLike | _Rotation | None

def sphere_pairs(
    centres: ArrayLike,
    radii: ArrayLike,
    backend: _Backend = "auto",
    *,
    period: _Optional = None,
    spaces: _Optional = None,
    pair_limit: int | None = None,
) -> _Indices: ...
def box_pairs(
    mins: ArrayLike,
    maxs: ArrayLike,
    backend: _Backend = "auto",
    *,
    period: _Optional = None,
    spaces: _Optional = None,
    pair_limit: int | None = None,
) -> _Indices: ...
def get_threads() -> int: ...
def set_threads(count: int) -> None: ...
def _restore_shape(dim: int, bytes: bytes, form: bytes | None = None) -> Shape: ...
def _restore_world(dim: int, bytes: bytes) -> World: ...

@final
class CollisionChecker:
    def __new__(
        cls,
        bodies: Shape | Iterable[Shape],
        obstacles: Posed | Shape | Iterable[Posed | Shape] | None = None,
        ignored: _Optional = None,
    ) -> Self: ...
    def collides(self, positions: _Poses, rotations: _Rotations = None) -> _Booleans: ...
    def clearance(self, positions: _Poses, rotations: _Rotations = None) -> Clearances: ...
    def is_move_free(
        self,
        start: _Poses,
        end: _Poses,
        start_rotations: _Rotations = None,
        end_rotations: _Rotations = None,
    ) -> _Booleans: ...

@final
class ConvexDecomposition:
    def __new__(
        cls,
        vertices: ArrayLike,
        triangles: ArrayLike,
        *,
        max_error: float | None = None,
        max_parts: int | None = None,
        max_corners: int | None = None,
    ) -> Self: ...
    @property
    def shape(self) -> Shape: ...
    @property
    def parts(self) -> list[_Floats]: ...
    @property
    def error(self) -> float: ...

@final
class Neighbours:
    def __new__(
        cls,
        points: ArrayLike,
        backend: _Backend = "auto",
        *,
        period: _Optional = None,
        pair_limit: int | None = None,
    ) -> Self: ...
    def set_points(self, points: ArrayLike) -> None: ...
    @overload
    def within(
        self,
        radius: ArrayLike,
        queries: _Optional = None,
        *,
        headings: _Optional = None,
        field_of_view: _Optional = None,
        return_distances: Literal[False] = False,
    ) -> _Indices: ...
    @overload
    def within(
        self,
        radius: ArrayLike,
        queries: _Optional = None,
        *,
        headings: _Optional = None,
        field_of_view: _Optional = None,
        return_distances: Literal[True],
    ) -> tuple[_Indices, _Floats]: ...
    def nearest(
        self,
        k: int,
        queries: _Optional = None,
        *,
        radius: _Optional = None,
        headings: _Optional = None,
        field_of_view: _Optional = None,
    ) -> tuple[_Floats, _Indices]: ...

@final
class Posed:
    def overlaps(self, other: Posed | Shape) -> _Booleans: ...
    def distance(self, other: Posed | Shape) -> Separations: ...
    def contact(self, other: Posed | Shape, margin: float = 0.0) -> Contacts: ...
    def sweep(
        self, to: Posed | Shape, other: Posed | Shape, other_to: Posed | Shape | None = None
    ) -> Impacts: ...

@final
class Shape:
    @staticmethod
    def sphere(radius: float, *, dim: int = 3) -> Shape: ...
    @staticmethod
    def capsule(radius: float, half_height: float, *, dim: int = 3, axis: _Axis = "y") -> Shape: ...
    @staticmethod
    def cuboid(half_extents: ArrayLike) -> Shape: ...
    @staticmethod
    def cylinder(radius: float, half_height: float, *, axis: _Axis = "y") -> Shape: ...
    @staticmethod
    def cone(radius: float, half_height: float, *, axis: _Axis = "y") -> Shape: ...
    @staticmethod
    def half_space(normal: ArrayLike) -> Shape: ...
    @staticmethod
    def convex_hull(points: ArrayLike, *, max_corners: int | None = None) -> Shape: ...
    @staticmethod
    def convex_decomposition(vertices: ArrayLike, triangles: ArrayLike) -> Shape: ...
    @staticmethod
    def mesh(vertices: ArrayLike, triangles: ArrayLike, *, solid: bool | None = None) -> Shape: ...
    @staticmethod
    def from_file(
        path: str | PathLike[str],
        *,
        solid: bool | None = None,
        convex: Literal["hull", "parts"] | None = None,
    ) -> Shape: ...
    @staticmethod
    def polygon(outline: ArrayLike, holes: Sequence[ArrayLike] | None = None) -> Shape: ...
    @staticmethod
    def polyline(points: ArrayLike, *, closed: bool = False) -> Shape: ...
    @staticmethod
    def height_field(heights: ArrayLike, spacing: ArrayLike) -> Shape: ...
    @staticmethod
    def voxels(cells: ArrayLike, size: float) -> Shape: ...
    @staticmethod
    def compound(
        shapes: Shape | Iterable[Shape], positions: _Poses, rotations: _Rotations = None
    ) -> Shape: ...
    @property
    def dim(self) -> int: ...
    @property
    def vertices(self) -> _Floats: ...
    @property
    def triangles(self) -> _Indices: ...
    @property
    def bounds(self) -> _Floats: ...
    def mass_properties(self, density: float = 1.0) -> MassProperties: ...
    def at(self, positions: _Poses, rotations: _Rotations = None) -> Posed: ...
    def contains(self, points: ArrayLike) -> _Booleans: ...
    def rounded(self, radius: float) -> Shape: ...
    def scaled(self, scale: ArrayLike) -> Shape: ...
    def cast_rays(
        self, origins: ArrayLike, directions: ArrayLike, max_distance: _Optional = None
    ) -> Hits: ...
    def cast_rays_all(
        self, origins: ArrayLike, directions: ArrayLike, max_distance: _Optional = None
    ) -> tuple[_Indices, Hits]: ...
    def signed_distances(self, points: ArrayLike, max_distance: _Optional = None) -> Hits: ...

@final
class SoftMesh:
    def __new__(
        cls,
        vertex_count: int,
        triangles: _Optional = None,
        edges: _Optional = None,
        *,
        dim: int = 3,
        layers: _Optional = None,
        masks: _Optional = None,
        ignored: _Optional = None,
    ) -> Self: ...
    def proximity(self, positions: ArrayLike, distance: float) -> Proximities: ...
    def collisions(
        self, start: ArrayLike, end: ArrayLike, thickness: float = 0.0
    ) -> Collisions: ...
    def safe_step(
        self, start: ArrayLike, end: ArrayLike, thickness: float = 0.0
    ) -> tuple[float, NDArray[np.float32]]: ...
    def safe_radii(self, positions: ArrayLike, most: float) -> NDArray[np.float32]: ...
    def crossings(self, positions: ArrayLike) -> _Indices: ...

@final
class World:
    def __new__(
        cls,
        dim: int = 3,
        backend: _Backend = "auto",
        *,
        margin: float = 0.0,
        period: _Optional = None,
        contacts: bool = True,
        seamless_statics: bool = True,
        pair_limit: int | None = None,
    ) -> Self: ...
    def __len__(self) -> int: ...
    @property
    def dim(self) -> int: ...
    @property
    def ids(self) -> _Indices: ...
    def add(
        self,
        shapes: Shape | Iterable[Shape],
        positions: _Poses,
        rotations: _Rotations = None,
        *,
        layers: _Optional = None,
        masks: _Optional = None,
        spaces: _Optional = None,
        static: _Optional = None,
        sensor: _Optional = None,
    ) -> _Indices: ...
    def remove(self, ids: ArrayLike) -> None: ...
    def set_poses(
        self, positions: _Poses, rotations: _Rotations = None, *, ids: _Optional = None
    ) -> None: ...
    def poses(self, ids: _Optional = None) -> tuple[_Floats, _Floats]: ...
    def set_pairs_ignored(self, pairs: ArrayLike, ignored: bool = True) -> None: ...
    def step(self) -> Step: ...
    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        max_distance: _Optional = None,
        *,
        mask: int | None = None,
        spaces: _Optional = None,
        sensors: bool = False,
    ) -> Hits: ...
    def signed_distances(
        self,
        points: ArrayLike,
        max_distance: _Optional = None,
        *,
        mask: int | None = None,
        spaces: _Optional = None,
        sensors: bool = False,
    ) -> Hits: ...
