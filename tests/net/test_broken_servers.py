"""Each fault, on a raw socket, costs one page, within the deadline and in bounded memory."""

import gzip
import socket
import struct
import time
import tracemalloc

import pytest

from tests.support.server import Answer, page

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


BOMB = gzip.compress(b" " * 10_000_000) * 30


GZIP = b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n"


def sends(data):
    """The server hangs up afterwards, and says so."""
    return lambda hit: hit.socket.sendall(data.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))


def repeats(head, piece, pause):
    def answer(hit):
        hit.socket.sendall(head)
        for _ in range(2000):
            hit.socket.sendall(piece)
            time.sleep(pause)

    return answer


def resets(hit):
    hit.socket.sendall(OK + b"\r\n<title>Half")
    hit.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    socket.close(hit.socket.detach())


FAULTS = {
    "silence": (lambda _: time.sleep(30), "timeout"),
    "dripped headers": (repeats(OK + b"X: ", b"x", 0.05), "timeout"),
    "dripped body": (repeats(OK + b"\r\n", b"x", 0.05), "timeout"),
    "endless headers": (repeats(OK, b"X: y\r\n" * 100, 0), "bad_response"),
    "endless body": (repeats(OK + b"\r\n", b"x" * 100_000, 0), "too_large"),
    "endless download": (repeats(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n", b"x", 0.05), "not_html"),
    "bomb": (sends(OK + GZIP % len(BOMB) + BOMB), "too_large"),
    "bomb on a redirect": (sends(b"HTTP/1.1 302 -\r\nLocation: /\r\n" + GZIP % len(BOMB) + BOMB), "redirect"),
    "small bomb on a redirect": (
        sends(b"HTTP/1.1 302 -\r\nLocation: /\r\n" + GZIP % 60_000 + BOMB[:60_000]),
        "redirect",
    ),
    "bad gzip": (sends(OK + GZIP % 5 + b"hello"), "bad_response"),
    "unknown compression": (
        sends(OK + b"Content-Encoding: compress\r\nContent-Length: 2\r\n\r\n\x01\x02"),
        "bad_response",
    ),
    "short body": (sends(OK + b"Content-Length: 500\r\n\r\n<title>Half"), "bad_response"),
    "bad chunks": (sends(OK + b"Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\nzz\r\n"), "bad_response"),
    "unfinished chunks": (sends(OK + b"Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n"), "bad_response"),
    "reset": (resets, "connection_error"),
    "no answer": (sends(b""), "connection_error"),
    "not HTTP": (sends(b"\x1b[31mSSH-2.0\xff\r\n"), "bad_response"),
    "bad Location": (sends(b"HTTP/1.1 301 -\r\nLocation: http://[oops\r\nContent-Length: 0\r\n\r\n"), "bad_response"),
    "no Location": (sends(b"HTTP/1.1 301 -\r\nContent-Length: 0\r\n\r\n"), "bad_response"),
    "challenge": (Answer("<title>Just a moment...</title>"), "challenge"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_costs_one_page(project, site, fault):
    site["/bad"], reason = FAULTS[fault]
    site.update({"/": page("home", "/bad", "/good"), "/good": page("good")})
    began = time.monotonic()
    tracemalloc.start()
    try:
        assert project.run("-v", fetch={"timeout": 1, "max_bytes": 2_000_000}) == ["/", "/good"]
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()
    assert time.monotonic() - began < 20
    assert project.records["/bad"]["reason"] == reason
    assert "\x1b" not in project.output


def test_a_robots_txt_that_never_answers(project, site):
    site.update({"/robots.txt": FAULTS["dripped body"][0], "/": page("home")})
    project.run(code=1, fetch={"timeout": 0.3})
    assert "robots.txt" in project.output
    assert "fetch.timeout" in project.output
    assert site.asked == ["/robots.txt"]


def test_early_hints_and_raw_bytes_in_a_location(project, site):
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n"
    site["/"] = sends(hints + OK + b"\r\n" + page("home", "/old").encode())
    site["/old"] = sends("HTTP/1.1 301 -\r\nLocation: /thé\r\nContent-Length: 0\r\n\r\n".encode())
    site.plain("/th%C3%A9")
    assert project.run() == ["/", "/th%C3%A9"]


WHOLE = f"<html>{page('list')}{'<p>more</p>' * 50}<a href='/item'>item</a></html>".encode()


HALF_ZIPPED = gzip.compress(WHOLE, 0)[:300]


@pytest.mark.parametrize(
    "cut",
    [
        OK + b"Content-Length: %d\r\n\r\n" % len(WHOLE) + WHOLE[:300],
        OK + b"\r\n" + WHOLE[:300],
        OK + GZIP % len(HALF_ZIPPED) + HALF_ZIPPED,
        OK + b"Content-Length: 0\r\n\r\n",
    ],
    ids=["short", "unframed", "gzip", "empty"],
)
def test_a_truncated_page_is_neither_changed_nor_without_links(project, site, days_later, cut):
    site.update({"/": page("home", "/list"), "/list": Answer(WHOLE), "/item": page("item")})
    project.run()
    dates = project.dates
    site["/list"] = sends(cut)
    days_later(1)
    assert project.run() == ["/", "/item", "/list"]
    assert project.dates == dates
