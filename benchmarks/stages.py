"""Times the stages that surround a crawl, by resuming a finished one whose sitemap has been deleted."""

import shutil
import sys
import time

from sitechart import crawler
from sitechart.listing.verdicts import Listing
from sitechart.publish import finish as ending
from sitechart.publish.swap import Publisher
from sitechart.reports import summary
from sitechart.store.state import Phase, open_state, state_path


def clock(name, owner, attribute):
    original = getattr(owner, attribute)

    def timed(*arguments):
        began = time.monotonic()
        result = original(*arguments)
        print(f"{name}\t{time.monotonic() - began:.1f} s")
        return result

    setattr(owner, attribute, timed)


settings = crawler.Settings.from_file(sys.argv[1])
with open_state(state_path(settings.data.dir, settings.crawl.start_urls[0])) as state:
    state.set("phase", Phase.CRAWLING)
    state.db.commit()
shutil.rmtree(settings.sitemap.path.parent)
clock("Resuming", crawler._Run, "__init__")
clock("Deciding what is listed", Listing, "decide")
clock("Writing the sitemap", Publisher, "publish")
clock("Writing pages.jsonl", summary, "write_jsonl")
clock("Writing that, issues.csv and report.html", ending, "write_reports")
sys.exit(crawler.main(["--config", sys.argv[1], "-q"]))
