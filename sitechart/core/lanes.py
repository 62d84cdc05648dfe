"""The frontier has a lane for each host, and these."""

BROWSER = "(browser)"  # pages to render
HELD = "(held)"  # links that await a trial
LEDGER = "(ledger)"  # pages whose stored links are followed in place of a request
