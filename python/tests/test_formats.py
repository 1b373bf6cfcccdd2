"""What every release has pickled still opens, with the same values.

Each fixture was written by the code that it is named after, and must never be written again. For
a new release, add its samples to `RELEASES`, and run this file with the release's name.
"""

import dataclasses
import pickle
import sys
from pathlib import Path

import jostle
import numpy as np
import pytest
from jostle import Shape
from numpy.testing import assert_allclose, assert_array_equal

FIXTURES = Path(__file__).parent / "fixtures"
CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]])
FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
OUTLINE = [[0, 0], [9, 0], [4, 4], [0, 9]]
TURN = [0.1, 0.3, -0.3, 0.9]
# The first is inside the tetrahedron of `CORNERS`.
PROBES = np.array([[0.25, 0.25, 0.5], [5, 7, -3], [-6, -4, 8], [1.25, 1.5, 2]])
FAR = 1e7


def step_of_two_balls():
    world = jostle.World(3, "cpu")
    world.add(Shape.sphere(1), [[0, 0, 0], [1.5, 0, 0], [9, 0, 0]])
    world.step()
    world.set_poses([[0, 0, 0], [20, 0, 0], [0, 1.75, 0]])
    return world.step()


def samples_of_e3dd645():
    ball, disc, cone = Shape.sphere(0.5), Shape.sphere(0.5, dim=2), Shape.cone(0.75, 1.25)
    rectangle = Shape.cuboid([0.25, 1.5])
    return {
        "ball": ball,
        "disc": disc,
        "capsule": Shape.capsule(0.25, 1.5),
        "2D capsule": Shape.capsule(0.25, 1.5, dim=2),
        "cuboid": Shape.cuboid([0.25, 1.5, 0.75]),
        "rectangle": rectangle,
        "cylinder": Shape.cylinder(0.5, 1.75),
        "cone": cone,
        "half-space": Shape.half_space([0, 0, -1]),
        "half-plane": Shape.half_space([0, -1]),
        "hull": Shape.convex_hull(CORNERS),
        "2D hull": Shape.convex_hull(OUTLINE),
        "mesh": Shape.mesh(CORNERS, FACES, solid=False),
        "solid mesh": Shape.mesh(CORNERS, FACES, solid=True),
        "polygon": Shape.polygon(OUTLINE, [[[1, 1], [1, 3], [2, 1]]]),
        "polyline": Shape.polyline(OUTLINE, closed=True),
        "height field": Shape.height_field([[0.5, 1, np.nan], [-0.25, 0.75, 1.5]], [2, 3]),
        "voxels": Shape.voxels([[-3, 2, 1], [1, 7, -4]], 0.25),
        "tiles": Shape.voxels([[-3, 2], [1, 7]], 0.5),
        "compound": Shape.compound([ball, cone], [[0, 0, 0], [1.5, -2.5, 3.5]], TURN),
        "2D compound": Shape.compound([disc, rectangle], [[0, 0], [1.5, -2.5]], 0.75),
        "scaled": cone.scaled([2, 3, 4]),
        "hits": ball.cast_rays([[0, 0, 3], [0, 5, 3]], [0, 0, -1]),
        "step": step_of_two_balls(),
    }


def world_in_play(dim, **options):
    """Its last step had the pairs (0, 1) and (0, 5). Body 1 has left the floor since."""
    world = jostle.World(dim, "cpu", margin=0.0625, **options)

    def at(x, y):
        return [FAR + x, y, 0][:dim]

    ball = Shape.sphere(0.5, dim=dim)
    world.add(Shape.cuboid([20, 0.5, 10][:dim]), at(0, -0.5), static=True)
    world.add(ball, [at(-4, 0.25), at(0, 9), at(4, 0.25)])
    world.add(ball, at(8, 0.25), layers=2, masks=2, spaces=3, sensor=True)
    world.add(Shape.capsule(0.25, 1.5, dim=dim, axis="x"), at(12, 0.125))
    world.remove(2)
    world.set_pairs_ignored([[0, 3]])
    world.step()
    world.set_poses(at(-4, 5), ids=1)
    return world


