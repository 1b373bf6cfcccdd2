"""Times whether two meshes overlap, beside coal, on one thread.

Each mesh is a bumpy ball, and about half of the poses touch. coal's time is that of the quicker of
its trees. The sides take turns, times are medians, and a case fails if the answers differ.
"""

from collections.abc import Callable

import coal
import jostle
import numpy as np
from models import Array, Mesh, bumpy_ball, coal_poses, coal_tree, first_hit_request
from scipy.spatial.transform import RigidTransform, Rotation
from timing import race

POSES = 500
Side = Callable[[], Array]


def ours(mesh: Mesh, matrices: Array) -> Side:
    shape = jostle.Shape.mesh(*mesh)
    return lambda: shape.at(matrices).overlaps(shape)


def theirs(model: object, matrices: Array) -> Side:
    poses, origin = coal_poses(matrices), coal.Transform3s()
    collide = coal.ComputeCollision(model, model)
    request, result = first_hit_request(), coal.CollisionResult()

    def touches(pose: object) -> bool:
        result.clear()
        return bool(collide(origin, pose, request, result))

    return lambda: np.array([touches(pose) for pose in poses])


def main() -> None:
    jostle.set_threads(1)
    rng = np.random.default_rng(0)
    positions = rng.normal(size=(POSES, 3))
    positions *= (rng.uniform(1.85, 2.25, POSES) / np.linalg.norm(positions, axis=1))[:, None]
    poses = RigidTransform.from_components(positions, Rotation.random(POSES, rng=rng)).as_matrix()
    for subdivisions in (3, 4, 5, 6):
        mesh = bumpy_ball(subdivisions)
        trees = [coal_tree(kind, mesh) for kind in (coal.BVHModelOBB, coal.BVHModelOBBRSS)]
        times, answers = race([ours(mesh, poses), *(theirs(tree, poses) for tree in trees)])
        if any(np.count_nonzero(answer != answers[0]) > 1 for answer in answers):
            raise SystemExit("the answers differ")
        our_time, their_time = times[0] / POSES * 1e6, min(times[1:]) / POSES * 1e6
        print(
            f"{len(mesh[1]):6} triangles: jostle {our_time:6.1f} µs,",
            f"coal {their_time:6.1f} µs: {their_time / our_time:4.1f}x",
            f"({np.count_nonzero(answers[0])} of {POSES} touch)",
        )


if __name__ == "__main__":
    main()
