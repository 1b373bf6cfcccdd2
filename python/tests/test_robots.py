"""Pair queries and the checker, beside coal."""

import pickle
from itertools import combinations

import coal
import numpy as np
import pytest
import trimesh
from jostle import CollisionChecker, Shape, World
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import RigidTransform, Rotation

RING = trimesh.creation.torus(0.4, 0.12, major_sections=10, minor_sections=5)


def coal_mesh(mesh):
    model = coal.BVHModelOBBRSS()
    model.beginModel(len(mesh.faces), len(mesh.vertices))
    model.addVertices(np.array(mesh.vertices))
    model.addTriangles(np.array(mesh.faces))
    model.endModel()
    return model


KINDS = {
    "box": (Shape.cuboid([0.2, 0.3, 0.4]), coal.Box(0.4, 0.6, 0.8)),
    "capsule": (Shape.capsule(0.15, 0.4, axis="z"), coal.Capsule(0.15, 0.8)),
    "cylinder": (Shape.cylinder(0.2, 0.4, axis="z"), coal.Cylinder(0.2, 0.8)),
    "cone": (Shape.cone(0.3, 0.4, axis="z"), coal.Cone(0.3, 0.8)),
    "mesh": (Shape.mesh(RING.vertices, RING.faces), coal_mesh(RING)),
}


def random_poses(seed, shape, reach):
    rng, count = np.random.default_rng(seed), int(np.prod(shape))
    positions, rotations = rng.uniform(-reach, reach, (count, 3)), Rotation.random(count, rng=rng)
    return RigidTransform.from_components(positions, rotations).as_matrix().reshape(*shape, 4, 4)


def coal_distance(a, pose_a, b, pose_b):
    first, second = (coal.Transform3s(pose[:3, :3], pose[:3, 3]) for pose in (pose_a, pose_b))
    return coal.distance(a, first, b, second, coal.DistanceRequest(), coal.DistanceResult())


@pytest.mark.parametrize("names", [*combinations(KINDS, 2), ("mesh", "mesh")], ids="-".join)
def test_overlaps_distances_and_depths_are_coals(names):
    (a, their_a), (b, their_b) = (KINDS[name] for name in names)
    poses = random_poses(0, (2, 60), 0.6)
    expected = np.array(
        [coal_distance(their_a, p, their_b, q) for p, q in zip(*poses, strict=True)]
    )
    first, second = a.at(poses[0]), b.at(poses[1])
    assert 5 < np.sum(expected <= 0) < 55
    assert_array_equal(first.overlaps(second), expected <= 0)
    gaps = first.distance(second)
    assert_allclose(gaps.distances, expected.clip(0), atol=3e-4)
    between = np.linalg.norm(gaps.points_b - gaps.points_a, axis=1)
    assert_allclose(between, np.where(expected > 0, gaps.distances, np.nan), atol=1e-6)
    if "mesh" not in names:
        contacts = first.contact(second, margin=0.2)
        assert_allclose(contacts.distances, np.where(expected <= 0.2, expected, np.inf), atol=1e-3)


def test_an_impact_is_where_coal_first_finds_no_gap():
    (ring, their_ring), (box, their_box) = KINDS["mesh"], KINDS["box"]
    poses = random_poses(1, (30,), 0.6)
    start, end = poses.copy(), poses.copy()
    start[:, 0, 3], end[:, 0, 3] = -2, 2
    times = box.at(start).sweep(box.at(end), ring).times
    assert 10 < np.isfinite(times).sum() < 30
    for time, first, last in zip(times, start, end, strict=True):
        moments = np.linspace(0, min(time, 1), 12)
        gaps = [
            coal_distance(their_box, first + (last - first) * t, their_ring, np.eye(4))
            for t in moments
        ]
        assert min(gaps[:-1]) > 0
        assert (abs(gaps[-1]) < 1e-4) == np.isfinite(time)


def test_every_form_of_pose_is_the_same_pose():
    matrices, box = random_poses(2, (20,), 2), KINDS["box"][0]
    transforms = RigidTransform.from_matrix(matrices)
    positions, rotations = transforms.as_components()
    expected = box.at(matrices).distance(box).distances
    for pose in [
        (transforms,),
        (positions, rotations),
        (positions, rotations.as_matrix()),
        (positions, rotations.as_quat() * 3),
    ]:
        posed, world = pickle.loads(pickle.dumps(box.at(*pose))), World()
        assert_allclose(posed.distance(box).distances, expected, atol=1e-6)
        world.add(box, *pose)
        assert_allclose(box.at(*world.poses()).distance(box).distances, expected, atol=1e-6)
    assert box.at(matrices[0]).distance(box).distances.shape == ()

    plank, dot = Shape.cuboid([2, 0.1]), Shape.sphere(0, dim=2).at([2.2, 1.6])
    matrix = np.array([[0.6, -0.8, 1], [0.8, 0.6, 0], [0, 0, 1]])
    for pose in [(matrix,), ([1, 0], matrix[:2, :2]), ([1, 0], np.arctan2(0.8, 0.6))]:
        assert_allclose(plank.at(*pose).contact(dot, 1).distances, 0, atol=1e-6)


def test_collisions_and_clearances_are_coals():
    ours, theirs = zip(
        *(KINDS[it] for it in ["mesh", "capsule", "mesh", "box", "mesh", "mesh"]), strict=True
    )
    fixed, configurations = random_poses(3, (3,), 1.3), random_poses(4, (5, 12, 3), 1.3)
    ignored = [[1, 0], [2, 4]]
    checker = CollisionChecker(ours[:3], [ours[3].at(fixed[0]), ours[4].at(fixed[1:])], ignored)
    checker = pickle.loads(pickle.dumps(checker))
    pairs = [
        (a, b) for a, b in combinations(range(6), 2) if a < 3 and (a, b) not in [(0, 1), (2, 4)]
    ]
    collides, found = checker.collides(configurations), checker.clearance(configurations)
    assert 10 < collides.sum() < 50
    for index in np.ndindex(5, 12):
        poses = [*configurations[index], *fixed]
        gaps = {
            (a, b): max(coal_distance(theirs[a], poses[a], theirs[b], poses[b]), 0)
            for a, b in pairs
        }
        least = min(gaps.values())
        assert collides[index] == checker.collides(configurations[index]) == (least == 0)
        assert_allclose([found.distances[index], gaps[tuple(found.pairs[index])]], least, atol=1e-4)
        between = np.linalg.norm(found.points_b[index] - found.points_a[index])
        assert_allclose(between, least or np.nan, atol=1e-4)


def test_a_move_is_free_unless_something_is_on_its_way():
    ring, rod = KINDS["mesh"][0], Shape.capsule(0.05, 0.5, axis="z")
    checker = CollisionChecker([rod], ring)
    starts = np.array([[[0, 0, -2]], [[0.4, 0, -2]], [[0.7, 0, -2]]])
    ends = starts * [1, 1, -1]
    assert not checker.collides([starts, ends]).any()
    assert checker.is_move_free(starts, ends).tolist() == [True, False, True]
    sideways = Rotation.from_euler("y", 90, degrees=True)
    assert checker.is_move_free(starts[0], ends[0], sideways).tolist() is False
    assert checker.is_move_free([[0, 0, 0]], [[0, 0, 0]], None, sideways).tolist() is False
