"""Dropping the parts of a URL that name a visitor or a campaign, not a page."""

import re
from collections.abc import Callable
from fnmatch import translate

from sitechart import urls
from sitechart.hooks import UrlPolicy
from sitechart.settings import Settings
from sitechart.text import REDACTED

_NOISE = re.compile(
    r"utm_\w*|pk_(?:campaign|kwd|source|medium)|mtm_\w+|hsa_\w+|_hs(?:enc|mi)|__hs(?:tc|sc|fp)|mc_[ce]id|_g[al]"
    r"|(?:g|d|fb|ms|y|tt|tw)cl(?:k)?id|[gw]braid|gad_source|gclsrc|srsltid|igshid|mkt_tok|li_fat_id|replytocom"
    r"|(?:php|j|asp)sess(?:ion)?id\w*|cfid|cftoken|oscsid|zenid|_?wpnonce|sectok|_?csrf\w*",
    re.IGNORECASE,
)
# These may name a visitor, but also a real thing, such as a story.
_TOKEN = re.compile(
    r"(?<=[?&])(s|sid|sess|sessid|session|sessionid|session_id|token|nonce)"
    r"=(?=[^0-9&]*+[0-9])(?:[a-z0-9]{16,}+|[0-9a-f-]{32,}+)(?![^&])",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";(?:j|php)sess(?:ion)?id=[^/;]*+|/\((?:[A-Z]\([\w-]{16,}+\))+\)(?=/)", re.IGNORECASE)
_CDN_STAND_IN = "/cdn-cgi/l/"  # Cloudflare puts it in place of each mailto: link
_PATHS_FOR_A_RULE = 3


def has_token(url: str) -> bool:
    return "?" in url and bool(_TOKEN.search(url))


def without_tokens(url: str) -> str:
    return _without(url, _is_token) if has_token(url) else url


def identity(url: str) -> str:
    """What stays of a link from one request of its page to the next."""
    return urls.key(without_tokens(url))


def _is_token(pair: str) -> bool:
    return bool(_TOKEN.fullmatch("?" + pair, 1))


def _without(url: str, drops: Callable[[str], bool]) -> str:
    address, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not drops(pair))
    return f"{address}?{kept}" if kept.strip("&") else address


class Sessions:
    """What a run has learnt of the site's tokens: for each parameter and path, whether it names a visitor."""

    def __init__(self) -> None:
        self._verdicts: dict[str, dict[str, bool]] = {}

    def learn(self, url: str, is_session: bool) -> None:
        name, path = self._place(url)
        self._verdicts[name] = self._verdicts.get(name, {}) | {path: is_session}  # workers may be reading the old one

    def is_session(self, url: str) -> bool | None:
        """For a URL that has a token. None if that is not known yet."""
        name, path = self._place(url)
        paths = self._verdicts.get(name, {})
        if len(paths) >= _PATHS_FOR_A_RULE and len(set(paths.values())) == 1:
            return next(iter(paths.values()))
        return paths.get(path)

    def strip(self, url: str) -> str:
        return without_tokens(url) if self._verdicts and has_token(url) and self.is_session(url) else url

    @staticmethod
    def _place(url: str) -> tuple[str, str]:
        return " ".join(_TOKEN.findall(url)), url.partition("?")[0]


class Cleaner:
    """Drops tracking, session and unwanted parameters. Gives "" for a URL that can be no page."""

    def __init__(self, settings: Settings) -> None:
        self._unwanted = re.compile("|".join(map(translate, settings.crawl.drop_params)) or "(?!)", re.IGNORECASE)
        self._has_credentials = settings.secrets.has_credentials

    def __call__(self, url: str) -> str:
        if "?" in url or ";" in url or "(" in url:
            address, mark, query = url.partition("?")
            url = _without(_PATH_SESSION.sub("", address) + mark + query, self._drops)
        return "" if _CDN_STAND_IN in url or self._held_a_secret(url) else url

    def _drops(self, pair: str) -> bool:
        name = pair.partition("=")[0]
        return bool(_NOISE.fullmatch(name) or self._unwanted.match(name)) or self._held_a_secret(pair)

    def _held_a_secret(self, text: str) -> bool:
        return self._has_credentials and REDACTED in text


def rewriter(
    settings: Settings, public: Callable[[str], str], sessions: Sessions, policy: UrlPolicy | None = None
) -> Callable[[str], str]:
    """Turns a resolved URL into the one that the crawl knows it by, or into "" if it is to be passed over."""
    clean = Cleaner(settings)

    def rewrite(url: str) -> str:
        url = sessions.strip(clean(public(url)))
        if not (policy and url):
            return url
        rewritten = policy.allows(url) and urls.resolve(policy.rewrite(url), url)
        return clean(rewritten) if rewritten else ""

    return rewrite
