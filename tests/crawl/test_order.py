"""The same site gives the same sitemap: timing and the order of links decide nothing."""

import random

from tests.support.project import Project
from tests.support.server import WORDS, Answer, links, page
from tests.support.sites import NOINDEX

JOBS = [f"/job?id={n}" for n in range(40)]
OPEN_JOBS = JOBS[15:]
HATS = [f"/hat/{word}" for word in WORDS[:12]]
FILTERS = [f"/hats?colour={word}" for word in WORDS[:14]]
COPIES = ["/copy-a", "/copy-b", "/copy-c"]


def mixed_site(chance):
    def shuffled(*targets):
        return links(*chance.sample(targets, len(targets)))

    def hats(shown):
        return f'<title>Hats</title>{shuffled(*shown, *FILTERS)}<a href="/hats?page=2">2</a>'

    pages = {"/": page("home") + shuffled("/jobs", "/hats", *COPIES), "/jobs": page("jobs") + shuffled(*JOBS)}
    pages |= {job: NOINDEX * (job not in OPEN_JOBS) + page(job) for job in JOBS}
    pages |= {"/hats": hats(HATS[:6]), "/hats?page=2": hats(HATS[6:])} | dict.fromkeys(COPIES, page("copy"))
    pages |= {each: hats(random.Random(each).sample(HATS, 4)) for each in FILTERS}
    for hat in HATS:
        pages[hat] = pages[hat + "?from=also"] = page(hat) + shuffled(*(other + "?from=also" for other in HATS[:3]))
    return {path: Answer(html, delay=chance.choice([0, 0, 0.01, 0.04])) for path, html in pages.items()}


def test_shuffled_links_and_latencies_give_one_sitemap_for_the_same_requests(site, tmp_path):
    right = sorted(["/", "/copy-a", "/hats", "/hats?page=2", "/jobs", *HATS, *OPEN_JOBS])
    requests = set()
    for seed in range(5):
        site.update(mixed_site(random.Random(seed)))
        site.log.clear()
        assert Project(tmp_path / str(seed), site.origin).run(crawl={"workers": 1 + 3 * seed}) == right
        requests.add(frozenset(site.asked))
    assert len(requests) == 1


def test_a_quiet_night_requests_what_the_first_did(project, site):
    def shelf(number):
        items = "".join(f'<a href="/item/{word}">{word}</a>' for word in WORDS[3 * min(number, 3) :][:3])
        return f'<title>Shop</title>{items}<a href="/shop?page={number + 1}">Next</a>'  # page 3, without end

    site.update({"/": page("home", "/shop"), "/shop": shelf(1), "/item/*": lambda hit: page(hit.target)})
    site["/shop?page=*"] = lambda hit: shelf(int(hit.target.rpartition("=")[2]))
    first = project.run(), sorted(site.asked)
    site.log.clear()
    assert (project.run(), sorted(site.asked)) == first