def samples_of_0_2():
    ball, box = Shape.sphere(0.5), Shape.cuboid([0.25, 1.5, 0.75])
    placed = box.at([[2, 0, 0], [0.5, 0.25, 0]], TURN)
    checker = jostle.CollisionChecker([ball, ball, box], ball.at([0, 9, 0]), [[0, 1]])
    cloth = jostle.SoftMesh(4, edges=[[0, 1], [2, 3]])
    rods = np.array([[-1, 0, 0], [1, 0, 0], [0, 0.5, -1], [0, 0.5, 3]])
    fallen = rods * [1, -3, 1]
    return samples_of_e3dd645() | {
        "capsule along x": Shape.capsule(0.25, 1.5, axis="x"),
        "cone along z": Shape.cone(0.75, 1.25, axis="z"),
        "far hull": Shape.convex_hull(CORNERS + FAR),
        "mesh with a hole": Shape.mesh(CORNERS, FACES[:3]),
        "rounded": box.rounded(0.125),
        "convex parts": Shape.convex_decomposition(CORNERS, FACES),
        "posed": placed,
        "checker": checker,
        "world": world_in_play(3),
        "2D world": world_in_play(2, contacts=False),
        "separations": placed.distance(ball),
        "contacts": placed.contact(ball),
        "impacts": ball.at([-5, 0, 0]).sweep(ball.at([5, 0, 0]), box),
        "clearances": checker.clearance([[0, 0, 0], [0.5, 0, 0], [4, 0, 0]]),
        "mass": box.mass_properties(2),
        "proximities": cloth.proximity(rods, 1),
        "collisions": cloth.collisions(rods, fallen),
    }


RELEASES = {"e3dd645": samples_of_e3dd645, "0.2.0": samples_of_0_2}


def answers(value):
    """The arrays by which two values are compared."""
    match value:
        case Shape():
            points = PROBES[:, : value.dim]
            hits = value.signed_distances(np.concatenate([points, points + FAR]))
            return {"distances": hits.distances, "bounds": value.bounds}
        case jostle.Posed():
            return answers(value.contact(Shape.sphere(1), margin=9))
        case jostle.CollisionChecker():
            poses = [[[0, 0, 0], [0.5, 0, 0], [4, 0, 0]], [[0, 7, 0], [0, 0, 0], [9, 0, 0]]]
            return answers(value.clearance(poses))
        case jostle.World():
            positions, rotations = value.poses()
            state = {"ids": value.ids, "positions": positions - FAR, "rotations": rotations}
            return state | answers(value.step())
        case jostle.Step():
            names = ["pairs", "began", "ended", "distances", "normals", "points_a", "points_b"]
            return {name: getattr(value, name) for name in names}
        case _:
            return dataclasses.asdict(value)


def read(release):
    return pickle.loads((FIXTURES / f"{release}.pickle").read_bytes())


@pytest.mark.parametrize("release", RELEASES)
def test_a_releases_pickles_give_what_new_values_give(release):
    stored, fresh = read(release), RELEASES[release]()
    assert stored.keys() == fresh.keys()
    for name in stored:
        assert type(stored[name]) is type(fresh[name]), name
        found = answers(stored[name])
        for field, expected in answers(fresh[name]).items():
            assert_allclose(found[field], expected, 1e-6, 1e-4, err_msg=f"{name}: {field}")


@pytest.mark.parametrize("release", RELEASES)
def test_a_releases_results_hold_their_values(release):
    step, hits = (read(release)[name] for name in ("step", "hits"))
    assert (step.began.tolist(), step.ended.tolist()) == ([[0, 2]], [[0, 1]])
    assert (step.distances.tolist(), step.normals.tolist()) == ([-0.25], [[0, 1, 0]])
    assert (hits.distances.tolist(), hits.bodies.tolist()) == ([2.5, np.inf], [0, -1])


@pytest.mark.parametrize(("name", "distances"), [("world", [-0.125]), ("2D world", [])])
def test_a_pickled_world_remembers_its_last_step_and_its_ids(name, distances):
    world = read("0.2.0")[name]
    step = world.step()
    assert_array_equal(world.ids, [0, 1, 3, 4, 5])
    assert (step.pairs.tolist(), step.ended.tolist(), len(step.began)) == ([[0, 5]], [[0, 1]], 0)
    assert_allclose(step.distances, distances, atol=1e-5)
    assert world.add(Shape.sphere(1, dim=world.dim), [0] * world.dim).item() == 6


if __name__ == "__main__":
    data = pickle.dumps(RELEASES[sys.argv[1]](), protocol=4)
    with (FIXTURES / f"{sys.argv[1]}.pickle").open("xb") as file:
        file.write(data)
