import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import jostle
import numpy as np
import pytest

POINTS = np.random.default_rng(0).random((30_000, 3), np.float32) * 40


def work(shape):
    return len(jostle.sphere_pairs(POINTS, 0.5)), shape.signed_distances([0, 0, 3])


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_processes_work_after_their_parent_has(method):
    expected, _ = work(jostle.Shape.sphere(1))
    with multiprocessing.get_context(method).Pool(2) as pool:
        answers = pool.map_async(work, [jostle.Shape.sphere(1), jostle.Shape.sphere(2)]).get(120)
    assert [(pairs, *hits.distances) for pairs, hits in answers] == [(expected, 2), (expected, 1)]


def test_threads_share_a_world_and_the_searches():
    world = jostle.World()
    world.add(jostle.Shape.sphere(0.5), POINTS)

    def count(job):
        world.set_poses(POINTS[::-1] if job % 3 else POINTS)
        return len(world.step().pairs), len(jostle.sphere_pairs(POINTS, 0.5))

    with ThreadPoolExecutor(6) as pool:
        assert len({pairs for both in pool.map(count, range(12)) for pairs in both}) == 1


def test_the_gil_is_released():
    world, stepping, seen = jostle.World(), threading.Event(), []
    world.add(jostle.Shape.sphere(0.5), POINTS)
    other = threading.Thread(target=lambda: seen.append(stepping.wait()))
    interval = sys.getswitchinterval()
    # The other thread then runs only if this one lets the GIL go.
    sys.setswitchinterval(1000)
    try:
        other.start()
        stepping.set()
        for _ in range(1000):
            if not seen:
                world.step()
        assert seen
    finally:
        sys.setswitchinterval(interval)


def test_answers_do_not_depend_on_the_threads():
    threads, expected = jostle.get_threads(), jostle.sphere_pairs(POINTS, 0.5)
    for count in (1, 5, threads):
        jostle.set_threads(count)
        assert jostle.get_threads() == count
        np.testing.assert_array_equal(jostle.sphere_pairs(POINTS, 0.5), expected)
