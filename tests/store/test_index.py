from contextlib import closing

import pytest

from sitechart.store.index import Index


@pytest.mark.parametrize("in_memory", [0, 3, 1000])
def test_a_key_keeps_its_first_url_whether_or_not_it_has_been_written(monkeypatch, in_memory):
    monkeypatch.setattr("sitechart.store.index._IN_MEMORY", in_memory)
    with closing(Index()) as index:
        assert [index.add(keys, url) for keys, url in [("abca", "/1"), ("cde", "/2"), ("aef", "/3")]] == [3, 2, 1]
        assert index.get("acdfz") == {"a": "/1", "c": "/1", "d": "/2", "f": "/3"}
