"""What each peer reads from a page: about what sitechart does, less the fingerprint, the state and the reports."""


def report(url, html):
    title = html.xpath("//title/text()").get("")
    description = html.xpath("//meta[@name='description']/@content").get("")
    headings = [heading.text_content() for heading in html.root.iter("h1", "h2", "h3")]
    canonical = html.xpath("//link[@rel='canonical']/@href").get("")
    if "noindex" not in html.xpath("//meta[@name='robots']/@content").get(""):
        print("PAGE", url, len(title), len(description), len(headings), canonical)


class NewLinks:
    """A plain set in front of each framework's own filter, which is far slower."""

    def __init__(self, start):
        self._root = "/".join(start.split("/")[:3]) + "/"
        self._seen = {start}

    def among(self, urls):
        bare = dict.fromkeys(url.partition("#")[0] for url in urls)
        new = [url for url in bare if url.startswith(self._root) and url not in self._seen]
        self._seen.update(new)
        return new
