"""Meshes and poses for both jostle and coal."""

from typing import Any

import coal
import numpy as np
import trimesh
from numpy.typing import NDArray

Array = NDArray[Any]
Mesh = tuple[Array, Array]


def bumpy_ball(subdivisions: int) -> Mesh:
    """Its radius is about 1."""
    ball = trimesh.creation.icosphere(subdivisions)
    bumps = 1 + 0.1 * np.sin(ball.vertices * 9).prod(axis=1, keepdims=True)
    return np.array(ball.vertices * bumps), np.array(ball.faces)


def coal_tree(kind: type, mesh: Mesh) -> object:
    vertices, faces = mesh
    model = kind()
    model.beginModel(len(faces), len(vertices))
    model.addVertices(vertices)
    model.addTriangles(faces)
    model.endModel()
    return model


def coal_poses(matrices: Array) -> list[object]:
    return [coal.Transform3s(matrix[:3, :3], matrix[:3, 3]) for matrix in matrices]


def first_hit_request() -> object:
    """It stops at the first pair of triangles, and asks for no contact."""
    request = coal.CollisionRequest()
    request.num_max_contacts, request.enable_contact = 1, False
    return request
