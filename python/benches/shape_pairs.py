"""Times queries on two convex shapes beside coal: one pair in each call, and all in one call.

Both sides start from arrays of 4 x 4 matrices, and read the same answers. coal keeps its functor,
request and result. "Posed" leaves out the making of each side's own poses. The sides take turns,
times are medians, and a case fails if the answers differ.
"""

from collections.abc import Callable
from typing import Any

import coal
import jostle
import numpy as np
from jostle import Posed, Shape
from models import Array, coal_poses, first_hit_request
from scipy.spatial.transform import RigidTransform, Rotation
from timing import race

PAIRS = 10_000
CoalShape = Any
Ours = Callable[[Posed, Posed], Array]
Theirs = Callable[[object, object], float]

BOX = (Shape.cuboid([0.3, 0.4, 0.5]), coal.Box(0.6, 0.8, 1.0))
CAPSULE = (Shape.capsule(0.25, 0.4, axis="z"), coal.Capsule(0.25, 0.8))
CYLINDER = (Shape.cylinder(0.3, 0.5, axis="z"), coal.Cylinder(0.3, 1.0))
CASES = {"two boxes": (BOX, BOX), "capsule, cylinder": (CAPSULE, CYLINDER)}


def overlap(a: CoalShape, b: CoalShape) -> tuple[Ours, Theirs]:
    collide = coal.ComputeCollision(a, b)
    request, result = first_hit_request(), coal.CollisionResult()

    def theirs(first: object, second: object) -> float:
        result.clear()
        return float(collide(first, second, request, result))

    return Posed.overlaps, theirs


def distance(a: CoalShape, b: CoalShape) -> tuple[Ours, Theirs]:
    measure = coal.ComputeDistance(a, b)
    request, result = coal.DistanceRequest(), coal.DistanceResult()
    request.enable_signed_distance = False

    def theirs(first: object, second: object) -> float:
        result.clear()
        gap: float = measure(first, second, request, result)
        result.getNearestPoint1(), result.getNearestPoint2()
        return max(gap, 0.0)

    return lambda first, second: first.distance(second).distances, theirs


def contact(a: CoalShape, b: CoalShape) -> tuple[Ours, Theirs]:
    collide = coal.ComputeCollision(a, b)
    request, result = coal.CollisionRequest(), coal.CollisionResult()

    def theirs(first: object, second: object) -> float:
        result.clear()
        if not collide(first, second, request, result):
            return np.inf
        found = result.getContact(0)
        found.normal, found.getNearestPoint1(), found.getNearestPoint2()
        return float(found.penetration_depth)

    return lambda first, second: first.contact(second).distances, theirs


def compare(a: Shape, b: Shape, ours: Ours, theirs: Theirs, poses: Array) -> str:
    """`poses` is (2, n, 4, 4)."""
    our_poses = [(a.at(first), b.at(second)) for first, second in zip(*poses, strict=True)]
    all_ours = a.at(poses[0]), b.at(poses[1])
    their_poses = list(zip(*map(coal_poses, poses), strict=True))

    sides: list[Callable[[], Any]] = [
        lambda: [theirs(*pair) for pair in zip(*map(coal_poses, poses), strict=True)],
        lambda: [theirs(*pair) for pair in their_poses],
        lambda: [ours(a.at(first), b.at(second)) for first, second in zip(*poses, strict=True)],
        lambda: [ours(*pair) for pair in our_poses],
        lambda: ours(a.at(poses[0]), b.at(poses[1])),
        lambda: ours(*all_ours),
    ]
    times, answers = race(sides, rounds=3)
    for answer in answers[1:]:
        if np.mean(~np.isclose(answer, answers[0], atol=2e-3)) > 2e-3:
            raise SystemExit("the answers differ")
    peer, peer_posed, single, single_posed, whole, whole_posed = np.array(times) / PAIRS * 1e6
    return (
        f"coal {peer:5.2f} µs, one pair {single:5.2f} µs {peer / single:4.1f}x, "
        f"batch {whole:5.3f} µs {peer / whole:4.1f}x; posed: coal {peer_posed:5.2f} µs, "
        f"one pair {peer_posed / single_posed:4.1f}x, batch {peer_posed / whole_posed:4.1f}x"
    )


def main() -> None:
    jostle.set_threads(1)
    rng = np.random.default_rng(0)
    rotations = Rotation.random(2 * PAIRS, rng=rng)
    poses = RigidTransform.from_components(rng.uniform(-0.75, 0.75, (2 * PAIRS, 3)), rotations)
    matrices = np.ascontiguousarray(poses.as_matrix()).reshape(2, PAIRS, 4, 4)
    for name, ((a, their_a), (b, their_b)) in CASES.items():
        for query in (overlap, distance, contact):
            line = compare(a, b, *query(their_a, their_b), matrices)
            print(f"{name:17} {query.__name__:8} {line}")


if __name__ == "__main__":
    main()
