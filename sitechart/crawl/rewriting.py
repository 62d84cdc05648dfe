"""Dropping the parts of a URL that name a visitor or a campaign, not a page."""

import re
from collections.abc import Callable
from fnmatch import translate

from sitechart.core import urls
from sitechart.core.hooks import UrlPolicy
from sitechart.core.text import REDACTED
from sitechart.core.tokens import without_params
from sitechart.settings import Settings

_NOISE = re.compile(
    r"utm_\w*|pk_(?:campaign|kwd|source|medium)|mtm_\w+|hsa_\w+|_hs(?:enc|mi)|__hs(?:tc|sc|fp)|mc_[ce]id|_g[al]"
    r"|(?:g|d|fb|ms|y|tt|tw)cl(?:k)?id|[gw]braid|gad_source|gclsrc|srsltid|igshid|mkt_tok|li_fat_id|replytocom"
    r"|(?:php|j|asp)sess(?:ion)?id\w*|cfid|cftoken|oscsid|zenid|_?wpnonce|sectok|_?csrf\w*",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";(?:j|php)sess(?:ion)?id=[^/;]*+|/\((?:[A-Z]\([\w-]{16,}+\))+\)(?=/)", re.IGNORECASE)
_CDN_STAND_IN = "/cdn-cgi/l/"  # Cloudflare puts it in place of each mailto: link


class Rewriter:
    """Gives the URL that the crawl knows a resolved one by, or "" if it is to be passed over."""

    def __init__(self, settings: Settings, public: Callable[[str], str] = str, policy: UrlPolicy | None = None) -> None:
        self._unwanted = re.compile("|".join(map(translate, settings.crawl.drop_params)) or "(?!)", re.IGNORECASE)
        self._has_secrets, self._public, self._policy = settings.has_secrets, public, policy

    def __call__(self, resolved: str | None) -> str:
        url = self._clean(self._public(resolved)) if resolved else ""
        if not (self._policy and url):
            return url
        rewritten = self._policy.allows(url) and urls.resolve(self._policy.rewrite(url), url)
        return self._clean(rewritten) if rewritten else ""

    def _clean(self, url: str) -> str:
        if "?" in url or ";" in url or "(" in url:
            address, mark, query = url.partition("?")
            url = without_params(_PATH_SESSION.sub("", address) + mark + query, self._drops)
        return "" if _CDN_STAND_IN in url or self._held_a_secret(url) else url

    def _drops(self, pair: str) -> bool:
        name = pair.partition("=")[0]
        return bool(_NOISE.fullmatch(name) or self._unwanted.match(name)) or self._held_a_secret(pair)

    def _held_a_secret(self, text: str) -> bool:
        return self._has_secrets and REDACTED in text
