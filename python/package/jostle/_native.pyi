from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Literal, Self, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import Hits, Step

__all__ = [
    "ConvexDecomposition",
    "Neighbours",
    "Shape",
    "World",
    "_restore_shape",
    "box_pairs",
    "get_threads",
    "set_threads",
    "sphere_pairs",
]

_Backend: TypeAlias = Literal["auto", "cpu", "gpu", "software"]
_Floats: TypeAlias = NDArray[np.float32]
_Indices: TypeAlias = NDArray[np.intp]
_Optional: TypeAlias = ArrayLike | None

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
def _restore_shape(dim: int, bytes: bytes) -> Shape: ...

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
    def within(
        self,
        radius: ArrayLike,
        queries: _Optional = None,
        *,
        headings: _Optional = None,
        field_of_view: _Optional = None,
    ) -> _Indices: ...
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
class Shape:
    @staticmethod
    def sphere(radius: float, *, dim: int = 3) -> Shape: ...
    @staticmethod
    def capsule(radius: float, half_height: float, *, dim: int = 3) -> Shape: ...
    @staticmethod
    def cuboid(half_extents: ArrayLike) -> Shape: ...
    @staticmethod
    def cylinder(radius: float, half_height: float) -> Shape: ...
    @staticmethod
    def cone(radius: float, half_height: float) -> Shape: ...
    @staticmethod
    def half_space(normal: ArrayLike) -> Shape: ...
    @staticmethod
    def convex_hull(points: ArrayLike, *, max_corners: int | None = None) -> Shape: ...
    @staticmethod
    def convex_decomposition(vertices: ArrayLike, triangles: ArrayLike) -> Shape: ...
    @staticmethod
    def mesh(vertices: ArrayLike, triangles: ArrayLike, *, solid: bool = False) -> Shape: ...
    @staticmethod
    def from_file(path: str | PathLike[str], *, solid: bool = False) -> Shape: ...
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
        shapes: Shape | Iterable[Shape], positions: ArrayLike, rotations: _Optional = None
    ) -> Shape: ...
    @property
    def dim(self) -> int: ...
    def rounded(self, radius: float) -> Shape: ...
    def scaled(self, scale: ArrayLike) -> Shape: ...
    def cast_rays(
        self, origins: ArrayLike, directions: ArrayLike, max_distance: _Optional = None
    ) -> Hits: ...
    def signed_distances(self, points: ArrayLike, max_distance: _Optional = None) -> Hits: ...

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
        positions: ArrayLike,
        rotations: _Optional = None,
        *,
        layers: _Optional = None,
        masks: _Optional = None,
        spaces: _Optional = None,
        static: _Optional = None,
        sensor: _Optional = None,
    ) -> _Indices: ...
    def remove(self, ids: ArrayLike) -> None: ...
    def set_poses(
        self, positions: ArrayLike, rotations: _Optional = None, *, ids: _Optional = None
    ) -> None: ...
    def poses(self, ids: _Optional = None) -> tuple[_Floats, _Floats]: ...
    def set_ignored(self, pairs: ArrayLike, ignored: bool = True) -> None: ...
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
