import pickle

import fcl
import jostle
import numpy as np
import pytest
from jostle import Shape
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

KINDS = [
    (Shape.sphere(0.5), fcl.Sphere(0.5)),
    (Shape.cuboid([0.3, 0.4, 0.5]), fcl.Box(0.6, 0.8, 1.0)),
]


def as_set(pairs):
    return set(map(tuple, pairs.tolist()))


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_pairs_events_and_depths_are_fcls(backend):
    rng, rows = np.random.default_rng(0), 150
    ours, theirs = zip(*KINDS * (rows // 2), strict=True)
    world, positions, before = jostle.World(3, backend), rng.random((rows, 3)) * 6, set()
    assert_array_equal(world.add(ours, positions), np.arange(rows))
    for _ in range(4):
        positions += rng.normal(size=(rows, 3)) * 0.1
        rotations = Rotation.random(rows, rng=rng)
        world.set_poses(positions, rotations.as_quat())
        step, depths = world.step(), {}
        placed = zip(theirs, rotations.as_matrix(), positions, strict=True)
        objects = [fcl.CollisionObject(it, fcl.Transform(turn, at)) for it, turn, at in placed]
        for a, b in zip(*np.triu_indices(rows, 1), strict=True):
            result = fcl.CollisionResult()
            if fcl.collide(
                objects[a], objects[b], fcl.CollisionRequest(enable_contact=True), result
            ):
                depths[a, b] = result.contacts[0].penetration_depth
        assert len(depths) > 100
        assert step.pairs.tolist() == [list(pair) for pair in depths]
        assert (as_set(step.began), as_set(step.ended)) == (
            set(depths) - before,
            before - set(depths),
        )
        # Between two boxes FCL gives the depth of some point, not the least motion that parts them.
        has_sphere = (step.pairs % 2 == 0).any(axis=1)
        assert_allclose(
            -step.distances[has_sphere], np.array([*depths.values()])[has_sphere], atol=1e-5
        )
        assert_allclose(
            step.points_b - step.points_a, step.normals * step.distances[:, None], atol=1e-5
        )
        before = set(depths)


def test_settings_choose_the_pairs():
    world, disc = jostle.World(2, margin=0.25, period=[10, 0]), Shape.sphere(0.5, dim=2)
    world.add(disc, [[0, 0], [9, 0], [1.125, 0]], sensor=[False, True, False])
    world.add(disc, [[0, 5]] * 2, static=True)
    world.add(disc, [[0, 10]] * 2, spaces=[0, 1])
    world.add(disc, [[0, 15]] * 2, layers=2, masks=1)
    world.set_pairs_ignored(world.add(disc, [[0, 20]] * 2))
    step = world.step()
    assert step.pairs.tolist() == [[0, 1], [0, 2]]
    assert_array_equal(step.distances, [np.nan, 0.125])
    assert_array_equal(step.normals, [[np.nan] * 2, [1, 0]])


def test_bodies_are_moved_and_removed_by_id():
    world = jostle.World(2, contacts=False)
    world.add(Shape.cuboid([2, 0.1]), [[0, 0], [0, 9], [0, 20]], [0, 0, np.pi / 2])
    world.set_poses([0, 1.5], ids=2)
    step = world.step()
    assert (step.began.tolist(), step.normals.shape) == ([[0, 2]], (0, 2))
    world.remove([0, 0])
    assert (world.step().ended.tolist(), world.ids.tolist(), len(world)) == ([[0, 2]], [1, 2], 2)
    world.set_poses([[5, 5], [6, 6]])
    assert_allclose(np.column_stack(world.poses()), [[5, 5, 0], [6, 6, np.pi / 2]])
    assert world.add(Shape.sphere(1, dim=2), [0, 0]).tolist() == [3]


def test_a_call_that_raises_changes_nothing():
    world, ball = jostle.World(), Shape.sphere(1)
    world.add(ball, np.eye(3))
    for call in [
        lambda: world.add(ball, [[0, 0, 0], [np.nan, 0, 0]]),
        lambda: world.set_poses([[9, 9, 9], [0, 0, 0], [np.inf, 0, 0]]),
        lambda: world.remove([0, 3]),
        lambda: world.set_pairs_ignored([[0, 1], [2, 2]]),
        lambda: world.set_pairs_ignored([[0, 1], [2, -1]]),
    ]:
        with pytest.raises(ValueError):
            call()
        assert_array_equal(world.poses()[0], np.eye(3))
        assert len(world.step().pairs) == 3


def test_rays_and_distances_name_bodies():
    world = jostle.World()
    world.add(Shape.sphere(1), [[3, 0, 0], [6, 0, 0]], layers=[1, 2], spaces=[0, 1])
    hits = world.cast_rays([0, 0, 0], [[2, 0, 0], [0, 1, 0]])
    assert (hits.bodies.tolist(), hits.distances.tolist()) == ([0, -1], [2, np.inf])
    assert_array_equal(hits.normals, [[-1, 0, 0], [np.nan] * 3])
    assert world.cast_rays([0, 0, 0], [1, 0, 0], [4, 5], mask=2).bodies.tolist() == [-1, 1]
    assert world.cast_rays([0, 0, 0], [1, 0, 0], spaces=[1, 0, 2, -1]).bodies.tolist() == [
        1,
        0,
        -1,
        0,
    ]
    near = world.signed_distances([[6, 0.5, 0], [0, 0, 0], [0, 9, 0]], 3)
    assert (near.bodies.tolist(), near.distances.tolist()) == ([1, 0, -1], [-0.5, 2, np.inf])
    assert_array_equal(near.normals[:2], [[0, 1, 0], [-1, 0, 0]])
    assert_array_equal(near.points[:2], [[6, 1, 0], [2, 0, 0]])


def test_rays_and_distances_pass_through_sensors_unless_asked():
    world = jostle.World()
    world.add(Shape.sphere(1), [[3, 0, 0], [6, 0, 0]], sensor=[True, False])
    assert world.cast_rays([0, 0, 0], [1, 0, 0]).bodies.tolist() == [1]
    assert world.cast_rays([0, 0, 0], [1, 0, 0], sensors=True).bodies.tolist() == [0]
    assert world.signed_distances([0, 0, 0]).bodies.tolist() == [1]
    assert world.signed_distances([0, 0, 0], sensors=True).bodies.tolist() == [0]


def test_static_bodies_are_one_surface_unless_asked():
    def normals(world):
        world.add(Shape.cuboid([1, 1]), [[-1, -1], [1, -1]], static=True)
        world.add(Shape.sphere(1, dim=2), [-0.3, 0.4])
        return world.step().normals

    assert_allclose(normals(jostle.World(2)), [[0, 1], [np.nan] * 2], atol=1e-6)
    alone = normals(jostle.World(2, seamless_statics=False))
    assert_allclose(alone, [[0, 1], [-0.6, 0.8]], atol=1e-6)


def test_a_removed_id_is_an_error_and_rows_follow_the_order_added():
    world, ball = jostle.World(), Shape.sphere(1)
    world.add(ball, [[0, 0, 0], [1, 0, 0], [9, 0, 0]])
    world.step()
    world.remove(0)
    assert world.add(ball, [0, 0, 0]).tolist() == [3]
    for call in (world.remove, world.poses, lambda ids: world.set_poses([5, 5, 5], ids=ids)):
        with pytest.raises(ValueError, match="no body has the id 0"):
            call([0])
    world.set_poses([[1, 0, 0], [20, 0, 0], [0, 0, 0]])
    assert (world.ids.tolist(), world.poses([3, 2])[0][:, 0].tolist()) == ([1, 2, 3], [0, 20])
    assert world.cast_rays([-5, 0, 0], [1, 0, 0]).bodies.tolist() == [3]
    step = world.step()
    assert (step.began.tolist(), step.ended.tolist()) == ([[1, 3]], [[0, 1]])
    assert (step.normals.tolist(), step.points_a.tolist()) == ([[-1, 0, 0]], [[0, 0, 0]])


def heap(rng, **settings):
    """Bodies of every kind, whose ids and places in the library's world are in different orders."""
    world, shapes = jostle.World(margin=0.05, **settings), [shape for shape, _ in KINDS]
    shapes.append(Shape.mesh(shapes[1].vertices, shapes[1].triangles))
    for _ in range(2):
        world.remove(world.ids[::3])
        flags = {"static": rng.random(60) < 0.3, "sensor": rng.random(60) < 0.1}
        world.add(shapes * 20, rng.random((60, 3)) * 5, Rotation.random(60, rng=rng), **flags)
    world.set_pairs_ignored(world.step().pairs[::7])
    return world


CONTACT_FIELDS = ["distances", "normals", "points_a", "points_b", "parts", "subparts"]


@pytest.mark.parametrize("period", [None, 5])
def test_contacts_that_are_read_late_are_those_of_their_step(period):
    world = heap(np.random.default_rng(0), period=period)
    deferred, never_read = world.step(), world.step()
    assert np.isfinite(deferred.distances).sum() > 50
    at_once = world.step()
    world.set_poses([0, 0, 0])
    world.remove(world.ids[1:])
    world.step()
    for name in CONTACT_FIELDS:
        assert_array_equal(getattr(deferred, name), getattr(at_once, name))
        assert_array_equal(
            getattr(pickle.loads(pickle.dumps(never_read)), name), getattr(at_once, name)
        )


def test_a_contact_names_its_triangle():
    world, floor = jostle.World(), [[0, 0, 0], [0, 0, 9], [9, 0, 9], [9, 0, 0]]
    world.add(
        [Shape.sphere(1), Shape.mesh(floor, [[0, 1, 2], [0, 2, 3]])], [[7, 0.5, 2], [0, 0, 0]]
    )
    assert world.step().parts.tolist() == [[0, 1]]


def test_a_pickled_world_goes_on_as_the_original():
    rng = np.random.default_rng(1)
    world = heap(rng)
    world.set_poses(world.poses()[0] + 1e6)
    copy = pickle.loads(pickle.dumps(world))
    assert_array_equal(copy.ids, world.ids)
    positions, steps = world.poses()[0] + rng.normal(size=(len(world), 3)) * 0.2, []
    for each in (world, copy):
        each.set_poses(positions)
        assert each.add(Shape.sphere(1), positions[0]).tolist() == [120]
        steps.append(each.step())
    assert len(steps[0].ended) > 10
    for name in ["pairs", "began", "ended", *CONTACT_FIELDS]:
        assert_array_equal(getattr(steps[0], name), getattr(steps[1], name))


def test_a_damaged_pickle_of_a_world_is_refused():
    world = jostle.World(2)
    world.add(Shape.sphere(1, dim=2), [[0, 0], [1, 0]])
    restore, (dim, data) = world.__reduce__()
    for length in range(len(data)):
        with pytest.raises(ValueError, match="damaged"):
            restore(dim, data[:length])
