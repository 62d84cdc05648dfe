"""Times the stages that follow a crawl, on a run whose sitemap has been deleted."""

import shutil
import sys
import time

from sitechart import Settings, crawler
from sitechart.publish import finish


def clock(name, owner, attribute):
    original = getattr(owner, attribute)

    def timed(*arguments):
        began = time.monotonic()
        result = original(*arguments)
        print(f"{name}\t{time.monotonic() - began:.1f} s")
        return result

    setattr(owner, attribute, timed)


shutil.rmtree(Settings.from_file(sys.argv[1]).sitemap.path.parent)
clock("Deciding what is listed", finish, "judge")
clock("Entering the ledger", finish._Publication, "_enter_ledger")
clock("Writing the sitemap", finish._Publication, "_swap_files")
clock("Writing pages.jsonl, issues.csv and report.html", finish, "write_reports")
sys.exit(crawler.main(["--config", sys.argv[1], "-q"]))
