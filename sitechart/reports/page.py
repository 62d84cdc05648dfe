"""report.html: one file that needs nothing else. A site's text is escaped, or is JSON that report.js shows as text."""

import json
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from html import escape
from pathlib import Path

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.text import counted
from sitechart.reports.stats import Stats
from sitechart.reports.tables import IssueTables, close_calls, put_off_links
from sitechart.reports.verdict import verdict
from sitechart.settings import Settings
from sitechart.store.fates import UNREACHED
from sitechart.store.lifecycle import Store

MOST_LISTED, MOST_OTHERS = 100_000, 50_000  # URLs, so that the file opens within two seconds
_SECTIONS = 12
_STANDINGS = ("listed", "left out", "put off")
_PUT_OFF = (Reason.PUT_OFF, Reason.MAX_QUEUE, UNREACHED)
_STANDING_OF = {"": "listed"} | dict.fromkeys(_PUT_OFF, "put off")


def report(settings: Settings, store: Store, stats: Stats, issues: IssueTables) -> Iterator[str]:
    site = urls.origin(store.stage.landing(stats.start_urls[0]))
    style, script = (Path(__file__).with_name(f"report.{kind}").read_text(encoding="utf-8") for kind in ("css", "js"))
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'"
    sections, totals = _count_sections(store)
    yield f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="robots" content="noindex">
<title>{escape(urls.authority(site))}: sitechart report</title>
<style>{style}</style>
{verdict(stats, issues.broken_links)}
<div class="figures">{_figures(stats, totals, issues.broken_links)}</div>
<div class="charts">{_sections(sections, site)}{_history(store.get("runs", []))}</div>
<input type="search" id="search" placeholder="Search for a URL or a word" aria-label="Search all tables">
{_limits(totals)}<noscript>The tables need JavaScript. issues.csv and pages.jsonl hold their rows too.</noscript>
<main></main>
"""
    facts = {
        "site": site,
        "isDone": stats.is_published,
        "meanings": {UNREACHED: "the run reached a limit before it"} | {reason: reason.meaning for reason in Reason},
        "putOff": _PUT_OFF,
        "keep": [pattern.pattern for pattern in settings.crawl.keep],
        "changes": stats.changes,
        "changeCount": stats.added + stats.removed + stats.modified,
        "first": issues.tables(findings=True),
        "others": [*close_calls(store), *put_off_links(stats), *issues.tables(findings=False)],
    }
    yield from _data("facts", [json.dumps(facts)])
    yield from _data("changed", store.fates.of(url for changed in stats.changes.values() for url in changed))
    yield from _data("listed", store.fates.of_all(listed=True, most=MOST_LISTED))
    yield from _data("unlisted", store.fates.of_all(listed=False, most=MOST_OTHERS))
    yield f"<script>{script}</script>\n</html>\n"


def _data(name: str, values: Iterable[str]) -> Iterator[str]:
    """An array of JSON values, in which no text can end the element."""
    yield f'<script type="application/json" id="{name}">['
    separator = ""
    for value in values:
        yield separator + value.replace("<", "\\u003c")
        separator = ",\n"
    yield "]</script>\n"


def _count_sections(store: Store) -> tuple[dict[str, Counter[str]], Counter[str]]:
    sections: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for url, reason in store.fates.reasons():
        standing = _STANDING_OF.get(reason, "left out")
        totals[standing] += 1
        if (section := urls.section(url)) in sections or len(sections) < 100 * _SECTIONS:
            sections[section][standing] += 1
    return sections, totals


def _figures(stats: Stats, totals: Counter[str], broken_links: int) -> str:
    figures = {"in the sitemap" if stats.is_published else "pages found": stats.listed}
    if stats.changes:
        changes = {"added": stats.added, "removed": stats.removed, "given a new date": stats.modified}
        figures |= {name if stats.is_published else f"would be {name}": count for name, count in changes.items()}
    figures |= {"left out": totals["left out"], "broken link" if broken_links == 1 else "broken links": broken_links}
    return "".join(f"<div><b>{count:,}</b>{name}</div>" for name, count in figures.items())


def _sections(sections: dict[str, Counter[str]], site: str) -> str:
    largest = sorted(sections.items(), key=lambda each: (-each[1]["listed"], -each[1].total(), each[0]))[:_SECTIONS]
    most, rows = max((counts.total() for _, counts in largest), default=1), []
    for section, counts in largest:
        name = escape(section.removeprefix(site))
        bars = "".join(f'<i style="width:{counts[each] / most:.2%}"></i>' for each in _STANDINGS)
        said = " · ".join(f"{counts[each]:,} {each}" for each in _STANDINGS if counts[each])
        label = "Top level" if name == "/" else f'<button class="section">{name}</button>'
        rows.append(f'<span>{label}</span><div class="bar">{bars}</div><span class="quiet">{said}</span>')
    return f'<section><h2>The largest sections</h2><div class="sections">{"".join(rows)}</div></section>'


def _history(runs: Sequence[tuple[str, int, str]]) -> str:
    most = max(max(listed for _, listed, _ in runs), 1)
    columns = "".join(
        f'<i class="{outcome}" style="height:{listed / most:.1%}" title="{when[:10]}: {listed:,} URLs, {outcome}"></i>'
        for when, listed, outcome in runs
    )
    span = f'<p class="quiet">{counted(len(runs), "run")} since {runs[0][0][:10]}; at most {counted(most, "URL")}</p>'
    return f'<section><h2>Pages over recent runs</h2><div class="runs">{columns}</div>{span}</section>'


def _limits(totals: Counter[str]) -> str:
    pages, others = max(totals["listed"] - MOST_LISTED, 0), max(totals.total() - totals["listed"] - MOST_OTHERS, 0)
    if not (pages or others):
        return ""
    return (
        f'<p class="cause">This report holds the first {MOST_LISTED:,} listed pages and {MOST_OTHERS:,} other URLs.'
        f" Its search lacks {counted(pages, 'page')} and {counted(others, 'other URL')}; --explain knows them.</p>"
    )
