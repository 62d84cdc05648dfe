"""The frontier has a lane for each host, and these."""

BROWSER = "(browser)"  # pages to render
HELD = "(held)"  # links that await a trial
LATER = "(later)"  # URLs that wait to see whether those like them led anywhere
LEDGER = "(ledger)"  # pages whose stored links are followed in place of a request
