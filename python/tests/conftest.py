"""The devices that the tests run on."""

import os

import pytest

import semira


def chosen_devices() -> list[str]:
    """The CPU, and the one that SEMIRA_TEST_DEVICE names, or else any OpenCL device that there is."""
    if named := os.environ.get("SEMIRA_TEST_DEVICE"):
        return ["cpu", named]
    is_required = "SEMIRA_TEST_REQUIRE_ALL" in os.environ
    return ["cpu", "opencl"] if is_required or semira.devices() else ["cpu"]


@pytest.fixture(params=chosen_devices())
def device(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture
def named_device() -> str:
    """For sweeps that a driver for CPUs takes too long to compile, unless it is asked to."""
    return os.environ.get("SEMIRA_TEST_DEVICE", "cpu")


def pytest_report_header() -> str:
    graph = semira.load("karate")
    return "devices: " + ", ".join(
        semira.degrees(graph, device=on).device for on in chosen_devices()
    )
