from parser import *  # noqa: F403
