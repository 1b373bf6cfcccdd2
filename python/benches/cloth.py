"""Times the safe step of a cloth between two mesh files, beside ipctk on the same threads.

Both times include the search. ipctk uses its LBVH and additive CCD, the quicker of its methods.
"""

import argparse
import time
from pathlib import Path

import ipctk
import jostle
import numpy as np
import trimesh

ROUNDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=Path)
    parser.add_argument("end", type=Path)
    arguments = parser.parse_args()
    meshes = [trimesh.load_mesh(path, process=False) for path in (arguments.start, arguments.end)]
    start, end = (np.asfortranarray(mesh.vertices) for mesh in meshes)
    faces = np.array(meshes[0].faces)

    ipctk.set_num_threads(jostle.get_threads())
    ours = jostle.SoftMesh(len(start), faces)
    theirs = ipctk.CollisionMesh(start, ipctk.edges(faces), faces)
    search, test = ipctk.LBVH(), ipctk.AdditiveCCD()
    sides = [
        lambda: ours.safe_step(start, end)[0],
        lambda: ipctk.compute_collision_free_stepsize(theirs, start, end, 0.0, search, test),
    ]
    times, shares = np.zeros((ROUNDS + 1, 2)), [0.0, 0.0]
    for row in times:
        for column, side in enumerate(sides):
            started = time.perf_counter()
            shares[column] = side()
            row[column] = time.perf_counter() - started
    our_ms, their_ms = np.median(times[1:], axis=0) * 1e3
    print(
        f"{len(faces)} triangles: jostle {our_ms:.1f} ms, ipctk {their_ms:.1f} ms:",
        f"{their_ms / our_ms:.1f}x (safe steps of {shares[0]:.3g} and {shares[1]:.3g})",
    )


if __name__ == "__main__":
    main()
