"""report.html: one file that needs nothing else. All of a site's text goes through `escape`."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from html import escape
from pathlib import Path

from sitechart.core import urls
from sitechart.core.text import counted
from sitechart.reports import issues
from sitechart.reports.issues import Issue
from sitechart.reports.stats import Stats
from sitechart.store.lifecycle import Store

ROWS_SHOWN = 500  # of each table, so that the file opens at once for any site
_BARS = 10
_VERDICTS = {
    "published": "The sitemap was updated",
    "unchanged": "The sitemap is up to date",
    "dry run": "A dry run: the sitemap was not touched",
}
_PUT_OFF = (
    "Links that were put off",
    "Pattern",
    "Requested",
    "Put off",
    "Example",
    "Verdict",
    "To overrule it, add to [crawl]",
)
_TABLES = {
    issues.BROKEN_LINK: ("Broken links", "Link", "Problem", "On page"),
    issues.REDIRECT: ("Redirects", "Link", "Chain", "On page"),
    issues.LEFT_OUT: ("Left out", "URL", "Reason", "On page"),
    issues.DUPLICATE_TITLE: ("Duplicate titles", "Page", "Title"),
    issues.MISSING_TITLE: ("Missing titles", "Page"),
    issues.SLOW: ("Slow pages", "Page", "Time"),
    issues.ORPHAN: ("Orphans", "Page"),
}


def render_report(store: Store, stats: Stats, shown: Mapping[str, list[Issue]], totals: Mapping[str, int]) -> str:
    site = urls.origin(stats.start_urls[0])
    style, script = (Path(__file__).with_name(f"report.{kind}").read_text(encoding="utf-8") for kind in ("css", "js"))
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'"
    changes = [(url, kind) for kind, changed in stats.changes.items() for url in changed[: ROWS_SHOWN // 2]]
    tables = [
        _table(
            ("Changes since the last run", "Page", "Change"),
            changes,
            stats.added + stats.removed + stats.modified,
            site,
        )
    ]
    if stats.audited:
        tables = [
            _table((kind.capitalize(), "URL", "Finding", "In"), [issue[1:] for issue in shown[kind]], total, site)
            for kind, total in stats.audit.items()
        ]
    put_off = [[str(value) for value in pattern.values()] for pattern in stats.patterns]
    tables.append(_table(_PUT_OFF, put_off, len(put_off), site))
    tables += [
        _table(heads, [issue[1 : len(heads)] for issue in shown.get(kind, ())], totals.get(kind, 0), site)
        for kind, heads in _TABLES.items()
        if kind != issues.ORPHAN or kind in totals or (stats.checked_for_orphans and not stats.audited)
    ]
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="robots" content="noindex">
<title>{escape(urls.authority(site))}: sitechart report</title>
<style>{style}</style>
{_verdict(stats, site, totals.get(issues.BROKEN_LINK, 0))}
<div class="figures">{_figures(stats, totals)}</div>
<div class="charts">{_charts(store, stats, site)}</div>
<input type="search" id="search" placeholder="Search the tables" aria-label="Search the tables">
{"".join(tables)}
<script>{script}</script>
</html>
"""


def _verdict(stats: Stats, site: str, broken_links: int) -> str:
    mood = (
        "bad"
        if stats.error or stats.audit_faults
        else "warn"
        if stats.warnings or stats.notes or broken_links
        else "good"
    )
    remarks = [f"<p><strong>{escape(stats.error[:1].upper() + stats.error[1:])}</strong></p>"] if stats.error else []
    remarks += [f"<p>{escape(remark)}</p>" for remark in stats.warnings]
    remarks += [f"<p>{counted(broken_links, 'broken link')}; see below</p>"] if broken_links else []
    remarks += [f'<p class="quiet">{escape(remark)}</p>' for remark in stats.notes]
    headline = _VERDICTS.get(stats.outcome, "The sitemap was not updated")
    if stats.audited:
        headline = f"{escape(stats.audited)} has {counted(stats.audit_faults, 'fault')}"
    started = stats.started_at[:16].replace("T", " ")
    when = f"{started} UTC · {counted(stats.requested, 'request')} in {stats.seconds:,.1f} s"
    return (
        f'<header class="{mood}"><p class="quiet">{escape(site)} · {when}</p>'
        f"<h1>{headline}</h1>{''.join(remarks)}</header>"
    )


def _figures(stats: Stats, totals: Mapping[str, int]) -> str:
    figures = {"listed": stats.listed, "added": stats.added, "removed": stats.removed, "modified": stats.modified}
    figures |= {"broken links": totals.get(issues.BROKEN_LINK, 0), "rendered": stats.rendered}
    return "".join(f"<div><b>{count:,}</b>{name}</div>" for name, count in figures.items())


def _charts(store: Store, stats: Stats, site: str) -> str:
    statuses, depths = store.findings.statuses(), store.findings.depths(_BARS - 1)
    sections = Counter(map(urls.section, store.findings.listed()))
    return "".join(
        [
            _history(store.get("runs", [])),
            _bars("Responses by status", statuses),
            _bars("Listed pages by clicks from the start", depths),
            _bars("Sections", [(name.removeprefix(site), count) for name, count in sections.most_common(_BARS)]),
            _bars("Left out", [(reason.replace("_", " "), count) for reason, count in stats.left_out.items()]),
        ]
    )


def _bars(title: str, pairs: Iterable[tuple[object, int]]) -> str:
    if not (counts := dict(pairs)):
        return ""
    most = max(counts.values())
    bars = "".join(
        f'<span>{escape(str(name))}</span><i style="width:{count / most:.1%}"></i><b>{count:,}</b>'
        for name, count in counts.items()
    )
    return f'<section><h2>{title}</h2><div class="bars">{bars}</div></section>'


def _history(runs: Sequence[tuple[str, int, str]]) -> str:
    most = max(max(listed for _, listed, _ in runs), 1)
    columns = "".join(
        f'<i class="{outcome}" style="height:{listed / most:.1%}" title="{when[:10]}: {listed:,} URLs, {outcome}"></i>'
        for when, listed, outcome in runs
    )
    span = f"{counted(len(runs), 'run')} since {runs[0][0][:10]}; at most {counted(most, 'URL')}"
    return (
        f'<section><h2>URLs over recent runs</h2><div class="runs">{columns}</div><p class="quiet">{span}</p></section>'
    )


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]], total: int, site: str) -> str:
    title, *columns = heads
    if not rows:
        return f'<p class="none">{title}: none</p>'
    body = "".join(
        f"<tr>{''.join(_cell(cell, head, site) for cell, head in zip(row, columns, strict=True))}</tr>" for row in rows
    )
    where = "issues.csv" if "Change" not in columns else "summary.json"
    more = f'<p class="quiet">These are the first {len(rows):,}; {where} has more.</p>' if total > len(rows) else ""
    return (
        f"<details{' open' if title == 'Broken links' else ''}><summary>{title} <b>{total:,}</b></summary>"
        f"<table><thead><tr><th>{'<th>'.join(columns)}</thead><tbody>{body}</tbody></table>{more}</details>"
    )


def _cell(text: str, head: str, site: str) -> str:
    shown = escape(text.replace(site + "/", "/"))
    if head in ("Link", "URL", "Page", "On page", "Example") and urls.resolve(text) == text:  # not a malformed link
        shown = f'<a href="{escape(text)}">{shown}</a>'
    return f'<td data-head="{head}">{shown}</td>'
