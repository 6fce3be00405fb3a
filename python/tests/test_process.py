"""Threads, signals, forks and imports. Each case that could hang has a process of its own."""

import signal
import subprocess
import sys
import textwrap
import time

import pytest

import semira
from semira import _native

# Far longer than any of these takes, and far shorter than the calls that they stop.
PATIENCE = 120


def start(program):
    call = [sys.executable, "-c", textwrap.dedent(program)]
    return subprocess.Popen(call, stdout=subprocess.PIPE, text=True)


def output_of(process):
    try:
        return process.communicate(timeout=PATIENCE)[0].split()
    finally:
        process.kill()


def test_importing_loads_no_driver_and_networkx_does_not_load_us():
    program = """
        import sys, networkx
        print("semira" in sys.modules)
        import semira
        semira.pagerank(semira.load("karate"))
        print("libOpenCL" in open("/proc/self/maps").read())
    """
    assert output_of(start(program)) == ["False", "False"]


def test_a_call_releases_the_gil():
    # The other thread can only print while the endless call lets it.
    program = """
        import os, threading, time, semira
        graph = semira.load("karate")
        threading.Thread(target=lambda: semira.pagerank(graph, iterations=2**32 - 1)).start()
        time.sleep(0.5)
        print(semira.bfs(graph, 1)[34], flush=True)
        os._exit(0)
    """
    assert output_of(start(program)) == ["2"]


@pytest.mark.parametrize(
    "before", ["", "import polars", "import signal; signal.signal(2, signal.default_int_handler)"]
)
@pytest.mark.parametrize("call", ["pagerank(graph, iterations=2**32 - 1", "betweenness(graph"])
def test_ctrl_c_stops_a_call_and_leaves_the_graph_usable(before, call, device):
    process = start(f"""
        import semira
        graph = semira.load("road:400")
        {before}
        try:
            print("started", flush=True)
            semira.{call}, device="{device}")
        except KeyboardInterrupt:
            print("stopped", semira.degrees(graph, device="{device}").summary == {{}})
    """)
    assert process.stdout.readline() == "started\n"
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert output_of(process) == ["stopped", "True"]


@pytest.mark.parametrize(("before", "expected"), [("", "2"), ('semira.load("kron:14")', "spawn")])
def test_a_forked_child_works_or_says_to_spawn(before, expected):
    program = f"""
        import os, semira
        {before}
        if os.fork() == 0:
            try:
                print(semira.bfs(semira.load("karate"), 1)[34], flush=True)
            except semira.ForkError as error:
                print("spawn" if "spawn" in str(error) else error, flush=True)
            os._exit(0)
        os.wait()
        print(semira.load("karate").edge_count)
    """
    assert output_of(start(program)) == [expected, "78"]


def test_a_child_process_finds_the_same_devices():
    program = """
        import subprocess, sys, semira
        print(len(semira.devices()), flush=True)
        subprocess.run([sys.executable, "-c", "import semira; print(len(semira.devices()))"])
    """
    in_parent, in_child = output_of(start(program))
    assert in_parent == in_child


def test_a_panic_is_an_exception():
    with pytest.raises(semira.InternalError, match="it was asked for"):
        _native.panic_for_a_test()
    assert semira.load("karate").edge_count == 78
