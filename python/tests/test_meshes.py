"""Convex parts, hulls of few corners, rounding, and meshes with holes."""

import pickle

import igl
import numpy as np
import pytest
import trimesh
from jostle import ConvexDecomposition, Shape, World
from numpy.testing import assert_allclose, assert_array_equal

RING = trimesh.creation.torus(1.0, 0.3, major_sections=12, minor_sections=4)
BALL = trimesh.creation.icosphere(2)


def test_convex_parts_enclose_a_ring_and_keep_its_hole():
    found = ConvexDecomposition(RING.vertices, RING.faces, max_parts=4, max_corners=16)
    assert len(found.parts) == 4
    assert all(part.shape[0] <= 16 and part.shape[1] == 3 for part in found.parts)
    assert 0.03 < found.error < 0.1
    shape = pickle.loads(pickle.dumps(found.shape))
    assert shape.signed_distances(RING.vertices).distances.max() < 1e-6
    assert shape.signed_distances([0, 0, 0]).distances[0] > 0.4


def test_a_convex_mesh_is_one_part():
    box = trimesh.creation.box([2, 2, 2])
    hits = Shape.convex_decomposition(box.vertices, box.faces).signed_distances(np.eye(3) * 3)
    assert_array_equal(hits.distances, [2, 2, 2])
    assert_array_equal(hits.parts, [0, 0, 0])


@pytest.mark.parametrize("option", ["max_error", "max_parts", "max_corners"])
def test_a_bad_limit_is_named(option):
    with pytest.raises(ValueError, match=option):
        ConvexDecomposition(RING.vertices, RING.faces, **{option: -1})


def test_a_hull_of_few_corners_holds_its_points():
    distances = Shape.convex_hull(BALL.vertices, max_corners=12).signed_distances(BALL.vertices)
    assert distances.distances.max() <= 0
    assert distances.distances.min() < -0.05


def test_rounding_grows_a_shape():
    hits = Shape.cuboid([1, 1]).rounded(0.5).signed_distances([[4, 5], [0, 1]])
    assert_allclose(hits.distances, [4.5, -0.5], atol=1e-5)


def test_a_mesh_with_holes_has_an_inside():
    shape = Shape.mesh(BALL.vertices, BALL.faces[np.arange(len(BALL.faces)) % 9 > 0], solid=True)
    assert_allclose(shape.signed_distances([[0, 0, 0], [0, 0, 2]]).distances, [-1, 1], atol=0.03)


def test_a_ball_in_a_closed_mesh_is_not_clear():
    ring, ball = Shape.mesh(RING.vertices, RING.faces), Shape.sphere(0.05)
    assert ball.at([[1, 0, 0], [0, 0, 0]]).overlaps(ring).tolist() == [True, False]
    world = World()
    world.add([ring, ball], [[0, 0, 0], [1, 0, 0]])
    assert world.step().distances < -0.2


@pytest.mark.parametrize("holes", [slice(0), slice(None, None, 9)])
def test_signed_distances_are_libigls_by_default(holes):
    vertices, faces = np.array(BALL.vertices), np.delete(BALL.faces, holes, axis=0)
    points = np.random.default_rng(0).uniform(-1.2, 1.2, (500, 3))
    winding = igl.winding_number(vertices, faces, points)
    distances = np.sqrt(igl.point_mesh_squared_distance(points, vertices, faces)[0])
    is_clear = abs(winding - 0.5) > 0.1
    expected = np.where(winding > 0.5, -distances, distances)[is_clear]
    assert 100 < np.sum(expected < 0) < 400
    shape, world = Shape.mesh(vertices, faces), World()
    world.add(shape, [0, 0, 0])
    for it in (shape, world, Shape.compound(shape, [0, 0, 0]), pickle.loads(pickle.dumps(world))):
        assert_allclose(it.signed_distances(points[is_clear]).distances, expected, atol=1e-5)
    assert_array_equal(shape.contains(points[is_clear]), expected < 0)
