"""Dropping the parts of a URL that name a visitor or a campaign, not a page."""

import re
from collections.abc import Callable, Sequence
from fnmatch import translate

from sitechart import urls
from sitechart.hooks import UrlPolicy
from sitechart.settings import Settings

_NOISE = re.compile(
    r"utm_\w*|pk_(?:campaign|kwd|source|medium)|mtm_\w+|hsa_\w+|_hs(?:enc|mi)|__hs(?:tc|sc|fp)|mc_[ce]id|_g[al]"
    r"|(?:g|d|fb|ms|y|tt|tw)cl(?:k)?id|[gw]braid|gad_source|gclsrc|srsltid|igshid|mkt_tok|li_fat_id|replytocom"
    r"|(?:php|j|asp)sess(?:ion)?id\w*|cfid|cftoken|oscsid|zenid|_?wpnonce|sectok|_?csrf\w*",
    re.IGNORECASE,
)
# These also name real things, such as a conference's session 12.
_AMBIGUOUS = frozenset({"s", "sid", "sess", "sessid", "session", "sessionid", "session_id", "token", "nonce"})
_TOKEN = re.compile(r"(?=[^0-9]*+[0-9])(?:[A-Za-z0-9]{16,}+|[0-9A-Fa-f-]{32,}+)")
_PATH_SESSION = re.compile(r";(?:j|php)sess(?:ion)?id=[^/;]*+|/\((?:[A-Z]\([\w-]{16,}+\))+\)(?=/)", re.IGNORECASE)


class Cleaner:
    """Drops tracking, session and unwanted parameters, and sorts the rest."""

    def __init__(self, drop_params: Sequence[str] = ()) -> None:
        self._unwanted = re.compile("|".join(map(translate, drop_params)) or "(?!)", re.IGNORECASE)

    def __call__(self, url: str) -> str:
        if "?" not in url and ";" not in url and "(" not in url:
            return url
        address, _, query = url.partition("?")
        address = _PATH_SESSION.sub("", address)
        # Raw pairs, since decoding and encoding them again would alter some.
        pairs = [pair for pair in dict.fromkeys(query.split("&")) if pair and not self._drops(pair)]
        pairs.sort(key=lambda pair: pair.partition("=")[0])
        return f"{address}?{'&'.join(pairs)}" if pairs else address

    def _drops(self, pair: str) -> bool:
        name, _, value = pair.partition("=")
        is_session = name.lower() in _AMBIGUOUS and _TOKEN.fullmatch(value)
        return bool(is_session or _NOISE.fullmatch(name) or self._unwanted.match(name))


def rewriter(settings: Settings, public: Callable[[str], str], policy: UrlPolicy | None = None) -> Callable[[str], str]:
    """Turns a resolved URL into the one that the crawl knows it by, or into "" if the policy refuses it."""
    clean = Cleaner(settings.crawl.drop_params)

    def rewrite(url: str) -> str:
        url = clean(public(url))
        if not policy:
            return url
        rewritten = policy.allows(url) and urls.resolve(policy.rewrite(url), url)
        return clean(rewritten) if rewritten else ""

    return rewrite
