import pytest

from sitechart.sitemap import read_sitemap

A, B = "https://a.test/café", "https://a.test/b,c?x=1;y=2"
AS_SAVED = {
    "text": f"{A}\n{B}\n".encode(),
    "text with comments, gaps and CR": f"# old\r{A}  \r\r  {B}".encode(),
    "a heading": f"URL\r\n{A}\r\n{B}\r\n".encode("utf-8-sig"),
    "quoted": f'"{A}"\n"{B}"'.encode(),
    "commas": f'Title,Address,Visits\n"A, b",{A},3\n"Two\nlines","{B}",4\n,,\n'.encode(),
    "no heading": f'{A},200\n"{B}",404'.encode(),
    "semicolons": f'sep=;\nAdresse;Zahl\n{A};1,5\n"{B}";2,5'.encode("utf-8-sig"),
    "Unicode text": f"Address\tVisits\r\n{A}\t1\r\n{B}\t2\r\n".encode("utf-16"),
    "a report's title above": f'# Pages, 2026\n\nPage,Views\n{A},1\n"{B}",2'.encode(),
    "a title above the headings": f'Plan,\n,\nNew,Old\nhttps://b.test/1,{A}\n/2,"{B}"'.encode(),
    "labels among the rows": f'Page,Views\n,9\n{A},1\n(not set),5\n"{B}",2\nTotal,8'.encode(),
    "old and new": f'New URL,Old URL\nhttps://b.test/1,{A}\nhttps://b.test/2,"{B}"'.encode(),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_list_as_people_save_it(form):
    assert [each.url for each in read_sitemap(AS_SAVED[form])] == [A, B]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(f"{A}\nTotal\n{B}".encode(), "line 2"), (f"{A}\n{B}".encode("cp1252"), "UTF-8")],
    ids=["a stray row", "Windows-1252"],
)
def test_a_bad_row_is_named_and_costs_no_other(data, cause):
    found = []
    with pytest.raises(ValueError, match=cause):
        found.extend(each.url for each in read_sitemap(data))
    assert B in found


def test_a_workbook_is_refused():
    with pytest.raises(ValueError, match="save it as CSV"):
        list(read_sitemap(b"PK\x03\x04..."))


def test_seeds_take_a_csv(project, site):
    site.plain("/", "/a", "/b")
    (project.folder / "pages.csv").write_text(f"Page,Views\n/a,3\n{site.origin}/b,1\n")
    assert project.run(crawl={"seed_sitemaps": "pages.csv"}) == ["/", "/a", "/b"]


def test_commas_in_a_text_file_are_part_of_its_urls():
    places = [f"https://a.test/at/51.3,-1.{n}" for n in range(3)]
    assert [each.url for each in read_sitemap("\n".join(places).encode(), name="urls.txt")] == places
