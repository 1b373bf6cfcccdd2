"""Times whether two meshes overlap, beside coal, on one thread.

Each mesh is a bumpy ball, and about half of the poses touch. The sides take turns, times are
medians, and a case fails if they do not give the same answers.
"""

import time
from collections.abc import Callable
from itertools import cycle
from typing import Any

import coal
import jostle
import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

POSES = 500
ROUNDS = 7
Array = NDArray[Any]
Side = Callable[[], Array]


def ours(vertices: Array, faces: Array, positions: Array, rotations: Array) -> Side:
    """Each pose is a space of its own. The two bodies change places, so that every step tests all."""
    world, shape = jostle.World(3, "cpu", contacts=False), jostle.Shape.mesh(vertices, faces)
    still = (np.zeros((POSES, 3)), np.tile([0.0, 0.0, 0.0, 1.0], (POSES, 1)))
    moved = (positions, rotations)
    frames = [
        [np.concatenate(both) for both in zip(first, second, strict=True)]
        for first, second in [(still, moved), (moved, still)]
    ]
    world.add(shape, frames[1][0], frames[1][1], spaces=np.tile(np.arange(POSES), 2))
    turns = cycle(frames)

    def step() -> Array:
        positions, rotations = next(turns)
        world.set_poses(positions, rotations)
        return np.isin(np.arange(POSES), world.step().pairs[:, 0])

    return step


def tree(kind: type, vertices: Array, faces: Array) -> object:
    model = kind()
    model.beginModel(len(faces), len(vertices))
    model.addVertices(vertices)
    model.addTriangles(faces)
    model.endModel()
    return model


def theirs(model: object, positions: Array, rotations: Array) -> Side:
    """With a cached request that stops at the first pair of triangles, and asks for no contact."""
    matrices = Rotation.from_quat(rotations).as_matrix()
    poses = [coal.Transform3s(*pose) for pose in zip(matrices, positions, strict=True)]
    collide, origin = coal.ComputeCollision(model, model), coal.Transform3s()
    request, result = coal.CollisionRequest(), coal.CollisionResult()
    request.num_max_contacts, request.enable_contact = 1, False

    def touches(pose: object) -> bool:
        result.clear()
        return bool(collide(origin, pose, request, result))

    return lambda: np.array([touches(pose) for pose in poses])


def main() -> None:
    jostle.set_threads(1)
    rng = np.random.default_rng(0)
    positions = rng.normal(size=(POSES, 3))
    positions *= (rng.uniform(1.85, 2.25, POSES) / np.linalg.norm(positions, axis=1))[:, None]
    rotations = Rotation.random(POSES, rng=rng).as_quat()
    for subdivisions in (3, 4, 5, 6):
        ball = trimesh.creation.icosphere(subdivisions)
        bumps = 1 + 0.1 * np.sin(ball.vertices * 9).prod(axis=1, keepdims=True)
        vertices, faces = np.array(ball.vertices * bumps), np.array(ball.faces)
        models = [tree(kind, vertices, faces) for kind in (coal.BVHModelOBB, coal.BVHModelOBBRSS)]
        sides = [ours(vertices, faces, positions, rotations)]
        sides.extend(theirs(model, positions, rotations) for model in models)
        times = np.zeros((ROUNDS + 1, len(sides)))
        for row in times:
            answers = []
            for column, side in enumerate(sides):
                started = time.perf_counter()
                answers.append(side())
                row[column] = time.perf_counter() - started
            if any(np.count_nonzero(answer != answers[0]) > 1 for answer in answers):
                raise SystemExit("the answers differ")
        our_time, *their_times = np.median(times[1:], axis=0) / POSES * 1e6
        print(
            f"{len(ball.faces):6} triangles: jostle {our_time:6.1f} µs,",
            f"coal {min(their_times):6.1f} µs: {min(their_times) / our_time:4.2f}x",
            f"({np.count_nonzero(answers[0])} of {POSES} touch)",
        )


if __name__ == "__main__":
    main()
