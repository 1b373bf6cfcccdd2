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


MAP = np.array([500_000, 5_400_000, 300])


@every_search
def test_float64_on_a_map_gives_exactly_scipys_answers(dim, period, backend):
    """On a lattice of tenths, many distances differ only by rounding."""
    rng, period = np.random.default_rng(2), period and 16.1
    points = np.unique(rng.integers(0, 40 if dim == 2 else 12, (900, dim)), axis=0) / 10
    points = (points - 0.5) % period if period else points + MAP[:dim]
    tree, search = (
        cKDTree(points, boxsize=period),
        jostle.Neighbours(points, backend, period=period),
    )
    expected = in_order(tree.query_pairs(0.3, output_type="ndarray"))
    np.testing.assert_array_equal(
        jostle.sphere_pairs(points, 0.15, backend, period=period), expected
    )
    pairs, distances = search.within(0.3, return_distances=True)
    np.testing.assert_array_equal(pairs[pairs[:, 0] < pairs[:, 1]], expected)
    apart = abs(points[pairs[:, 0]] - points[pairs[:, 1]])
    apart = np.minimum(apart, period - apart) if period else apart
    np.testing.assert_allclose(distances, np.linalg.norm(apart, axis=1), rtol=1e-12)
    for k in (3, 50):
        np.testing.assert_array_equal(
            search.nearest(k, points[::5])[0], tree.query(points[::5], k)[0]
        )


def test_clusters_that_float32_can_not_part_are_searched_exactly():
    rng = np.random.default_rng(3)
    points = rng.random((600, 2)) * 5 + rng.integers(0, 2, (600, 1)) * 1e8
    tree, search = cKDTree(points), jostle.Neighbours(points)
    expected = in_order(tree.query_pairs(0.5, output_type="ndarray"))
    np.testing.assert_array_equal(jostle.sphere_pairs(points, 0.25), expected)
    np.testing.assert_array_equal(search.nearest(4, points), tree.query(points, 4))
    lows, highs = points - 0.2, points + 0.2
    meet = ((lows[:, None] <= highs) & (lows <= highs[:, None])).all(2)
    np.testing.assert_array_equal(jostle.box_pairs(lows, highs), np.argwhere(np.triu(meet, 1)))


@pytest.mark.parametrize("angle", [0.2, 2, 5])
def test_a_field_of_view_is_decided_in_float64(angle):
    rng = np.random.default_rng(4)
    points = rng.random((400, 2)) + rng.integers(0, 2, (400, 1)) * 1e6
    headings, offsets = rng.normal(size=(400, 2)), points - points[:, None]
    distances = np.linalg.norm(offsets, axis=2)
    ahead = np.einsum("qpd,qd->qp", offsets, headings) / np.linalg.norm(headings, axis=1)[:, None]
    seen = (distances > 0) & (distances <= 0.3) & (ahead >= np.cos(angle / 2) * distances)
    search, view = jostle.Neighbours(points), {"headings": headings, "field_of_view": angle}
    np.testing.assert_array_equal(search.within(0.3, **view), np.argwhere(seen))
    expected = np.sort(np.where(seen, distances, np.inf))[:, :3]
    np.testing.assert_allclose(search.nearest(3, radius=0.3, **view)[0], expected, rtol=1e-12)


def test_any_number_of_nearest_are_scipys():
    points, queries = cloud(300, 3), cloud(20, 3, seed=1)
    for k in (33, 299, 300, 400):
        found = jostle.Neighbours(points).nearest(k, queries)
        np.testing.assert_array_equal(found, cKDTree(points).query(queries, k))
