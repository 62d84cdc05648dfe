"""Generated inputs."""

from hypothesis import strategies as st

PIECES = [
    *"/\\.?#&=%;:@[] \t+é日\ud800a1",
    "..",
    "%2e",
    "%2F",
    "%c3",
    "//",
    "http:",
    "https://",
    "b.test",
    "sid=",
    ";jsessionid=",
]


hrefs = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20)
