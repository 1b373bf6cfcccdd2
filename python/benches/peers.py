"""Times the package beside scipy, python-fcl and trimesh on embreex.

The sides take turns, times are medians, and a case fails if they do not find the same thing.
"""

from collections.abc import Callable
from itertools import count, cycle
from typing import Any

import fcl
import jostle
import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from timing import race
from trimesh.ray.ray_pyembree import RayMeshIntersector

ROUNDS = 7
Side = Callable[[], NDArray[Any]]
Case = tuple[Side, list[Side], Callable[[NDArray[Any], NDArray[Any]], bool]]


def as_set(pairs: NDArray[Any]) -> NDArray[np.int64]:
    return np.sort(pairs.min(axis=1).astype(np.int64) << 32 | pairs.max(axis=1))


def pairs() -> Case:
    """A million points with about four neighbours each. Two orders alternate, so calls rebuild."""
    points = np.random.default_rng(0).random((1_000_000, 3), np.float32).astype(np.float64) * 128
    orders = [points, points[::-1].copy()]
    ours = cycle(orders)

    def tree(is_balanced: bool) -> Side:
        theirs = cycle(orders)
        return lambda: cKDTree(
            next(theirs), balanced_tree=is_balanced, compact_nodes=is_balanced
        ).query_pairs(1.25, output_type="ndarray")

    return (
        lambda: jostle.sphere_pairs(next(ours), 0.625, "cpu"),
        [tree(True), tree(False)],
        lambda ours, theirs: np.array_equal(as_set(ours), as_set(theirs)),
    )


def world() -> Case:
    """10,000 spheres and boxes that all move: poses in, pairs and contacts out."""
    rng, bodies = np.random.default_rng(0), 10_000
    start, velocity = rng.random((bodies, 3)) * 36, rng.normal(size=(bodies, 3)) * 0.02
    rotations = Rotation.random(bodies, rng=rng).as_quat()
    ours = jostle.World(3, "cpu")
    shapes = [jostle.Shape.sphere(0.5), jostle.Shape.cuboid([0.3, 0.4, 0.5])]
    ours.add(shapes * (bodies // 2), start, rotations)
    our_frames = count(1)

    def our_step() -> NDArray[Any]:
        ours.set_poses(start + velocity * next(our_frames))
        step = ours.step()
        # Contacts are found only if they are read.
        return step.pairs[: len(step.distances)]

    geometries = [fcl.Box(0.6, 0.8, 1.0) if row % 2 else fcl.Sphere(0.5) for row in range(bodies)]
    objects = [
        fcl.CollisionObject(geometry, fcl.Transform(np.roll(rotation, 1), position))
        for geometry, rotation, position in zip(geometries, rotations, start, strict=True)
    ]
    rows = {id(geometry): row for row, geometry in enumerate(geometries)}
    manager, their_frames = fcl.DynamicAABBTreeCollisionManager(), count(1)
    manager.registerObjects(objects)
    manager.setup()

    def their_step() -> NDArray[Any]:
        for body, position in zip(objects, start + velocity * next(their_frames), strict=True):
            body.setTranslation(position)
        manager.update()
        found, request = [], fcl.CollisionRequest(enable_contact=True)

        # The default callback copies every contact so far at each pair, which is slower.
        def collide(a: fcl.CollisionObject, b: fcl.CollisionObject, _: None) -> bool:
            result = fcl.CollisionResult()
            if fcl.collide(a, b, request, result):
                found.append((rows[id(result.contacts[0].o1)], rows[id(result.contacts[0].o2)]))
            return False

        manager.collide(None, collide)
        return np.array(found)

    return our_step, [their_step], lambda a, b: len(np.setxor1d(as_set(a), as_set(b))) <= 2


def rays() -> Case:
    """A million scattered rays at a bumpy ball of 327,680 triangles: the first triangle of each."""
    rng, ball = np.random.default_rng(0), trimesh.creation.icosphere(7)
    vertices = ball.vertices * (1 + 0.1 * np.sin(ball.vertices * 9).prod(axis=1, keepdims=True))
    origins = rng.normal(size=(1_000_000, 3))
    origins *= 3 / np.linalg.norm(origins, axis=1, keepdims=True)
    directions = rng.uniform(-1, 1, origins.shape) - origins
    ours = jostle.Shape.mesh(vertices, ball.faces)
    theirs = RayMeshIntersector(trimesh.Trimesh(vertices, ball.faces, process=False))
    return (
        lambda: ours.cast_rays(origins, directions).parts,
        [lambda: theirs.intersects_first(origins, directions)],
        lambda a, b: bool(np.mean(a != b) < 1e-3),
    )


def main() -> None:
    cores = jostle.get_threads()
    for make in (pairs, world, rays):
        for threads in sorted({1, cores}):
            jostle.set_threads(threads)
            ours, peers, agree = make()
            times, answers = race([ours, *peers], ROUNDS)
            if not all(agree(answers[0], answer) for answer in answers[1:]):
                raise SystemExit(f"{make.__name__}: the answers differ")
            our_ms, *their_ms = np.array(times) * 1e3
            print(
                f"{make.__name__:6} jostle {our_ms:7.1f} ms on {threads} threads,",
                f"peer {min(their_ms):7.1f} ms on 1: {min(their_ms) / our_ms:5.1f}x",
                f"({len(answers[0])} rows)",
            )


if __name__ == "__main__":
    main()
