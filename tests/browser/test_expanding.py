import pytest

from tests.support.scripts import article, found, scripted
from tests.support.server import Answer, page, prose, script

EXPANSIONS = {
    "view more under a cookie banner": (
        '<button id="b">Mehr anzeigen</button><div style="position:fixed;inset:0">Cookies? <button>Accept</button></div>',
        "let n = 0; b.onclick = async () => { await get('slow'); add(link(n++)); b.hidden = n == 5 }",
    ),
    "view more in a div, after a timer": (
        '<div id="b"><span>加载更多</span></div>',
        "let n = 0; b.onclick = () => setTimeout(() => n < 5 && add(link(n++)), 300)",
    ),
    "view more that is disabled for a while": (
        '<button id="b">Load more</button>',
        "let n = 0; b.onclick = () => { b.disabled = true; add(link(n++)); setTimeout(() => b.disabled = n == 5, 200) }",
    ),
    "view more as a link to the page itself": (
        '<a href="/" id="b">Load more</a>',
        "let n = 0; b.onclick = event => { event.preventDefault(); n < 5 && add(link(n++)) }",
    ),
    "next, which replaces the rows": (
        '<a href="#" id="b">Next ›</a>',
        "let n = 0; r.innerHTML = link(0); b.onclick = () => { r.innerHTML = link(++n); b.className = n == 4 ? 'disabled' : '' }",
    ),
    "window scroll, throttled": (
        '<div style="height:3000px"></div>',
        """let n = 0, timer; addEventListener('scroll', () => { clearTimeout(timer); timer = setTimeout(async () => {
            if (n < 5 && scrollY + innerHeight > document.body.scrollHeight - 50) { await get('slow'); add(link(n++, 'height:900px')) } }, 100) })""",
    ),
    "inner container": (
        "<style>#r { height: 200px; overflow: auto }</style>",
        "let n = 0; add(link(n++, 'height:400px')); r.onscroll = () => n < 5 && r.scrollTop + 250 > r.scrollHeight && add(link(n++, 'height:400px'))",
    ),
    "a marker that stays in view": (
        '<div id="e"></div>',
        "let n = 0; new IntersectionObserver(async seen => { if (seen[0].isIntersecting && n < 5) { await get('slow'); add(link(n++)) } }).observe(e)",
    ),
    "lazy blocks down a long page": (
        "".join(f'<div style="height:2000px"></div><div class="lazy" id="{n}"></div>' for n in range(5))
        + '<div style="height:2000px"></div>',
        """const watcher = new IntersectionObserver(seen => seen.forEach(each => each.isIntersecting && add(link(each.target.id), each.target)));
            document.querySelectorAll('.lazy').forEach(each => watcher.observe(each))""",
    ),
    "virtual list": (
        '<div id="v" style="height:300px;overflow:auto"><div id="rows" style="height:1500px"></div></div>',
        "(v.onscroll = () => rows.innerHTML = link(Math.round(v.scrollTop / 300)))()",
    ),
    "closed shadow root": (
        "",
        """const shadow = r.attachShadow({mode: 'closed'}); shadow.innerHTML = '<p></p><button>Show more</button>'; let n = 0;
            shadow.lastChild.onclick = () => n < 5 && add(link(n++), shadow.firstChild)""",
    ),
    "cards": (
        "",
        """for (let n = 0; n < 5; n++) { const card = r.appendChild(document.createElement('div')); card.textContent = 'Card';
            card.addEventListener('click', () => { get('track', {method: 'POST'}); const to = '/' + 'p-' + n;
                [() => location = to, () => history.pushState(0, '', to), () => open(to)][n % 3]() }) }""",
    ),
}


@pytest.mark.parametrize("kind", EXPANSIONS)
def test_what_a_page_holds_back_is_found(project, site, kind):
    html, code = EXPANSIONS[kind]
    site.update({"/": article("home", code, html), "/slow": Answer(delay=0.15)})
    assert project.run() == found(*range(5))
    assert site.asked.count("/") == 1
    assert "/track" not in site.asked


