"""Checks a six-joint arm among obstacles, and plots its free space.

The plot shows the clearance at each pair of shoulder and elbow angles, and which straight paths
from one start to a few goals are free.
"""

import argparse
from pathlib import Path

import numpy as np
from jostle import CollisionChecker, Shape
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Floats = NDArray[np.float64]

# Each joint turns about this axis of the link before it. Each link then runs along its own z.
AXES = np.eye(3)[[2, 1, 1, 2, 1, 2]]
LENGTHS = np.array([0.25, 0.45, 0.25, 0.2, 0.16, 0.12])
RADIUS = 0.045
# The links of a joint always touch.
JOINTS = [[link, link + 1] for link in range(5)]

SHOULDER_AND_ELBOW = [1, 2]
START = [0.0, 0.0]
GOALS = [[-1.4, 2.1], [0.9, -2.0], [0.8, -0.7], [0.7, 1.1], [-0.6, -1.0]]
# A link strays from the arc of its joint by well under a millimetre in each step.
STEPS = 64


def link_poses(angles: Floats) -> Floats:
    """Forward kinematics: (..., 6) angles give the (..., 6, 4, 4) poses of the links' middles."""
    poses = np.tile(np.eye(4), (*angles.shape, 1, 1))
    turn, joint = np.eye(3), np.zeros(3)
    for link, (axis, length) in enumerate(zip(AXES, LENGTHS, strict=True)):
        own_turn = Rotation.from_rotvec(angles[..., link].reshape(-1, 1) * axis).as_matrix()
        turn = turn @ own_turn.reshape(*angles.shape[:-1], 3, 3)
        poses[..., link, :3, :3] = turn
        poses[..., link, :3, 3] = joint + turn[..., 2] * length / 2
        joint = joint + turn[..., 2] * length
    return poses


def make_checker() -> CollisionChecker:
    links = [Shape.capsule(RADIUS, length / 2, axis="z") for length in LENGTHS]
    floor = Shape.half_space([0, 0, 1])
    shelf = Shape.cuboid([0.2, 0.5, 0.02]).at([0.75, 0, 0.85])
    post = Shape.cylinder(0.08, 0.2, axis="z").at([-0.7, 0, 0.2])
    lamps = Shape.sphere(0.08).at([[-0.75, 0, 1.1], [0.55, 0, 0.3]])
    # Obstacles are numbered after the links, so the floor is 6. The first link stands on it.
    return CollisionChecker(links, [floor, shelf, post, lamps], ignored=[*JOINTS, [0, 6]])


def poses_at(shoulder_and_elbow: Floats) -> Floats:
    """The other joints are straight."""
    angles = np.zeros((*shoulder_and_elbow.shape[:-1], 6))
    angles[..., SHOULDER_AND_ELBOW] = shoulder_and_elbow
    return link_poses(angles)


def plot(grid: Floats, clearances: NDArray[np.float32], are_free: NDArray[np.bool_]) -> Figure:
    figure = Figure(figsize=(7.5, 6), layout="constrained")
    axes = figure.subplots()
    free_space = np.where(clearances > 0, clearances, np.nan)
    shading = axes.pcolormesh(grid[..., 0], grid[..., 1], free_space, vmin=0)
    figure.colorbar(shading, label="clearance in metres")
    for goal, is_free in zip(GOALS, are_free, strict=True):
        axes.plot(*np.transpose([START, goal]), "k-o" if is_free else "r--x")
    axes.set(xlabel="shoulder in radians", ylabel="elbow in radians", facecolor="0.75")
    axes.set_title("Free space: grey collides, and a dashed path is blocked")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200, help="for each joint; %(default)s")
    parser.add_argument("--out", type=Path, default="arm.png", help="%(default)s")
    options = parser.parse_args()
    if options.samples < 2:
        parser.error("--samples must be 2 or more")
    checker = make_checker()

    angles = np.linspace(-np.pi, np.pi, options.samples)
    grid = np.stack(np.meshgrid(angles, angles), axis=-1)
    clearances = checker.clearance(poses_at(grid)).distances

    paths = poses_at(np.linspace(np.broadcast_to(START, (len(GOALS), 2)), GOALS, STEPS + 1))
    are_free = np.all(checker.is_move_free(paths[:-1], paths[1:]), axis=0)

    try:
        plot(grid, clearances, are_free).savefig(options.out)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{options.out}: {error}\n")
    share, free_paths = np.mean(clearances > 0), f"{are_free.sum()} of {len(GOALS)} paths"
    print(f"{share:.0%} of the plane and {free_paths} are free: {options.out}")


if __name__ == "__main__":
    main()
