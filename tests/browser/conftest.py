"""These tests drive a real Chrome, and fail without one."""

import pytest

from tests.support.server import page


def pytest_itemcollected(item):
    item.add_marker("chrome")


@pytest.fixture(autouse=True)
def targets(site):
    site["/p-*"] = lambda hit: page(hit.target)
