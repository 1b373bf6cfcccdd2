import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import jostle
import numpy as np
import pytest
import trimesh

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


def run_program(program, **variables):
    command = [sys.executable, "-W", "ignore", "-c", "import jostle, numpy as np\n" + program]
    options = {"capture_output": True, "text": True, "timeout": 120, "env": os.environ | variables}
    result = subprocess.run(command, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_world_and_a_search_with_a_device_go_on_in_a_forked_child():
    program = """
import os
points = np.arange(900).reshape(-1, 3) / 4
world, unused = jostle.World(3, "gpu"), jostle.World(3, "gpu")
search = jostle.Neighbours(points, "gpu")
world.add(jostle.Shape.sphere(1), points)
world.step(), search.within(2)
child = os.fork()
if child:
    assert os.waitpid(child, 0)[1] == 0
del unused
world.set_poses(points / 1.5)
print(len(world.step().began), len(search.within(2)), flush=True)
if not child:
    os._exit(0)
"""
    assert run_program(program) == ["298", "598"] * 2


def test_a_missing_adapter_is_a_runtime_error():
    program = """
try:
    jostle.World(3, "gpu")
except RuntimeError as error:
    print("adapter" in str(error))
"""
    assert run_program(program, WGPU_BACKEND="noop") == ["True"]


@pytest.mark.skipif(sys.platform != "linux", reason="it counts the threads of lavapipe")
def test_devices_are_closed_at_exit_and_their_worlds_go_on():
    program = """
import atexit
world = jostle.World(3, "gpu")
world.add(jostle.Shape.sphere(1), np.eye(3))
world.step(), jostle.sphere_pairs(np.eye(3), 1, "gpu")
threads = lambda: open("/proc/self/status").read().split("Threads:")[1].split()[0]
before = int(threads())
atexit._run_exitfuncs()
print(len(world.step().pairs), int(threads()) < before)
"""
    assert run_program(program) == ["3", "True"]


class Stop(Exception):
    pass


@pytest.fixture
def alarm():
    """Raises `Stop` from a signal handler, as Python does `KeyboardInterrupt`."""

    def stop(*_):
        raise Stop

    earlier = signal.signal(signal.SIGALRM, stop)
    yield lambda seconds: signal.setitimer(signal.ITIMER_REAL, seconds)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, earlier)


def nested_shells(count):
    """Bodies whose surfaces are everywhere nearly as near each other, which is slow to measure."""
    ball = trimesh.creation.icosphere(4)
    shell = jostle.Shape.mesh(ball.vertices, ball.faces, solid=False)
    return shell.scaled(0.5).at(np.zeros((count, 3))), shell


def test_a_signal_stops_a_call_that_would_take_hours(alarm):
    inner, outer = nested_shells(1_000_000)
    alarm(0.2)
    with pytest.raises(Stop):
        inner.distance(outer)
    assert len(jostle.sphere_pairs(np.eye(3), 1)) == 3


def test_a_step_that_is_stopped_loses_no_event(alarm):
    world = jostle.World(contacts=False)
    world.add(jostle.Shape.sphere(0.5), POINTS)
    with pytest.raises(Stop):
        alarm(0.001)
        world.step()
    step = world.step()
    assert len(step.began) == len(step.pairs) > 1000
