"""Times signed distances beside libigl's, on one thread and with the build.

It takes a bumpy ball of its own and any files that are named: closed, with holes, and far from the
origin. libigl's time is that of the quicker of its signs that suit the mesh. The sides take turns,
times are the processor's and medians, and a case fails if the answers differ.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["IGL_NUM_THREADS"] = "1"

import igl
import jostle
import numpy as np
import trimesh
from numpy.typing import NDArray

POINTS = 100_000
ROUNDS = 3
Array = NDArray[Any]


def bumpy_ball() -> trimesh.Trimesh:
    ball = trimesh.creation.icosphere(6)
    bumps = 1 + 0.1 * np.sin(ball.vertices * 9).prod(axis=1, keepdims=True)
    return trimesh.Trimesh(ball.vertices * bumps, ball.faces)


def compare(name: str, vertices: Array, faces: Array, is_closed: bool) -> None:
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    points = np.random.default_rng(0).uniform(low, high, (POINTS, 3))
    vertices, points = (it.astype(np.float32).astype(np.float64) for it in (vertices, points))

    def ours() -> Array:
        return jostle.Shape.mesh(vertices, faces, solid=True).signed_distances(points).distances

    def theirs(sign: object) -> Callable[[], Array]:
        return lambda: igl.signed_distance(points, vertices, faces, sign)[0]

    sides = [ours, theirs(igl.SIGNED_DISTANCE_TYPE_FAST_WINDING_NUMBER)]
    if is_closed:
        sides.append(theirs(igl.SIGNED_DISTANCE_TYPE_PSEUDONORMAL))
    times = np.zeros((ROUNDS, len(sides)))
    for row in times:
        answers = []
        for column, side in enumerate(sides):
            started = time.process_time()
            answers.append(side())
            row[column] = time.process_time() - started
    agreement = np.mean(np.sign(answers[0]) == np.sign(answers[1]))
    if agreement < 0.99:
        raise SystemExit(f"{name}: only {agreement:.2%} of the signs agree")
    our_time, *their_times = np.median(times, axis=0) / POINTS * 1e6
    print(
        f"  {name:20} jostle {our_time:5.1f} µs, libigl {min(their_times):5.1f} µs:",
        f"{min(their_times) / our_time:4.1f}x, and {agreement:.2%} of the signs agree",
        flush=True,
    )


def main() -> None:
    jostle.set_threads(1)
    meshes = {"ball": bumpy_ball()} | {Path(it).stem: trimesh.load_mesh(it) for it in sys.argv[1:]}
    for name, loaded in meshes.items():
        mesh = trimesh.Trimesh(loaded.vertices, loaded.faces)
        print(f"{name}, {len(mesh.faces)} triangles")
        vertices, faces = np.array(mesh.vertices), np.array(mesh.faces)
        holed = faces[np.random.default_rng(0).random(len(faces)) > 0.02]
        for place, shift in [("", 0.0), (", far", 1000 * mesh.scale)]:
            compare(f"as it is{place}", vertices + shift, faces, mesh.is_watertight)
            compare(f"with holes{place}", vertices + shift, holed, False)


if __name__ == "__main__":
    main()
