"""Times the safe step and the collisions of a cloth between two mesh files, beside ipctk.

Both sides use the same threads, and all times include the search. ipctk uses its LBVH and additive
CCD, the quicker of its methods. It has no call that lists every collision, so ours is measured
against its safe step, which has less to find.
"""

import argparse
from pathlib import Path

import ipctk
import jostle
import numpy as np
import trimesh
from timing import race


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=Path)
    parser.add_argument("end", type=Path)
    arguments = parser.parse_args()
    meshes = [trimesh.load_mesh(path, process=False) for path in (arguments.start, arguments.end)]
    start, end = (np.asfortranarray(mesh.vertices) for mesh in meshes)
    faces = np.array(meshes[0].faces)

    ours = jostle.SoftMesh(len(start), faces)
    theirs = ipctk.CollisionMesh(start, ipctk.edges(faces), faces)
    search, test = ipctk.LBVH(), ipctk.AdditiveCCD()
    sides = [
        lambda: ours.safe_step(start, end)[0],
        lambda: len(ours.collisions(start, end).times),
        lambda: ipctk.compute_collision_free_stepsize(theirs, start, end, 0.0, search, test),
    ]
    for threads in sorted({1, jostle.get_threads()}):
        jostle.set_threads(threads)
        ipctk.set_num_threads(threads)
        (step, collisions, peer), (our_share, count, their_share) = race(sides, rounds=3)
        print(
            f"{len(faces)} triangles on {threads} threads: ipctk {peer * 1e3:.1f} ms;",
            f"safe step {step * 1e3:.1f} ms, {peer / step:.1f}x;",
            f"collisions {collisions * 1e3:.1f} ms, {peer / collisions:.1f}x",
            f"({count} collisions; safe steps of {our_share:.3g} and {their_share:.3g})",
        )


if __name__ == "__main__":
    main()
