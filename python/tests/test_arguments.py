import importlib.metadata

import jostle
import numpy as np
import pytest
from jostle import CollisionChecker, Neighbours, Shape, World
from scipy.spatial.transform import Rotation

POINTS = np.array([[0, 0, 0], [1, 0, 0], [5, 0, 0]])
BALL = Shape.sphere(1)


def unaligned():
    array = np.zeros(POINTS.size * 4 + 1, np.uint8)[1:].view(np.float32).reshape(3, 3)
    array[:] = POINTS
    return array


@pytest.mark.parametrize(
    "points",
    [
        POINTS.tolist(),
        tuple(map(tuple, POINTS)),
        *[POINTS.astype(kind) for kind in ("f2", "f4", "f8", "g", ">f4", "u1", "i8")],
        np.asfortranarray(POINTS, np.float32),
        POINTS[::-1].astype(np.float32)[::-1],
        np.repeat(POINTS, 2, axis=1).astype(np.float32)[:, ::2],
        POINTS[:, :2],
        unaligned(),
    ],
)
def test_any_array_of_numbers_is_taken(points):
    assert jostle.sphere_pairs(points, 0.5).tolist() == [[0, 1]]


@pytest.mark.parametrize("none", [[], np.empty((0, 3))])
def test_nothing_in_gives_nothing_out(none):
    assert jostle.sphere_pairs(none, 1).shape == jostle.box_pairs(none, none).shape == (0, 2)
    assert Neighbours(none).within(1, POINTS).shape == (0, 2)
    assert Neighbours(none).nearest(2, POINTS)[1].tolist() == [[0, 0]] * 3
    assert Neighbours(POINTS).nearest(2, none)[0].shape == (0, 2)
    assert BALL.cast_rays(none, [1, 0, 0]).points.shape == (0, 3)
    assert World().add(BALL, none).shape == World().step().distances.shape == (0,)


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (
            lambda: jostle.sphere_pairs(np.ones((3, 4)), 1),
            ValueError,
            r"centres has shape \(3, 4\)",
        ),
        (lambda: jostle.sphere_pairs(np.ones((3, 3, 3)), 1), ValueError, "centres has shape"),
        (lambda: jostle.sphere_pairs(POINTS * 1j, 1), TypeError, "real numbers, not complex"),
        (lambda: jostle.sphere_pairs(POINTS, "1"), TypeError, "radii must hold real numbers"),
        (lambda: jostle.sphere_pairs(POINTS, None), TypeError, "radii"),
        (lambda: jostle.sphere_pairs(POINTS, [1, 2]), ValueError, "radii has 2 rows; expected 3"),
        (lambda: jostle.sphere_pairs(POINTS, [1, -1, 1]), ValueError, "1.*radius"),
        (lambda: jostle.sphere_pairs([[0, 0], [np.nan, 0]], 1), ValueError, "1.*NaN"),
        (lambda: jostle.sphere_pairs(np.ma.masked_equal(POINTS, 5), 1), ValueError, "masked"),
        (lambda: jostle.sphere_pairs(POINTS, 1, "cuda"), ValueError, "backend"),
        (lambda: jostle.sphere_pairs(POINTS, 1, period=3), ValueError, "period"),
        (lambda: jostle.sphere_pairs(POINTS, 1, period=[9, 9]), ValueError, "period has shape"),
        (lambda: jostle.sphere_pairs(POINTS, 1, spaces=[0, 1, 2**32]), ValueError, "spaces holds"),
        (lambda: jostle.sphere_pairs(POINTS, 1, spaces=[0.5] * 3), TypeError, "integers"),
        (lambda: jostle.sphere_pairs(POINTS, 9, pair_limit=2), ValueError, "pair_limit"),
        (lambda: jostle.box_pairs(POINTS, POINTS - 1), ValueError, "0"),
        (lambda: Neighbours(POINTS).nearest(0), ValueError, "k is 0"),
        (lambda: Neighbours(POINTS).nearest(2**60), MemoryError, "no room"),
        (lambda: Neighbours(POINTS).within(1, [[0, 0]]), ValueError, "queries has shape"),
        (lambda: Neighbours(POINTS).within(1, headings=[1, 0, 0]), ValueError, "field_of_view"),
        (lambda: Shape.sphere(-1), ValueError, "radius"),
        (lambda: Shape.sphere(1, dim=4), ValueError, "dim is 4"),
        (lambda: Shape.mesh(POINTS, [[0, 1, 3]]), ValueError, "3"),
        (lambda: Shape.mesh(POINTS, [[0, 1, -1]]), ValueError, "triangles holds -1"),
        (lambda: Shape.height_field(np.ones((3, 0)), 1), ValueError, "heights has shape"),
        (lambda: Shape.from_file("absent.obj"), FileNotFoundError, "absent.obj"),
        (lambda: BALL.cast_rays(POINTS, POINTS), ValueError, "row 0.*direction"),
        (lambda: BALL.signed_distances(POINTS, -1), ValueError, "max_distance"),
        (lambda: World(2).add(BALL, [0, 0]), ValueError, "3D; expected 2D"),
        (lambda: World().add([BALL, 1], POINTS[:2]), TypeError, "Shape"),
        (lambda: World().add(BALL, POINTS, [0, 0, 0, 0]), ValueError, "quaternion"),
        (lambda: World().set_poses(POINTS), ValueError, "3 rows; expected 0"),
        (lambda: World().poses([-1]), ValueError, "no body has the id -1"),
        (lambda: Shape.from_file("absent.obj", convex="yes"), ValueError, "hull or parts"),
        (lambda: Shape.capsule(1, 1, dim=2, axis="z"), ValueError, "axis"),
        (lambda: Shape.half_space([0, 1]).mass_properties(), ValueError, "no mass"),
        (lambda: BALL.contains([0, np.nan, 0]), ValueError, "finite"),
        (lambda: BALL.at(np.diag([2, 2, 2, 1])), ValueError, "scales, shears or mirrors"),
        (lambda: BALL.at(POINTS, np.diag([1, 1, -1])), ValueError, "mirrors"),
        (lambda: BALL.at(np.eye(4) + np.eye(4, k=-3)), ValueError, "last column"),
        (lambda: BALL.at(np.eye(4), [0, 0, 0, 1]), ValueError, "whole poses"),
        (lambda: BALL.at(Rotation.identity()), TypeError, "give it as rotations"),
        (lambda: BALL.at(POINTS, [0, 0, 1]), ValueError, "quaternions or"),
        (lambda: BALL.at(POINTS).overlaps(BALL.at(POINTS[:2])), ValueError, r"\(2,\).*\(3,\)"),
        (lambda: BALL.at(POINTS).overlaps(POINTS), TypeError, "shape.at"),
        (lambda: BALL.at(POINTS).overlaps(Shape.sphere(1, dim=2)), ValueError, "2D"),
        (lambda: BALL.at(POINTS).contact(BALL, -1), ValueError, "margin"),
        (lambda: BALL.at(POINTS).sweep(Shape.sphere(2), BALL), ValueError, "another Shape"),
        (lambda: CollisionChecker([]), ValueError, "empty"),
        (lambda: CollisionChecker([BALL], BALL, [[0, 2]]), ValueError, "below 2"),
        (lambda: CollisionChecker([BALL] * 2).collides(POINTS), ValueError, r"\(..., 2\)"),
        (lambda: jostle.set_threads(0), ValueError, "count"),
    ],
)
def test_errors_name_their_cause(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_the_version_is_the_wheels():
    assert jostle.__version__ == importlib.metadata.version("jostle")


def test_queries_keep_any_leading_shape():
    grid = np.random.default_rng(0).normal(size=(4, 5, 3))
    distances = np.linalg.norm(grid, axis=-1) - 1
    np.testing.assert_allclose(BALL.signed_distances(grid).distances, distances, atol=1e-6)
    np.testing.assert_array_equal(BALL.contains(grid), distances <= 0)
    assert BALL.cast_rays(grid[:, :1], grid[0]).points.shape == (4, 5, 3)
    assert Neighbours(POINTS).nearest(2, grid)[1].shape == (4, 5, 2)
    every_pair = BALL.at(grid[:, None, 0]).distance(BALL.at(grid[0] * 3)).distances
    expected = np.linalg.norm(grid[:, None, 0] - grid[0] * 3, axis=-1) - 2
    np.testing.assert_allclose(every_pair, expected.clip(0), atol=1e-6)
