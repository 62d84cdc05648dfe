"""The sites that are timed, served on loopback from a process of their own.

python -m benchmarks.sites NAME [LATENCY [HOSTS]], where NAME is a folder or as in `catalogue:5000`.
"""

import json
import mimetypes
import socket
import sys
import threading
import time
import zlib
from contextlib import suppress
from pathlib import Path

from sitechart.model.stock import CANARY
from tests.support.server import prose

HTML = "text/html; charset=utf-8"


def anchors(targets):
    return "".join(f'<li><a href="{target}">{target[1:]}</a></li>' for target in targets)


def folder(root):
    def answer(target):
        file = Path(root + target.partition("?")[0] + ("index.html" if target.endswith("/") else ""))
        return (mimetypes.guess_type(file)[0] or "text/plain", file.read_bytes()) if file.is_file() else None

    return answer


def catalogue(size):
    """Each page has a menu of 60 links, 10 children and 10 links to anywhere. One in 1,000 has a broken link."""

    def answer(target):
        if target != "/" and not target.startswith("/item/"):
            return None
        number = int(target[6:] or 0)
        anywhere = ((number * 6151 + step * 98317) % size for step in range(10))
        targets = [*range(1, 61), *range(10 * number + 1, 10 * number + 11), *anywhere]
        links = anchors(f"/item/{each}" for each in targets if 0 < each < size)
        links += anchors([f"/gone/{number}"] * (number % 1000 == 999))
        return HTML, f"<title>Item {number}</title><h1>Item {number}</h1>{prose(number, 150)}<ul>{links}</ul>"

    return answer


def classifieds(size, towns=20, per_page=20):
    """Each town lists its offers, newest first. Requesting /post adds 25."""

    def answer(target):
        nonlocal size
        path, _, page = target.partition("?page=")
        match path.split("/")[1:]:
            case ["post"]:
                size += 25
                main = ""
            case [""]:
                main = anchors(f"/town/{town}" for town in range(towns))
            case ["town", town] if offers := range(int(town), size, towns)[::-1][(int(page or 1) - 1) * per_page :]:
                more = f'<a href="{path}?page={int(page or 1) + 1}">Next</a>' * (len(offers) > per_page)
                main = f"<ul>{anchors(f'/offer/{n}' for n in offers[:per_page])}</ul>{more}"
            case ["offer", number] if int(number) < size:
                main = prose(target, 150)
            case _:
                return None
        return HTML, f"<title>{path}</title><main><h1>{path}</h1>{main}</main>"

    return answer


