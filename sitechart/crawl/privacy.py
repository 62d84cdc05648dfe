"""With credentials, each page is read twice. Members' links are followed; all else comes from the public's view."""

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import SIGN_IN, Page, Rendering, Reply, Visit
from sitechart.core.text import digest
from sitechart.net.validators import directives

_PROSE = 40  # characters; shorter blocks are mostly labels, and a teaser keeps at least so much of a paragraph
_ENOUGH_SHARE, _ENOUGH_TEXT = 0.25, 200  # of what members read, to be more than the template
_PAGE_OF_ITS_OWN = 400  # characters; a request to sign in takes fewer


def public_hash(reply: Reply) -> str:
    return digest(f"{reply.status} {directives(reply)}".encode(), reply.body)


def as_the_public_sees(members: Visit, public: Visit, reply: Reply, before: Visit | None) -> Visit:
    """One visit from both. `reply` is the public's."""
    if (reply.is_trouble or reply.failure is Reason.CHALLENGE) and before and before.page:
        return public  # a failure, which tells nothing about privacy
    inside, outside = members.page or Page(links=[members.redirect] if members.redirect else []), public.page
    members = members._replace(public_hash=public_hash(reply), rendering=_both(members.rendering, public.rendering))
    is_html_inside = bool(inside.duplicate_hash or members.redirect)
    if not outside or bool(outside.duplicate_hash) != is_html_inside or is_wall(inside, outside):
        return members._replace(private=bool(members.page))
    page = outside.with_links_of(outside, inside)._replace(need=outside.need or inside.need)
    visit = members if members.page else public._replace(rendering=members.rendering)
    return visit._replace(page=page, members_hash=inside.duplicate_hash if _shown(inside, outside)[1] else "")


def is_wall(inside: Page, outside: Page) -> bool:
    """Whether the public gets neither a fair part of the members' text nor a page of its own, whatever the title."""
    shown, hidden = _shown(inside, outside)
    if inside.duplicate_hash and not hidden:
        return False
    if outside.wall == SIGN_IN and shown < hidden:
        return True
    if shown and (shown >= _ENOUGH_TEXT or shown >= _ENOUGH_SHARE * (shown + hidden)):
        return False
    return outside.wall == SIGN_IN or outside.text_size < _PAGE_OF_ITS_OWN


def _shown(inside: Page, outside: Page) -> tuple[int, int]:
    """How many characters of the members' text the public gets, and how many it does not."""
    blocks = [block for block in inside.blocks if len(block) >= _PROSE] or inside.blocks
    public = {block[:_PROSE]: len(block) for block in sorted(outside.blocks, key=len)}
    shown = sum(min(len(block), public.get(block[:_PROSE], 0)) for block in blocks)
    return shown, sum(map(len, blocks)) - shown


def _both(inside: Rendering | None, outside: Rendering | None) -> Rendering | None:
    if not (inside and outside):
        return inside or (outside and outside._replace(repeatable=False))
    return outside._replace(
        gained_links=urls.distinct([*outside.gained_links, *inside.gained_links]),
        gained_content=outside.gained_content or inside.gained_content,
        expanded=inside.expanded,
        capped=outside.capped or inside.capped,
        trouble=inside.trouble or outside.trouble,
        repeatable=inside.repeatable and outside.repeatable,
        code=inside.code,
        sources=inside.sources,
        public_sources={**outside.code, **outside.sources},
    )
