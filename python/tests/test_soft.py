import jostle
import numpy as np
import pytest

SQUARE = [[0, 1, 2], [0, 2, 3]]
START = np.array([[1, 0, 0], [0, 0, 1], [-1, 0, 0], [0, 0, -1], [0.1, 1, 0.3], [0.1, 2, 0.3]])
END = START - np.outer(np.arange(6) >= 4, [0, 1.5, 0])


def test_a_rod_that_falls_through_a_square():
    mesh = jostle.SoftMesh(6, SQUARE, [[4, 5]])
    hits = mesh.collisions(START, END)
    assert hits.vertices.tolist() == [[[4, -1, -1], [0, 1, 2]]]
    assert 2 / 3 - 1e-3 < hits.times[0] < 2 / 3
    share, by_vertex = mesh.safe_step(START, END)
    assert by_vertex.tolist() == [share, share, share, 1, share, 1]
    assert mesh.crossings(END).tolist() == [[[4, 5, -1], [0, 1, 2]]]
    assert mesh.crossings(START + share * (END - START)).shape == (0, 2, 3)
    assert mesh.safe_radii(START, 0.01).tolist() == pytest.approx([0.01] * 6)


def test_the_weights_give_the_closest_points():
    positions = np.random.default_rng(0).random((12, 3))
    near = jostle.SoftMesh(12, np.arange(12).reshape(4, 3)).proximity(positions, 0.4)
    first, second = np.einsum("nek,nekd->end", near.weights, positions[near.vertices])
    assert len(near.distances) > 10
    np.testing.assert_allclose(second - first, near.normals * near.distances[:, None], atol=1e-6)


def test_layers_ignored_vertices_and_the_plane():
    apart = jostle.SoftMesh(6, SQUARE, [[4, 5]], layers=[1, 1, 1, 1, 2, 2], masks=1)
    assert apart.safe_step(START, END)[0] == 1
    assert jostle.SoftMesh(6, SQUARE, [[4, 5]], ignored=[[1, 4]]).safe_step(START, END)[0] == 1
    flat = jostle.SoftMesh(3, edges=[[0, 1]], dim=2).proximity([[-1, 0], [1, 0], [0, 0.5]], 1)
    assert (flat.distances.tolist(), flat.normals.tolist()) == ([0.5], [[0, -1]])


def test_bad_input_names_its_element():
    with pytest.raises(ValueError, match="triangle 1"):
        jostle.SoftMesh(3, [[0, 1, 2], [1, 2, 3]])
    with pytest.raises(ValueError, match="vertex 2"):
        jostle.SoftMesh(3, [[0, 1, 2]]).crossings([[0, 0, 0], [1, 0, 0], [np.nan, 0, 0]])
