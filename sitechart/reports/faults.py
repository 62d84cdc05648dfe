"""What `--audit` and `--strict` end with, if they find anything."""

from itertools import islice

from sitechart.core.errors import FaultsFound
from sitechart.core.text import counted, one_line
from sitechart.reports.issues import broken_links
from sitechart.reports.stats import Stats
from sitechart.store.lifecycle import Store

_EXAMPLES_OF_A_KIND, _LINKS_SHOWN = 5, 20


def audit_lines(store: Store, stats: Stats) -> list[str]:
    lines = []
    for kind, count in stats.audit.items():
        lines.append(f"  {kind}: {count:,}")
        examples = islice(store.auditing.findings(kind), _EXAMPLES_OF_A_KIND)
        lines += [f"    {one_line(url, 300)}: {one_line(detail)}" for _, url, detail, _ in examples]
    return lines


def audit_faults(store: Store, stats: Stats) -> FaultsFound | None:
    faults = stats.audit_faults
    verdict = (
        f"{stats.audited} has {counted(faults, 'fault')}, the worst first. All are in {stats.report} and issues.csv"
    )
    return FaultsFound("\n".join([verdict, *audit_lines(store, stats)])) if faults else None


def strict_faults(store: Store, stats: Stats) -> FaultsFound | None:
    links = broken_links(store)
    shown = [
        f"  {url}{f', on {page}' if page else ''}: {detail}" for _, url, detail, page in islice(links, _LINKS_SHOWN)
    ]
    count = len(shown) + sum(1 for _ in links)
    verdict = f"--strict: {counted(count, 'broken link')} and {counted(len(stats.warnings), 'warning')}"
    return FaultsFound("\n".join([verdict, *shown])) if count or stats.warnings else None
