import pickle

import numpy as np
import pytest
import trimesh
from jostle import Shape
from numpy.testing import assert_allclose, assert_array_equal

SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
BOX = trimesh.creation.box([2, 2, 2])

# Each with a point and its signed distance.
SHAPES = [
    (Shape.sphere(2), [0, 3, 0], 1),
    (Shape.sphere(1, dim=2).scaled([1, 2]), [0, 3], 1),
    (Shape.capsule(1, 2), [0, 4, 0], 1),
    (Shape.cuboid([1, 2]), [0, 1.5], -0.5),
    (Shape.cylinder(1, 2), [4, 6, 0], 5),
    (Shape.cone(1, 2), [0, 3, 0], 1),
    (Shape.half_space([0, 0, 2]), [5, 5, -3], -3),
    (Shape.convex_hull(BOX.vertices).scaled(2), [0, 0, 3], 1),
    (Shape.mesh(BOX.vertices, BOX.faces), [0, 0, 0.75], 0.25),
    (Shape.mesh(BOX.vertices, BOX.faces, solid=True), [0, 0, 0.75], -0.25),
    (Shape.polygon(SQUARE * 3, [SQUARE]), [0, 0], 1),
    (Shape.polyline(SQUARE, closed=True), [-1.5, 0], 0.5),
    (Shape.height_field([[1, 1, 1, np.nan], [1, 1, 1, 1]], [2, 1]), [5, 1, 0.5], 1),
    (Shape.voxels([[0, 0, 0], [0, 3, 0]], 0.5), [0.25, 3, 0.25], 1),
    (Shape.voxels(np.argwhere(np.eye(2)), 1), [3, 1.5], 1),
    (Shape.compound(Shape.cuboid([2, 1]), [[0, 0], [9, 0]], [0, np.pi / 2]), [9, 3], 1),
]


@pytest.mark.parametrize(("shape", "point", "distance"), SHAPES)
def test_each_shape_has_its_distance_and_pickles(shape, point, distance):
    assert shape.dim == len(point)
    assert_allclose(shape.signed_distances(point).distances, [distance], atol=1e-5)
    points = np.random.default_rng(0).normal(size=(100, shape.dim)) * 3
    copy = pickle.loads(pickle.dumps(shape))
    assert_array_equal(copy.signed_distances(points).points, shape.signed_distances(points).points)


def test_a_damaged_pickle_is_refused():
    restore, (dim, data) = Shape.convex_hull(BOX.vertices).__reduce__()
    for length in range(len(data)):
        with pytest.raises(ValueError, match="damaged"):
            restore(dim, data[:length])


@pytest.mark.parametrize("extension", ["obj", "stl", "ply", "off", "glb"])
def test_rays_and_distances_at_a_file_are_trimeshs(tmp_path, extension):
    ring, rng = trimesh.creation.torus(1.0, 0.4), np.random.default_rng(0)
    ring.export(tmp_path / f"ring.{extension}")
    shape = Shape.from_file(tmp_path / f"ring.{extension}", solid=True)
    origins, directions = rng.uniform(-1, 1, (500, 3)) + np.array([0, 0, 3]), [0.1, 0, -1]
    expected = ring.ray.intersects_first(origins, np.tile(directions, (500, 1)))
    assert 100 < np.sum(expected >= 0) < 490
    assert_array_equal(shape.cast_rays(origins, directions).parts, expected)
    points = rng.uniform(-1, 1, (200, 3))
    expected = -trimesh.proximity.signed_distance(ring, points)
    assert_allclose(shape.signed_distances(points).distances, expected, atol=1e-4)