LATE_STARTS = {
    "a chain of timers": "let n = 0; (function again() { ++n < 8 ? setTimeout(again, 50) : add(link(1)) })()",
    "a long timer": "const shadow = r.attachShadow({mode: 'open'}); setTimeout(() => shadow.innerHTML = link(1), 2200)",
    "a reload": "document.cookie ? add(link(1)) : (document.cookie = 'seen=1', location.reload())",
    "a polyfill": "window.Promise = function () {}; add(link(1))",
    "a slow module": "import('/' + 'slow.js').then(() => add(link(1)))",
}


@pytest.mark.parametrize("kind", LATE_STARTS)
def test_a_shell_is_waited_for(project, site, kind):
    site.update({"/": scripted(LATE_STARTS[kind]), "/slow.js": script("", delay=0.5)})
    assert project.run() == found(1)


def test_more_selectors_and_max_expansions(project, site):
    site["/"] = article("home", "let n = 0; b.onclick = () => add(link(n++))", '<button id="b">Gimme</button>')
    assert project.run("-q", browser={"more_selectors": "#b", "max_expansions": 3}) == found(0, 1, 2)
    assert "max_expansions" in project.output


def test_no_form_is_sent_and_no_other_button_is_pressed(project, site):
    html = """<form action="/order"><button>Next</button><button>Show more</button></form><button id="a">Delete</button>
        <div role="button" id="b">Buy</div><div id="c">Remove</div><a href="#" id="d">Unsubscribe</a>"""
    code = "for (const each of [a, b, c, d]) each.onclick = () => get('pressed'); add(link(1)); confirm('Sure?') && get('pressed')"
    site["/"] = scripted(code + "; document.forms[0].submit(); get('thing', {method: 'DELETE'})", html)
    assert project.run() == found(1)
    assert not [target for target in site.asked if target.startswith(("/order", "/pressed", "/thing"))]


def test_an_app_with_redirects_and_a_not_found_view(project, site):
    code = """const name = location.pathname.slice(1), to = name => `<a href="${'/'}${name}">x</a>`;
        if (name == 'old') history.replaceState(0, '', '/' + 'new'); else if (name == 'away') location.replace('/' + 'p-1');
        else if (name == 'tidy') history.replaceState(0, '', '?tab=1');
        const text = {'': 'Welcome' + ['old', 'away', 'tidy', 'typo'].map(to), new: 'New', tidy: 'Tidy'}[name];
        document.title = text ? `Page ${name}` : 'App'; add(text ?? `Nothing at ${location.pathname}`)"""
    site.update({"/*": scripted(code), "/robots.txt": Answer(status=404)})
    assert project.run() == ["/", "/new", "/p-1", "/tidy"]
    assert (project.records["/typo"]["reason"], project.records["/new"]["title"]) == ("soft_404", "Page new")


@pytest.mark.parametrize(
    "polling", ["setInterval(() => get('tick?' + Date.now()), 20)", "(function again() { get('tick').then(again) })()"]
)
def test_a_page_that_never_rests_is_taken_as_it_is(project, site, polling):
    site["/"] = scripted(f"add(link(1)); {polling}; setInterval(() => add('<i>.</i>'), 10)")
    assert project.run("-q", browser={"settle": 0.3}) == found(1)
    assert project.output == ""


def test_a_route_that_renders_nothing_is_the_not_found_page(project, site):
    site["/*"] = scripted("""location.pathname == '/' && add(`<a href="${'/'}typo">x</a>`)""")
    assert project.run() == ["/"]


def test_extraction_sees_the_rendered_page(project, site):
    site["/"] = scripted("add('<b class=pay>' + 40 * 1000)")
    project.run(extract={"pay": ".pay"})
    assert project.records["/"]["fields"] == {"pay": ["40000"]}


