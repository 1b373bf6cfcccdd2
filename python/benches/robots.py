"""Times the collisions and the clearance of an arm of meshes among obstacles, beside coal.

It needs the examples on PYTHONPATH, for the arm's kinematics. coal finds obstacles through its own
broad phase, and tests the arm against itself with cached functors. Its poses are made beforehand,
and its time is that of the quicker of its trees. The sides take turns, times are medians, and a
case fails if the answers differ.
"""

from collections.abc import Callable
from itertools import combinations

import coal
import jostle
import numpy as np
from arm import JOINTS, LENGTHS, RADIUS, link_poses
from jostle import CollisionChecker, Shape
from models import Array, Mesh, bumpy_ball, coal_poses, coal_tree, first_hit_request
from scipy.spatial.transform import RigidTransform, Rotation
from timing import race

CONFIGURATIONS = 2000
CLEARANCES = 300
SELF_PAIRS = [(a, b) for a, b in combinations(range(6), 2) if [a, b] not in JOINTS]
Side = Callable[[], Array]


def link_mesh(length: float) -> Mesh:
    """A bumpy dumbbell of 1,280 triangles, which is thick at its joints."""
    vertices, faces = bumpy_ball(3)
    along = vertices[:, 2:]
    across = vertices[:, :2] * RADIUS * (0.8 + 1.4 * along**2)
    return np.hstack([across, along * (length + RADIUS) / 2]), faces


LINKS = [link_mesh(length) for length in LENGTHS]
ROCK = (bumpy_ball(4)[0] * [0.1, 0.15, 0.2], bumpy_ball(4)[1])


def obstacle_poses() -> Array:
    """Those of a table, and then of six rocks, three boxes and three cans around the arm."""
    rng = np.random.default_rng(0)
    bearings, distances = np.arange(12) * 5 * np.pi / 6, rng.uniform(0.55, 1.0, 12)
    heights = rng.uniform(0.2, 1.2, 12)
    positions = np.column_stack(
        [np.cos(bearings) * distances, np.sin(bearings) * distances, heights]
    )
    loose = RigidTransform.from_components(positions, Rotation.random(12, rng=rng))
    table = RigidTransform.from_translation([[0, 0, -0.05]])
    return np.concatenate([table.as_matrix(), loose.as_matrix()])


def our_checker() -> CollisionChecker:
    rock, box = Shape.mesh(*ROCK), Shape.cuboid([0.1, 0.15, 0.2])
    can = Shape.cylinder(0.08, 0.2, axis="z")
    shapes = [Shape.cuboid([2, 2, 0.05]), *[rock] * 6, *[box] * 3, *[can] * 3]
    obstacles = [shape.at(pose) for shape, pose in zip(shapes, obstacle_poses(), strict=True)]
    ignored = JOINTS + [[0, 6 + obstacle] for obstacle in range(len(obstacles))]
    return CollisionChecker([Shape.mesh(*link) for link in LINKS], obstacles, ignored)


class Coal:
    """The first link only turns on the spot, so neither side tests it against obstacles."""

    def __init__(self, kind: type) -> None:
        self.links = [coal_tree(kind, link) for link in LINKS]
        rock, box, can = coal_tree(kind, ROCK), coal.Box(0.2, 0.3, 0.4), coal.Cylinder(0.08, 0.4)
        shapes = [coal.Box(4, 4, 0.1), *[rock] * 6, *[box] * 3, *[can] * 3]
        placed = zip(shapes, coal_poses(obstacle_poses()), strict=True)
        self.fixed = [coal.CollisionObject(shape, pose) for shape, pose in placed]
        self.moving = [coal.CollisionObject(link) for link in self.links[1:]]
        self.scene, self.arm = (coal.DynamicAABBTreeCollisionManager() for _ in range(2))
        for manager, objects in [(self.scene, self.fixed), (self.arm, self.moving)]:
            for each in objects:
                manager.registerObject(each)
            manager.setup()

    def move(self, poses: list[object]) -> None:
        for link, pose in zip(self.moving, poses[1:], strict=True):
            link.setTransform(pose)
            link.computeAABB()
        self.arm.update()

    def collides(self, configurations: Array) -> Side:
        pairs = [(a, b, coal.ComputeCollision(self.links[a], self.links[b])) for a, b in SELF_PAIRS]
        callback, request = coal.CollisionCallBackDefault(), first_hit_request()
        callback.data.request = request
        result, own_result = callback.data.result, coal.CollisionResult()

        def check(poses: list[object]) -> bool:
            self.move(poses)
            self.arm.collide(self.scene, callback)
            if result.isCollision():
                return True
            own_result.clear()
            return any(collide(poses[a], poses[b], request, own_result) for a, b, collide in pairs)

        made = [coal_poses(poses) for poses in configurations]
        return lambda: np.array([check(poses) for poses in made])

    def clearance(self, configurations: Array) -> Side:
        pairs = [(a, b, coal.ComputeDistance(self.links[a], self.links[b])) for a, b in SELF_PAIRS]
        callback = coal.DistanceCallBackDefault()
        request, result = callback.data.request, callback.data.result
        request.enable_signed_distance = False

        def measure(poses: list[object]) -> float:
            self.move(poses)
            self.arm.distance(self.scene, callback)
            # The least distance so far stays in the result, where it prunes each later search.
            for a, b, distance in pairs:
                if result.min_distance > 0:
                    distance(poses[a], poses[b], request, result)
            return max(float(result.min_distance), 0.0)

        made = [coal_poses(poses) for poses in configurations]
        return lambda: np.array([measure(poses) for poses in made])


def report(name: str, ours: Side, peers: list[Side], cores: int) -> None:
    for threads in sorted({1, cores}):
        jostle.set_threads(threads)
        times, answers = race([ours, *peers], rounds=3)
        if any(np.mean(~np.isclose(it, answers[0], atol=1e-4)) > 2e-3 for it in answers):
            raise SystemExit(f"{name}: the answers differ")
        our_time, *their_times = np.array(times) / len(answers[0]) * 1e6
        print(
            f"{name:9} jostle {our_time:6.1f} µs on {threads} threads,",
            f"coal {min(their_times):7.1f} µs on 1: {min(their_times) / our_time:5.1f}x",
            f"(mean answer {np.mean(answers[0]):.3f})",
        )


def main() -> None:
    limits = np.array([np.pi, 1.6, 2.6, np.pi, 2.0, np.pi])
    poses = link_poses(np.random.default_rng(1).uniform(-limits, limits, (CONFIGURATIONS, 6)))
    checker, cores = our_checker(), jostle.get_threads()
    boxes, swept_spheres = Coal(coal.BVHModelOBB), Coal(coal.BVHModelOBBRSS)
    peers = [boxes.collides(poses), swept_spheres.collides(poses)]
    report("collides", lambda: checker.collides(poses), peers, cores)
    few = poses[:CLEARANCES]
    report(
        "clearance", lambda: checker.clearance(few).distances, [swept_spheres.clearance(few)], cores
    )


if __name__ == "__main__":
    main()
