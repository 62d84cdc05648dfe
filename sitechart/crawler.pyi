from crawler import *  # noqa: F403
