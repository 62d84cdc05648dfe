import pytest

from tests.support.scripts import article, found, rendered, scripted
from tests.support.server import Answer, page

TURN = "let n = 0; const turn = to => r.innerHTML = link(n = Math.min(to, 3)); turn(0);"
PAGERS = {
    "numbers in a named pager": (
        '<nav id="b"><button>1</button><button>2</button><button>3</button><button>4</button></nav>',
        "b.onclick = ({target}) => turn(target.textContent - 1)",
    ),
    "numbers after one that cannot be pressed": (
        '<p id="b"><b>1</b> <a href="#">2</a> <a href="#">3</a> <a href="#">4</a></p>',
        "b.onclick = ({target}) => { turn(target.textContent - 1); target.outerHTML = `<b>${n + 1}</b>` }",
    ),
    "an icon": (
        '<button id="a"><i class="chevron-left"></i></button><button id="b"><i class="icon chevron-right"></i></button>',
        "a.onclick = () => turn(0); b.onclick = () => turn(n + 1)",
    ),
    "a carousel": ('<div id="b" class="slick-next" style="height:9px"></div>', "b.onclick = () => turn(n + 1)"),
    "a label in an unknown language": ('<a id="b" class="pager-next">Következő</a>', "b.onclick = () => turn(n + 1)"),
}


@pytest.mark.parametrize("kind", PAGERS)
def test_a_pager_is_known_by_its_structure(project, site, kind):
    html, code = PAGERS[kind]
    site["/"] = article("home", TURN + code, html)
    assert project.run() == found(0, 1, 2, 3)
    assert "Turned the page with" in project.explain("/")


@pytest.mark.parametrize(
    "html",
    [
        '<p><button class="active">1</button><button id="b">2</button></p>',
        '<input name="who"><button id="b">Next</button>',
        '<button id="b" aria-expanded="false">Save</button>',
    ],
    ids=["a quantity", "a step without a form", "a toggle"],
)
def test_a_press_that_might_write_cannot(project, site, html):
    site["/"] = article("home", "add(link(1)); b.onclick = () => get('write', {method: 'POST'})", html)
    assert project.run() == found(1)
    assert "/write" not in site.asked


ROUTERS = {
    "one that leaves the list": "history.pushState(0, '', to)",
    "one that takes the list away": "document.body.innerHTML = ''; history.pushState(0, '', to)",
    "one that loads data first": "await (await fetch('/data' + to)).json(); history.pushState(0, '', to)",
    "one that goes on when its data fails": "await fetch('/data' + to).catch(() => location = to)",
}


@pytest.mark.parametrize("router", ROUTERS)
def test_cards_on_every_page_of_a_list(project, site, router):
    code = f"""let n = 0; const draw = async () => {{
            r.innerHTML = JSON.parse(await get('rows' + n)).map(name => `<div class="card">${{name}}</div>`).join('');
            b.disabled = n == 2 }};
        document.onclick = async ({{target}}) => {{ const to = '/' + 'p-' + target.textContent;
            if (target.id == 'b') draw(n++); else if (target.className == 'card') {{ {ROUTERS[router]} }} }}; draw()"""
    site.update({f"/rows{n}": f"[{2 * n}, {2 * n + 1}]" for n in range(3)})
    site["/"] = article("home", code, '<button id="b">Next</button>')
    assert project.run() == found(*range(6))
    assert len(site.hits("/rows")) == 3
    assert site.hits("/data/") == []


def test_a_tab_that_loads_a_list_of_its_own(project, site):
    code = """b.onclick = async () => { add(link(await get('tab')) + '<button id="m">Load more</button>');
        m.onclick = () => add(link(2)) }"""
    site.update({"/": article("home", code, '<b id="b" role="tab" aria-selected="false">Old</b>'), "/tab": "1"})
    assert project.run() == found(1, 2)


def test_menus_and_tabs_are_opened_on_every_page(project, site):
    html = '<nav><button id="m" aria-expanded="false">=</button></nav><b id="t" role="tab" aria-selected="false">x</b>'
    code = """add('<h1>' + location.pathname); m.onclick = () => get('menu').then(() => add(link('menu')));
        t.onclick = () => add(link(location.pathname.slice(-1)))"""
    site.update({f"/app/{n}": scripted(code, html) for n in range(6)})
    site.update({"/": page("home", *(f"/app/{n}" for n in range(6))), "/menu": ""})
    assert set(found("menu", *range(6))) < set(project.run(browser={"mode": "always"}))


def test_a_pager_that_only_posts_its_form_is_a_warning(project, site):
    pager = '<b>1</b> <a href="javascript:document.forms[0].submit()">2</a>'
    site["/"] = article("home", "add(link(1))", f'<form method="post"><p>{pager}</p></form>')
    assert project.run("-q") == found(1)
    assert "javascript:" in project.output
    assert {hit.method for hit in site.log} == {"GET"}