HIDING_PLACES = {
    "a link in SVG": ("", "add(`<svg width=50 height=50>${link(1)}</svg>`)"),
    "a closed menu": ('<button id="b" aria-expanded="false">=</button>', "b.onclick = () => add(link(1))"),
    "a select": ('<select id="s"><option>a<option>b</select>', "s.onchange = () => history.pushState(0, '', 'p-' + 1)"),
    "a held script": ('<script type="lazy"></script>', "addEventListener('mousemove', () => add(link(1)))"),
    "a pager named by its wrapper": (
        '<li title="Next page"><button id="b" type="button"></button></li>',
        "b.onclick = () => add(link(1))",
    ),
    "a scroll that is polled for": (
        '<div style="height:3000px"></div>',
        "let moved; addEventListener('scroll', () => moved = true); setInterval(() => moved && add(link(1)), 250)",
    ),
    "work that is scheduled by messages": (
        "",
        """const channel = new MessageChannel(), end = performance.now() + 300, again = () => channel.port2.postMessage(0);
        channel.port1.onmessage = () => performance.now() < end ? again() : add(link(1)); again()""",
    ),
    "a form around the whole page": (
        '<form method="post"><a href="/">Home</a><button id="b">Load more</button></form>',
        "b.onclick = () => add(link(1))",
    ),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_a_link_is_brought_out_of(project, site, place):
    html, code = HIDING_PLACES[place]
    site["/"] = article("home", code, html)
    assert project.run() == found(1)


def test_next_is_not_pressed_among_fields_to_fill(project, site):
    form = '<form><input name="who"><button type="button" id="b">Next</button></form>'
    site["/"] = article("apply", "add(link(1)); b.onclick = () => get('draft', {method: 'POST'})", form)
    assert project.run() == found(1)
    assert "/draft" not in site.asked


def test_a_page_whose_own_data_is_gone_is_left_out(project, site):
    app = scripted(
        "fetch('/api' + location.pathname).then(async got => add(got.ok ? await got.text() : '<h1>Closed</h1>'))"
    )
    site.update({"/": article("home", "add(link(1) + link(2))"), "/p-1": app, "/p-2": app})
    site.update({"/api/p-1": "<h1>Welder</h1>", "/api/p-2": Answer(status=404)})
    assert project.run() == found(1)


def test_a_get_form_with_nothing_to_type_is_a_link(project, site):
    site["/"] = """<title>Home</title><form action="/p-1"><input type="hidden" name="from" value="9"></form>
        <form action="/typed"><input name="q"></form><form action="/posted" method="post"><input type="hidden" name="a"></form>"""
    project.run(browser={"mode": "never"})
    assert [target for target in site.asked if "?" in target] == ["/p-1?from=9"]


def test_a_view_more_that_is_left_alone_is_named_by_a_selector_that_presses_it(project, site):
    form = '<form method="post" action="/rows"><button>Load more</button></form>'
    site["/"] = article("home", "add(link(1)); document.forms[0].onsubmit = () => add(link(2))", form)
    assert project.run("-q") == found(1)
    selector = project.output.partition(site.origin + "/: ")[2].partition(")")[0]
    assert project.run("-q", browser={"more_selectors": selector}) == found(1, 2)
    assert project.output == ""


def test_data_that_robots_txt_forbids_is_a_warning(project, site):
    site.update({"/robots.txt": "User-agent: *\nDisallow: /rows", "/": article("home", "add(link(1)); get('rows')")})
    project.run("-q")
    assert "Disallow: /rows" in project.output


@pytest.mark.parametrize(("optional", "words"), [("locales/en.json", 5), ("comments/p-1", 80)])
def test_a_page_that_lacks_only_optional_data_is_listed(project, site, optional, words):
    app = scripted(f"get('{optional}').then(() => add('{prose('text', words)}'))")
    site.update({"/": page("home", "/p-1?lang=en"), "/p-1?lang=en": app, "/p-*": Answer(status=404)})
    assert project.run() == ["/", "/p-1?lang=en"]
