import sys

from sitechart.crawler import main

sys.exit(main())