def shop(size):
    """Pages with images and translations, and a sitemap of them all."""

    def answer(target):
        if target == "/seeds.xml":
            return "text/xml", f"<urlset>{''.join(f'<url><loc>/en/{n}</loc></url>' for n in range(size // 2))}</urlset>"
        if target != "/" and not target.startswith(("/en/", "/de/")):
            return None
        number = int(target[4:] or 0)
        head = "".join(f'<link rel="alternate" hreflang="{each}" href="/{each}/{number}">' for each in ("en", "de"))
        images = "".join(f'<img src="/img/{number}-{n}.jpg" srcset="/img/{number}-{n}@2.jpg 2x">' for n in range(8))
        children = anchors(f"/en/{n}" for n in range(8 * number + 1, min(8 * number + 9, size // 2)))
        main = f'<h1>{target}</h1><b class="price">{number}</b>{prose(target, 400)}{images}<ul>{children}</ul>'
        return (
            HTML,
            f"<title>{target}</title>{head}<nav>{anchors(f'/en/{n}' for n in range(min(40, size // 2)))}</nav><main>{main}</main>",
        )

    return answer


def strict_shop(size):
    """The same, with a robots.txt of 500 KB."""
    rules = "".join(f"Disallow: /old/{n}/{'*.pdf$' if n % 10 == 0 else 'page'}\n" for n in range(20_500))
    pages = shop(size)
    return lambda target: ("text/plain", "User-agent: *\n" + rules) if target == "/robots.txt" else pages(target)


LIST_SCRIPT = """let shown = 20;
async function more() {
  const jobs = await (await fetch(`/api${location.pathname}/${shown}`)).json();
  shown += jobs.length;
  rows.insertAdjacentHTML('beforeend', jobs.map(job => `<li style="height:90px"><a href="${job}">${job}</a>`).join(''));
  if (!jobs.length) control.remove();
}
if (window.control) control.tagName == 'BUTTON' ? control.onclick = more
  : new IntersectionObserver(seen => seen[0].isIntersecting && more()).observe(control);"""
APP_SCRIPT = """fetch('/api' + location.pathname).then(reply => reply.json()).then(guide => {
  document.title = location.pathname; root.innerHTML = guide })"""


def job_board(size, lists=("city-a", "city-b", "city-c", "feed", *(f"firm-{n}" for n in range(19)))):
    """Cities hold `size` jobs behind "view more", and the feed behind scrolling. The guides are an app."""

    def jobs(name, start, count):
        return [f"/job/{name}-{n}" for n in range(start, min(start + count, 20 if "firm" in name else size))]

    def answer(target):
        match target.split("/")[1:]:
            case ["list.js" | "app.js"]:
                return "text/javascript", LIST_SCRIPT if "list" in target else APP_SCRIPT
            case ["api", "list", name, start]:
                return "application/json", json.dumps(jobs(name, int(start), 10))
            case ["api", "guide", n]:
                children = (f"/guide/{child}" for child in range(4 * int(n) + 1, min(4 * int(n) + 5, 16)))
                return "application/json", json.dumps(prose(target, 200) + anchors(children))
            case ["guide", _]:
                return HTML, '<title>Guides</title><div id="root"></div><script src="/app.js"></script>'
            case [""]:
                main = anchors(["/guide/0", *(f"/list/{name}" for name in lists)])
            case ["list", name]:
                controls = {
                    "city": '<button id="control">View more</button>',
                    "feed": '<div id="control" style="height:9px"></div>',
                }
                main = f'<ul id="rows">{anchors(jobs(name, 0, 20))}</ul>{controls.get(name[:4], "")}'
            case ["job", _]:
                main = prose(target, 900)
            case _:
                return None
        return HTML, f'<title>{target}</title><main><h1>{target}</h1>{main}</main><script src="/list.js"></script>'

    return answer


def long_list(size):
    return job_board(size, ["city-a"])


def talk(connection, site, latency):
    with connection, suppress(OSError):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while request := connection.recv(65536):
            target = request.split(b" ", 2)[1].decode()
            answer = None if CANARY in target else site(target)
            kind, body = answer or (HTML, "Not found")
            body = body.encode() if isinstance(body, str) else body
            status, tag = 200 if answer else 404, f'"{zlib.crc32(body):x}"'
            if answer and tag.encode() in request:
                status, body = 304, b""
            if latency:
                time.sleep(latency)
            head = f"HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nETag: {tag}\r\nContent-Length: {len(body)}\r\n\r\n"
            connection.sendall(head.encode() + body)


def accept(listener, site, latency):
    while True:
        threading.Thread(target=talk, args=(listener.accept()[0], site, latency), daemon=True).start()


def main(name, latency="0", hosts="1"):
    kind, _, size = name.partition(":")
    site = globals()[kind](int(size)) if size else folder(name)
    listeners = [socket.create_server((f"127.0.0.{n + 1}", 0), backlog=512) for n in range(int(hosts))]
    for listener in listeners:
        threading.Thread(target=accept, args=(listener, site, float(latency)), daemon=True).start()
    print(*("http://{}:{}/".format(*listener.getsockname()) for listener in listeners), flush=True)
    sys.stdin.read()  # until the benchmark ends


if __name__ == "__main__":
    main(*sys.argv[1:])
