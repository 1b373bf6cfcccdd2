import pickle
from pathlib import Path

import numpy as np
import pytest
import trimesh
from jostle import Shape, World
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
    (Shape.capsule(1, 2, axis="z").scaled([1, 1, 2]), [0, 0, 7], 1),
    (Shape.capsule(1, 2, dim=2, axis="x"), [4, 0], 1),
    (Shape.cone(1, 2, axis="x"), [3, 0, 0], 1),
    (Shape.cone(1, 2, axis="z").rounded(0.5), [0, 0, 3], 0.5),
    (Shape.compound(Shape.cylinder(1, 2, axis="z"), [1, 0, 0]), [5, 0, 6], 5),
    (Shape.mesh(BOX.vertices, BOX.faces), [0, 0, 0.75], -0.25),
    (Shape.mesh(BOX.vertices, BOX.faces[:, ::-1]), [0, 0, 0.75], 0.25),
    (Shape.mesh(BOX.vertices, BOX.faces, solid=False), [0, 0, 0.75], 0.25),
    (Shape.mesh(BOX.vertices, BOX.faces[1:]).scaled(2), [0, 0, 1.5], -0.5),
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
    restore, (dim, data, form) = Shape.convex_hull(BOX.vertices).__reduce__()
    for length in range(len(data)):
        with pytest.raises(ValueError, match="damaged"):
            restore(dim, data[:length], form)


@pytest.mark.parametrize("extension", ["obj", "stl", "ply", "off", "glb"])
def test_rays_and_distances_at_a_file_are_trimeshs(tmp_path, extension):
    ring, rng = trimesh.creation.torus(1.0, 0.4), np.random.default_rng(0)
    ring.export(tmp_path / f"ring.{extension}")
    shape = Shape.from_file(tmp_path / f"ring.{extension}")
    origins, directions = rng.uniform(-1, 1, (500, 3)) + np.array([0, 0, 3]), [0.1, 0, -1]
    expected = ring.ray.intersects_first(origins, np.tile(directions, (500, 1)))
    assert 100 < np.sum(expected >= 0) < 490
    assert_array_equal(shape.cast_rays(origins, directions).parts, expected)
    points = rng.uniform(-1, 1, (200, 3))
    expected = -trimesh.proximity.signed_distance(ring, points)
    assert_allclose(shape.signed_distances(points).distances, expected, atol=1e-4)


def test_a_ray_from_inside_meets_the_surface():
    for cube in (Shape.cuboid([1, 1, 1]), Shape.mesh(BOX.vertices, BOX.faces)):
        world = World()
        world.add(cube, [0, 0, 0])
        for hits in (it.cast_rays([0, 0, 0], [1, 0, 0], [9, 0.5]) for it in (cube, world)):
            assert hits.distances.tolist() == [1, np.inf]
            assert (hits.points[0].tolist(), hits.normals[0].tolist()) == ([1, 0, 0], [1, 0, 0])
        pebble = world.add(Shape.sphere(0.25), [0.5, 0, 0])
        hits = world.cast_rays([0, 0, 0], [1, 0, 0])
        assert (hits.distances, hits.bodies) == (0.25, pebble)


def test_all_hits_of_a_ray_are_trimeshs():
    ring, rng = trimesh.creation.torus(1.0, 0.4), np.random.default_rng(0)
    origins, directions = rng.uniform(-1, 1, (2, 300, 3)) * [1.5, 1.5, 0.2]
    rays, hits = Shape.mesh(ring.vertices, ring.faces).cast_rays_all(origins, directions)
    peer = trimesh.ray.ray_triangle.RayMeshIntersector(ring)
    points, their_rays, triangles = peer.intersects_location(origins, directions)
    order = np.lexsort([np.linalg.norm(points - origins[their_rays], axis=1), their_rays])
    assert set(np.bincount(rays)) == {0, 1, 2, 3, 4}
    assert_array_equal([rays, hits.parts], [their_rays[order], triangles[order]])
    assert_allclose(hits.points, points[order], atol=1e-5)
    assert_allclose(hits.normals, ring.face_normals[hits.parts], atol=1e-5)


def test_vertices_bounds_and_mass_are_trimeshs():
    ring = trimesh.creation.torus(1.0, 0.4, transform=trimesh.transformations.euler_matrix(1, 2, 3))
    ring.apply_translation([1, 2, 3])
    shape = Shape.mesh(ring.vertices, ring.faces)
    assert_array_equal(shape.triangles, ring.faces)
    assert_allclose(shape.vertices, ring.vertices, atol=1e-6)
    assert_allclose(shape.bounds, ring.bounds, atol=1e-6)
    mass = shape.mass_properties(density=2)
    assert_allclose([mass.mass, *mass.centre], [2 * ring.volume, *ring.center_mass], atol=1e-5)
    assert_allclose(mass.inertia, 2 * ring.moment_inertia, atol=1e-5)


def test_an_axis_turns_the_vertices_bounds_and_mass():
    cone = Shape.cone(1, 2, axis="z")
    assert cone.bounds.tolist() == [[-1, -1, -2], [1, 1, 2]]
    assert_allclose([cone.vertices.min(axis=0), cone.vertices.max(axis=0)], cone.bounds, atol=1e-6)
    assert_allclose(cone.mass_properties().centre, [0, 0, -1], atol=1e-6)
    plank = Shape.cuboid([1.5, 0.5]).mass_properties(2)
    assert (plank.mass, plank.inertia) == (6, 5)


def test_a_file_gives_a_hull_or_convex_parts(tmp_path):
    trimesh.creation.annulus(0.7, 1.0, 0.3, sections=4).export(tmp_path / "frame.stl")
    hull, parts = (Shape.from_file(tmp_path / "frame.stl", convex=it) for it in ("hull", "parts"))
    points = [[0, 0, 0], [0.85, 0, 0], [2, 0, 0]]
    assert hull.contains(points).tolist() == [True, True, False]
    assert parts.contains(points).tolist() == [False, True, False]


def test_pickles_in_their_first_form_open():
    ball, step, hits = pickle.loads(
        (Path(__file__).parent / "fixtures" / "first_form.pickle").read_bytes()
    )
    assert ball.signed_distances([0, 0, 3]).distances == hits.distances == 2
    step = pickle.loads(pickle.dumps(step))
    assert (step.pairs.tolist(), step.distances.tolist()) == ([[0, 1]], [-0.5])
