"""Decomposes meshes beside CoACD and V-HACD, each with its default settings and on one thread.

It takes three hollow meshes of its own, and any files that are named. jostle is asked for as many
parts as each peer made: of as many corners as that peer's largest part has, and then of 32.

Excess is the volume that is in a part and not in the mesh, and missed is the reverse, both as
shares of the mesh's volume. They are counted on a million random points, with libigl's winding
number to say which are in the mesh. Times are the processor's. CoACD takes minutes, so the peers'
parts and times are kept in target/convex_parts.
"""

import os
import pickle
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import coacd
import igl
import jostle
import numpy as np
import trimesh
import vhacdx
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

KEPT = Path(__file__).parents[2] / "target" / "convex_parts"
SAMPLES = 1_000_000
Corners = list[NDArray[Any]]


def hollow_meshes() -> dict[str, trimesh.Trimesh]:
    cup = [(0, 0), (0.7, 0), (1, 2), (0.88, 2), (0.6, 0.15), (0, 0.15)]
    return {
        "ring": trimesh.creation.torus(1, 0.3, major_sections=48, minor_sections=24),
        "cup": trimesh.creation.revolve(np.array(cup), sections=48),
        "pipe": trimesh.creation.annulus(0.8, 1, 3, sections=48),
    }


def welded(path: str) -> trimesh.Trimesh:
    """The peers do best on a mesh that is not split along the seams of its texture."""
    mesh = trimesh.load_mesh(path)
    return trimesh.Trimesh(mesh.vertices, mesh.faces)


def by_coacd(mesh: trimesh.Trimesh) -> Corners:
    coacd.set_log_level("error")
    return [corners for corners, _ in coacd.run_coacd(coacd.Mesh(mesh.vertices, mesh.faces))]


def by_vhacd(mesh: trimesh.Trimesh) -> Corners:
    faces = np.insert(mesh.faces, 0, 3, axis=1).astype(np.uint32).ravel()
    return [corners for corners, _ in vhacdx.compute_vhacd(mesh.vertices, faces, asyncACD=False)]


def by_jostle(mesh: trimesh.Trimesh, count: int | None = None, corners: int = 32) -> Corners:
    """With no count, the default error decides."""
    return jostle.ConvexDecomposition(
        mesh.vertices,
        mesh.faces,
        max_error=0 if count else None,
        max_parts=count,
        max_corners=corners,
    ).parts


def timed(decompose: Callable[[], Corners]) -> tuple[Corners, float]:
    started = time.process_time()
    parts = decompose()
    return parts, time.process_time() - started


def kept(name: str, decompose: Callable[[], Corners]) -> tuple[Corners, float]:
    path = KEPT / f"{name}.pickle"
    if not path.exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(timed(decompose)))
    parts, seconds = pickle.loads(path.read_bytes())
    return parts, seconds


@dataclass
class Judge:
    """Random points in and around a mesh, in order of x, and whether each is in it."""

    points: NDArray[np.float64]
    in_mesh: NDArray[np.bool_]

    @classmethod
    def of(cls, mesh: trimesh.Trimesh) -> "Judge":
        low, high = mesh.bounds + np.outer([-0.03, 0.03], mesh.extents)
        points = np.random.default_rng(0).uniform(low, high, (SAMPLES, 3))
        points = points[np.argsort(points[:, 0])]
        winding = igl.fast_winding_number(np.array(mesh.vertices), np.array(mesh.faces), points)
        return cls(points, np.abs(winding) > 0.5)

    def in_parts(self, parts: Corners) -> NDArray[np.bool_]:
        covered = np.zeros(SAMPLES, bool)
        for corners in parts:
            try:
                planes = ConvexHull(corners).equations
            except QhullError:
                continue  # It is flat.
            low, high = corners.min(axis=0), corners.max(axis=0)
            first, last = np.searchsorted(self.points[:, 0], [low[0], high[0]])
            slab = self.points[first:last]
            rows = first + np.flatnonzero(((slab >= low) & (slab <= high)).all(axis=1))
            for plane in planes:
                rows = rows[self.points[rows] @ plane[:3] + plane[3] <= 0]
            covered[rows] = True
        return covered

    def report(self, name: str, parts: Corners, seconds: float) -> None:
        in_parts, volume = self.in_parts(parts), self.in_mesh.sum()
        excess, missed = (in_parts & ~self.in_mesh).sum(), (self.in_mesh & ~in_parts).sum()
        print(
            f"  {name:16} {len(parts):3} parts of up to {max(map(len, parts)):4} corners:",
            f"excess {excess / volume:6.1%}, missed {missed / volume:5.1%}, {seconds:7.3f} s",
            flush=True,
        )


def main() -> None:
    jostle.set_threads(1)
    meshes = hollow_meshes() | {Path(path).stem: welded(path) for path in sys.argv[1:]}
    for name, mesh in meshes.items():
        print(f"{name}, {len(mesh.faces)} triangles")
        judge = Judge.of(mesh)
        judge.report("jostle, default", *timed(partial(by_jostle, mesh)))
        for peer, decompose in [("CoACD", by_coacd), ("V-HACD", by_vhacd)]:
            parts, seconds = kept(f"{name}-{peer}", partial(decompose, mesh))
            judge.report(peer, parts, seconds)
            ours = partial(by_jostle, mesh, len(parts))
            judge.report("jostle", *timed(partial(ours, max(map(len, parts)))))
            judge.report("jostle, 32", *timed(ours))


if __name__ == "__main__":
    main()
