"""Which differences between two nights are a page's own."""

import secrets

import pytest

from tests.support.server import WORDS, page, prose


def box(*names):
    return "<h2>More</h2><ul>" + "".join(f'<li><a href="/p/{name}">On {name}</a> 9.99' for name in names) + "</ul>"


# Each is what page `n` has beside its text on a night.
NOISE = {
    "a banner on every page": lambda n, night: f"<div>Sale on {WORDS[night]}</div>",
    "quotes that take turns": lambda n, night: f"<blockquote>{WORDS[(n + night) % 3]} is best</blockquote>",
    "a box of other pages": lambda n, night: box((n + night + 1) % 8, (n + night + 2) % 8),
    "mere order": lambda n, night: "".join([f"<p>Red {WORDS[n]}", f"<p>Blue {WORDS[n]}"][:: 1 - 2 * night]),
    "a counter in any language": lambda n, night: f"<p>{WORDS[n]} {n + 3 * night} megtekintés",
    "an age that changes its unit": lambda n, night: "<p>" + (["59 minutes ago", "an hour ago"][night] if n else ""),
    "text that differs with each request": lambda n, night: f"<blockquote>{prose(secrets.token_hex(), 5)}</blockquote>",
    "a short age": lambda n, night: f"<div>{[59, 1][night] if n > 5 else 3}{'мч'[night] if n > 5 else 'д'}</div>",
    "a new breadcrumb": lambda n, night: f'<div><a href="/">Home</a> / p {n}</div>' * night,
    "a new share link": lambda n, night: f'<p><a href="https://s.test/?u=/p/{n}">Share</a>' * night,
    "a build that renames every picture": lambda n, night: f'<img src="/{WORDS[n]}.{secrets.token_hex(4)}.jpg">',
    "a decoy field": lambda n, night: f'<div style="display: none">{WORDS[n + night]}<input></div>',
}
EDITS = {
    "a word": ("<p>A tall tree", "<p>A small tree"),
    "a price": ("<p>10", "<p>12"),
    "a price beside a link": (
        '<p>€10 <a href="/p/1">with tax and shipping</a>',
        '<p>€12 <a href="/p/1">with tax and shipping</a>',
    ),
    "stock, which many pages share": ("<p>In stock", "<p>Sold out"),
    "a picture": ('<img src="/m/3fa9c1aa77.jpg">', '<img src="/m/b4d0c0ffee.jpg">'),
    "a picture in a link": tuple(f'<p><a href="/p/1"><img src="/{name}.jpg"></a>' for name in ("gull", "tern")),
    "a number beside a counter's word": ("<p>Download version 2.4", "<p>Download version 3.0"),
    "a video's link": (
        '<p><a href="https://v.test/?v=dQw4w9WgXcQ">Watch</a>',
        '<p><a href="https://v.test/?v=9bZkp7q19f0">Watch</a>',
    ),
    "a sentence taken out": ("<p>Closed on Mondays", ""),
}


def moved(project, site, extra):
    site["/"] = page("home", *(f"/p/{n}" for n in range(8)))
    for night in 0, 1:
        site.update({f"/p/{n}": lambda hit, n=n, night=night: page(hit.target) + extra(n, night) for n in range(8)})
        project.run()
    return [url.removeprefix(site.origin) for url in project.summary["changes"]["modified"]]


@pytest.mark.parametrize("kind", NOISE)
def test_noise_moves_no_date_and_hides_no_edit(project, site, kind):
    assert moved(project, site, lambda n, night: "<p>Edited</p>" * (n == 5) * night + NOISE[kind](n, night)) == ["/p/5"]


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_moves_the_date(project, site, kind):
    assert moved(project, site, lambda n, night: EDITS[kind][night * (n == 5)]) == ["/p/5"]


@pytest.mark.parametrize("price", ["${}", "{}円", "<dl><dt>Cena<dd>{},00</dl>"])
def test_a_rise_of_every_price_is_dated_once_it_has_stood_still(project, site, days_later, price):
    assert moved(project, site, lambda n, night: "<p>" + price.format(10 + n + night)) == []
    first_seen = project.records["/p/3"]["fetched_at"]
    days_later(1)
    project.run("--quick")
    assert project.summary["modified"] == 0
    project.run()
    assert (project.summary["modified"], project.dates["/p/3"]) == (8, first_seen)


def test_a_text_that_is_new_each_night_is_no_noise(project, site):
    site["/"] = page("home", *(f"/p/{n}" for n in range(8)))
    for night in range(4):
        site.update({f"/p/{n}": f"<title>Forecast {n}</title>{prose((n, night))}" for n in range(8)})
        project.run()
        assert project.summary["modified"] == (8 if night else 0)
