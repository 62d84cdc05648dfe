"""No visit writes to the site."""

import json

import pytest

from sitechart.core.records import Request
from sitechart.net.effects import Effect, effect_of
from tests.support.scripts import article, found, scripted
from tests.support.server import Answer, page

READS, WRITES, UNKNOWN = Effect.READS, Effect.WRITES, Effect.UNKNOWN


@pytest.mark.parametrize(
    ("target", "body", "effect"),
    [
        ("/graphql", '{"query":"query Jobs { jobs { id } }"}', READS),
        ("/graphql", '[{"query":"\\n  { jobs { id } }"}]', READS),
        ("/graphql", "{ jobs { id } }", READS),
        ("/graphql", '{"operationName":"GetJobs","extensions":{"persistedQuery":{}}}', READS),
        ("/graphql", '{"query":"fragment F on Cart { id }\\nmutation Add($page: Int) { add { ...F } }"}', WRITES),
        ("/graphql", '[{"query":"{ a }"}, {"query":"mutation { b }"}]', WRITES),
        ("/graphql", '{"operationName":"AddToCart","extensions":{"persistedQuery":{}}}', WRITES),
        ("/wp-admin/admin-ajax.php", "action=posts&paged=2", READS),
        ("/wp-admin/admin-ajax.php", "action=add_to_cart&id=2", WRITES),
        ("/views/ajax", "view_name=news&page=1", READS),
        ("/rows", '--x\r\nContent-Disposition: form-data; name="offset"\r\n\r\n20\r\n--x--', READS),
        ("/1/indexes/shop/queries", "{}", READS),
        ("/api/cart/7", '{"sku":1}', WRITES),
        ("/api/view", '{"page":"/about"}', WRITES),
        ("/api/save", '{"page":2}', UNKNOWN),
        ("/api/reservations", '{"start":"19:00","tzOffset":60}', UNKNOWN),
        ("/api/jobs?page=2", None, READS),
        ("/cart/add?id=3", None, UNKNOWN),
        ("/posts/7/delete", None, WRITES),
    ],
)
def test_what_a_request_shows(target, body, effect):
    request = Request("https://a.test" + target, method="POST" if body else "GET", body=body and body.encode())
    assert effect_of(request) is effect


def test_three_nights_of_a_shop_a_booking_and_a_graphql_app(project, site, days_later):
    writes = []

    def write(hit):
        writes.append((hit.method, hit.target, hit.body))
        return "{}"

    def graphql(hit):
        return write(hit) if b"mutation" in hit.body else json.loads(hit.body)["variables"]

    post = "const post = (name, body) => get(name, {method: 'POST', body: JSON.stringify(body)});"
    shop = """add('<h1>Kettle</h1><button id=a aria-label=More>+</button><button id=b>Show more</button><button id=c>›</button>');
        post('api/view', {}); a.onclick = () => post('api/line', {sku: 1}); b.onclick = () => post('api/wish', {sku: 1});
        c.onclick = () => get('cart/add?sku=1')"""
    booking = "add('<h1>A table</h1><button id=b>Next</button>'); b.onclick = () => post('api/tables', {people: 2})"
    app = """const ask = (query, variables) => post('graphql', {query, variables}), show = name => add(link(name));
        add('<h1>App</h1><button id=t role=tab aria-selected=false>Sales</button><button id=b>Load more</button>');
        ask('mutation { cartCreate { id } }'); ask('query { a }', '1').then(show);
        t.onclick = () => ask('query { a }', '2').then(show); b.onclick = () => ask('mutation { seen }')"""
    site.update({"/": page("home", "/shop", "/book", "/app"), "/api/*": write, "/cart/*": write, "/graphql": graphql})
    site.update({"/shop": scripted(post + shop), "/book": scripted(post + booking), "/app": scripted(post + app)})
    for _ in range(3):
        assert project.run("-q") == sorted([*found(1, 2), "/app", "/book", "/shop"])
        assert "2 pages with a request that was not sent" in project.output
        days_later(1)
    assert writes == []


def test_a_post_in_doubt_is_settled_by_either_setting(project, site):
    code = "add(link(1)); b.onclick = () => get('rpc', {method: 'POST'}).then(name => (add(link(name)), b.remove()))"
    site.update({"/": article("home", code, '<button id="b">Load more</button>'), "/rpc": Answer("2")})
    assert project.run("-q") == found(1)
    assert f"{site.origin}/ asks for {site.origin}/rpc" in project.output
    assert (project.run("-q", browser={"ignore_requests": "/rpc"}), project.output) == (found(1), "")
    assert site.hits("/rpc") == []
    assert (project.run("-q", browser={"ignore_requests": [], "safe_posts": "/rpc"}), project.output) == (
        found(1, 2),
        "",
    )


def test_a_post_that_may_write_is_not_sent_to_compare_answers(project, site):
    site.update({"/": scripted("get('rpc', {method: 'POST'}).then(name => add(link(name)))"), "/rpc": "1"})
    assert project.run() == project.run() == found(1)
    assert (project.summary["rendered"], len(site.hits("/rpc"))) == (1, 2)
