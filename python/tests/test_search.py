import jostle
import numpy as np
import pytest
from scipy.spatial import cKDTree

every_search = pytest.mark.parametrize(
    ("dim", "period", "backend"),
    [
        (dim, period, backend)
        for dim in (2, 3)
        for period in (None, 16)
        for backend in ("cpu", "gpu")
    ],
)


def cloud(rows, dim, seed=0):
    return np.random.default_rng(seed).random((rows, dim), np.float32) * 16


def in_order(pairs):
    return pairs[np.lexsort(pairs.T[::-1])]


@every_search
def test_sphere_pairs_are_scipys(dim, period, backend):
    points = cloud(5000, dim)
    expected = cKDTree(points, boxsize=period).query_pairs(0.75, output_type="ndarray")
    found = jostle.sphere_pairs(points, 0.375, backend, period=period)
    assert found.dtype == np.intp
    assert len(found) > 1000
    np.testing.assert_array_equal(found, in_order(expected))


@every_search
def test_radii_boxes_and_spaces_match_brute_force(dim, period, backend):
    rng, points = np.random.default_rng(1), np.round(cloud(700, dim) * 8) / 8 - 5
    sizes, spaces = rng.integers(0, 12, (700, dim)) / 8, rng.integers(-1, 3, 700)
    apart = abs(points[:, None] - points).astype(float)
    apart = np.minimum(apart, period - apart) if period else apart
    meet = np.triu((spaces[:, None] == spaces) | (spaces[:, None] < 0) | (spaces < 0), 1)
    reach = sizes[:, None] + sizes
    found = jostle.sphere_pairs(points, sizes[:, 0], backend, period=period, spaces=spaces)
    np.testing.assert_array_equal(
        found, np.argwhere(meet & ((apart**2).sum(2) <= reach[..., 0] ** 2))
    )
    found = jostle.box_pairs(points - sizes, points + sizes, backend, period=period, spaces=spaces)
    np.testing.assert_array_equal(found, np.argwhere(meet & (apart <= reach).all(2)))


def test_spheres_that_miss_by_one_float_do_not_pair():
    beyond = np.nextafter(np.float32(4), np.float32(5))
    assert jostle.sphere_pairs([[0, 0], [3, 4], [-3, -beyond]], 2.5).tolist() == [[0, 1]]


@every_search
def test_neighbours_are_scipys(dim, period, backend):
    points, queries = cloud(3000, dim), cloud(500, dim, seed=1)
    search = jostle.Neighbours(queries, backend, period=period)
    search.set_points(points)
    tree = cKDTree(points, boxsize=period)
    lists = tree.query_ball_point(queries, 1.0, return_sorted=True)
    assert search.within(1.0, queries).tolist() == [
        [q, p] for q, ps in enumerate(lists) for p in ps
    ]
    pairs = tree.query_pairs(0.5, output_type="ndarray")
    np.testing.assert_array_equal(search.within(0.5), in_order(np.vstack([pairs, pairs[:, ::-1]])))
    for ours, theirs in [
        (search.nearest(5, queries), tree.query(queries, 5)),
        (search.nearest(5, queries, radius=0.5), tree.query(queries, 5, distance_upper_bound=0.5)),
        (search.nearest(2), tree.query(points, [2, 3])),
    ]:
        np.testing.assert_allclose(ours[0], theirs[0], atol=2e-6)
        np.testing.assert_array_equal(ours[1], theirs[1])


def test_a_field_of_view_leaves_out_what_is_behind():
    search = jostle.Neighbours([[0, 0], [1, 0], [2, 0]])
    seen = search.within([1, 5, 5], headings=[1, 0], field_of_view=np.pi)
    assert seen.tolist() == [[0, 1], [1, 2]]
