"""What went wrong in an exchange. requests and urllib3 wrap an error several times; the innermost known one tells."""

import http.client
import os
import socket
import ssl

from urllib3 import exceptions

from sitechart.core.reasons import Reason
from sitechart.core.records import Reply
from sitechart.core.text import one_line
from sitechart.net.sockets import AddressRefused
from sitechart.net.tls import lacks_issuer

_CAUSES: list[tuple[type[BaseException] | tuple[type[BaseException], ...], Reason]] = [
    (AddressRefused, Reason.GUARD),
    ((socket.gaierror, UnicodeError), Reason.DNS),
    ((ssl.SSLError, exceptions.SSLError), Reason.TLS),
    (TimeoutError, Reason.TIMEOUT),
    (ConnectionError, Reason.CONNECTION),
    ((http.client.HTTPException, exceptions.DecodeError, ValueError), Reason.BAD_RESPONSE),
]
_NO_ISSUER = (
    "an intermediate certificate is missing: the server must send its full chain, even if browsers make do without."
    " Or its authority is not a trusted one"
)
_PROXY_VARIABLES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy")


def failure(url: str, error: BaseException) -> Reply:
    chain = [error]
    while cause := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(cause)
    unknown = chain[-1], Reason.CONNECTION if isinstance(chain[-1], OSError) else Reason.BAD_RESPONSE
    known = ((each, reason) for each in reversed(chain) for kinds, reason in _CAUSES if isinstance(each, kinds))
    cause, reason = next(known, unknown)
    if reason is not Reason.TLS and any(isinstance(each, exceptions.ProxyError) for each in chain):
        reason = Reason.PROXY
    return Reply(url, failure=reason, detail=_NO_ISSUER if lacks_issuer(cause) else one_line(str(cause), 200))


def with_proxy_hint(reply: Reply) -> Reply:
    """For a request that went through no proxy."""
    is_cut_off = reply.failure in (Reason.DNS, Reason.CONNECTION, Reason.TIMEOUT)
    if is_cut_off and (name := next(filter(os.environ.get, _PROXY_VARIABLES), None)):
        return reply._replace(detail=f'{reply.detail}; {name} is not used unless fetch.proxy = "${name}"')
    return reply