def test_a_script_may_take_over_a_form_that_is_a_link(project, site):
    form = '<form action="/rows"><button>Load more</button></form>'
    code = "addEventListener('submit', event => event.defaultPrevented || (event.preventDefault(), add(link(1))))"
    site["/"] = article("home", code, form)
    assert project.run() == found(1)


def test_a_long_list_is_read_whole_and_a_calendar_ends(project, site, monkeypatch):
    monkeypatch.setattr("sitechart.browser.reading._LINKS_AT_ONCE", 700)
    monkeypatch.setattr("sitechart.browser.explorer._MOST_FRUITLESS_STEPS", 5)
    rows = "let n = 0; b.onclick = () => { for (const end = n + 500; n < end; n++) add(link(n)); b.hidden = n == 5000 }"
    months = "let n = 2000; b.onclick = () => add(link(n++ + '-01'))"
    button = '<button id="b">View more</button>'
    site.update(
        {"/": article("home", rows, button + '<a href="/when">x</a>'), "/when": article("when", months, button)}
    )
    project.run("-q", crawl={"exclude": "/p-"})
    assert (project.summary["left_out"], project.output) == ({"excluded": 5006}, "")


def test_a_list_that_is_cut_short_keeps_the_links_so_far(project, site):
    code = "let n = 0; b.onclick = () => get('slow').then(() => add(link(n++)))"
    site.update({"/": article("home", code, '<button id="b">View more</button>'), "/slow": Answer(delay=0.1)})
    assert set(found(0, 1)) < set(project.run(crawl={"max_time": 6}))
    assert rendered(project) == []


NEXT_BATCH = {
    "by the last answer": "'rows?at=' + last",
    "by its own count": "'rows?at=' + 5 * presses++",
    "by its own count, never twice the same": "'rows?at=' + 5 * presses++ + '&r=' + Math.random().toString(36)",
}


@pytest.mark.parametrize("how", NEXT_BATCH)
def test_a_long_list_goes_on_in_a_page_that_is_loaded_anew(project, site, monkeypatch, how):
    monkeypatch.setattr("sitechart.browser.explorer._MOST_LINKS_AT_ONCE", 40)
    code = f"""let last = 0, presses = 0; get('load'); b.onclick = async () => {{
        const rows = JSON.parse(await get({NEXT_BATCH[how]})); add(rows.map(n => link(n)).join(''));
        last = rows.at(-1) + 1; b.hidden = !rows.length }}"""
    site["/rows*"] = lambda hit: str([*range(150)][int(hit.target[9:].partition("&")[0]) :][:5])
    site.update({"/": article("home", code, '<button id="b">View more</button>'), "/load": ""})
    assert project.run() == found(*range(150))
    assert (len(site.hits("/load")), len(site.hits("/rows")) == 31) == ((3, False) if "never" in how else (4, True))


def tabs(labels, on_open):
    buttons = "".join(f'<button role="tab" aria-selected="false">{label}</button>' for label in labels)
    return f"t.onclick = ({{target}}) => {on_open}", f'<div id="t" role="tablist">{buttons}</div>'


@pytest.mark.parametrize("gives_links", [True, False])
def test_tabs_that_differ_in_a_number_are_all_opened_only_if_they_give_links(project, site, gives_links):
    on_open = f"get('opened').then(() => {int(gives_links)} && add(link(target.textContent.slice(-1))))"
    site["/"] = article("home", *tabs((f"Year {n}" for n in range(9)), on_open))
    assert project.run() == (found(*range(9)) if gives_links else ["/"])
    assert site.asked.count("/opened") == (9 if gives_links else 4)


def test_a_timer_that_looks_at_the_clock_is_waited_out(project, site):
    code = """let due; const check = () => Date.now() < due ? setTimeout(check, due - Date.now()) : add(link(1));
        b.onclick = () => { b.remove(); due = Date.now() + 400; setTimeout(check, 400) }"""
    site["/"] = article("home", code, '<button id="b">View more</button>')
    assert project.run() == found(1)


def test_an_arrow_that_holds_an_icon_is_pressed(project, site):
    html = '<div id="b" class="swiper-button-next"><svg width="9" height="9"></svg></div>'
    site["/"] = article("home", "let n = 0; b.onclick = () => n < 2 && add(link(++n))", html)
    assert project.run() == found(1, 2)


def test_a_calendar_is_turned_past_its_empty_months(project, site):
    code = "let month = 0; b.onclick = () => (r.innerHTML = [1, 6].includes(++month) ? link(month) : '')"
    site["/"] = article("home", code, '<button id="b" title="Next month">›</button>')
    assert project.run() == found(1, 6)


def test_a_router_that_sticks_after_one_stopped_navigation_gives_every_card(project, site):
    code = """let busy = false; for (const n of [1, 2, 3]) { add('<div class="card">Card ' + n + '</div>');
        r.lastChild.onclick = () => { if (busy) return; busy = true; history.pushState(0, '', '/' + 'p-' + n); busy = false } }"""
    site["/"] = article("home", code)
    assert project.run() == found(1, 2, 3)
