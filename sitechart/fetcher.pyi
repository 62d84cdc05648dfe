from fetcher import *  # noqa: F403
