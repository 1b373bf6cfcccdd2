"""Collision detection and neighbour search on numpy arrays, in 2D and 3D.

Quaternions are x, y, z, w. Points come back as float64, so map coordinates keep their digits.
"""

from ._native import (
    CollisionChecker,
    ConvexDecomposition,
    Neighbours,
    Posed,
    Shape,
    SoftMesh,
    World,
    __version__,
    box_pairs,
    get_threads,
    set_threads,
    sphere_pairs,
)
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
    "Clearances",
    "CollisionChecker",
    "Collisions",
    "Contacts",
    "ConvexDecomposition",
    "Hits",
    "Impacts",
    "MassProperties",
    "Neighbours",
    "Posed",
    "Proximities",
    "Separations",
    "Shape",
    "SoftMesh",
    "Step",
    "World",
    "__version__",
    "box_pairs",
    "get_threads",
    "set_threads",
    "sphere_pairs",
]
