"""Shapes and worlds in map coordinates answer as they do at the origin."""

import pickle

import numpy as np
import pytest
import trimesh
from jostle import CollisionChecker, ConvexDecomposition, Shape, SoftMesh, World
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

MAP = np.array([500_000, 5_400_000, 300])
RING = trimesh.creation.torus(1.0, 0.3, major_sections=12, minor_sections=4)
BRICK = trimesh.creation.box([0.7, 1.1, 1.3])
OUTLINE = np.array([[-1, -1], [1.1, -1], [0.1, 0], [1, 1.3], [-1, 1]])
BALL = Shape.sphere(0.25)

MAKERS = {
    "mesh": lambda at: Shape.mesh(RING.vertices + at, RING.faces),
    "scaled": lambda at: Shape.mesh(RING.vertices + at / 2, RING.faces).scaled(2),
    "hull": lambda at: Shape.convex_hull(RING.vertices + at).rounded(0.1),
    "parts": lambda at: ConvexDecomposition(BRICK.vertices + at, BRICK.faces).shape,
    "polygon": lambda at: Shape.polygon(OUTLINE + at[:2], [OUTLINE / 9 + at[:2] - 0.5]),
    "polyline": lambda at: Shape.polyline(OUTLINE + at[:2]),
    "voxels": lambda at: Shape.voxels(np.eye(3, dtype=int) + at * 10, 0.1),
    "compound": lambda at: Shape.compound(BALL, RING.vertices[::5] + at),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_shape_on_a_map_keeps_its_digits(make):
    near, far = make(MAP * 0), pickle.loads(pickle.dumps(make(MAP)))
    at = MAP[: near.dim]
    points = np.random.default_rng(0).uniform(-2, 2, (100, near.dim))
    assert_allclose(far.bounds - at, near.bounds, atol=1e-5)
    expected = near.signed_distances(points).distances
    assert_allclose(far.signed_distances(points + at).distances, expected, atol=1e-5)
    hits = far.cast_rays(points + at, -points)
    assert_allclose(hits.points - at, near.cast_rays(points, -points).points, atol=1e-4)
    world = World(near.dim)
    world.add(far, at * 0)
    assert_allclose(world.signed_distances(points + at).distances, expected, atol=1e-5)
    dots = Shape.sphere(0, dim=near.dim).at(points + at)
    assert_allclose(dots.distance(far).distances, expected.clip(0), atol=1e-5)


def test_a_world_follows_its_bodies_to_a_map():
    positions = np.random.default_rng(0).random((200, 3)) * 4
    near, far = World(), World()
    for world, at in [(near, 0), (far, MAP)]:
        world.add(Shape.half_space([0, 0, 1]), np.zeros(3) + at)
        balls = world.add(BALL, positions * 0)
        world.set_poses(positions + at, ids=balls)
    assert_array_equal(far.poses(balls)[0], positions + MAP)
    ours, expected = far.step(), near.step()
    assert_array_equal(ours.pairs, expected.pairs)
    assert_allclose(ours.points_a - MAP, expected.points_a, atol=1e-5)


def test_a_robot_and_a_cloth_on_a_map_keep_their_digits():
    checker = CollisionChecker([BALL], MAKERS["mesh"](MAP))
    found = checker.clearance([MAP + np.array([1.6, 0, 0])])
    assert_allclose([found.distances, *(found.points_b - MAP)], [0.05, 1.3, 0, 0], atol=1e-5)
    alone = CollisionChecker([BALL, BALL]).clearance(MAP + np.array([[0, 0, 0], [0, 0.6, 0]]))
    assert_allclose(alone.distances, 0.1, atol=1e-6)
    positions = np.array([[-1, 0], [1, 0], [0, 0.1]]) + MAP[:2]
    assert_allclose(SoftMesh(3, edges=[[0, 1]], dim=2).proximity(positions, 1).distances, 0.1, 1e-6)


def test_a_shape_far_from_its_origin_is_swept_about_that():
    stone = Shape.convex_hull(RING.vertices / 10 + [50, 0, 0])
    turn = Rotation.from_euler("z", 90, degrees=True)
    posts = BALL.at([[50 / 2**0.5, 50 / 2**0.5, 0], [25, 25, 0]])
    times = stone.at([0, 0, 0]).sweep(stone.at([0, 0, 0], turn), posts).times
    assert_allclose(times, [0.495, np.inf], atol=1e-3)
    assert not CollisionChecker(stone, posts).is_move_free([[0, 0, 0]], [[0, 0, 0]], None, turn)


def test_a_spread_that_rounding_would_spoil_is_refused(tmp_path):
    both = trimesh.util.concatenate(RING, RING.copy().apply_translation(MAP + 0.1))
    RING.copy().apply_translation(MAP).export(tmp_path / "far.obj")
    world, places = World(), [[0, 0, 0], MAP + 0.1]
    world.add(BALL, np.eye(3)[:2])
    for call in [
        lambda: Shape.mesh(both.vertices, both.faces),
        lambda: Shape.compound(BALL, places),
        lambda: Shape.from_file(tmp_path / "far.obj"),
        lambda: world.add(BALL, places),
        lambda: world.set_poses(places),
        lambda: CollisionChecker(BALL, BALL).collides([places[1]]),
    ]:
        with pytest.raises(ValueError, match="float32"):
            call()
    assert_array_equal(world.poses()[0], np.eye(3)[:2])
    world.set_poses(np.float32(places))
