"""Which certificate authorities are trusted."""

import ssl
from pathlib import Path

from requests.utils import DEFAULT_CA_BUNDLE_PATH

from sitechart.core.errors import SettingsError

_NO_ISSUER = (20, 21)  # OpenSSL's codes


def tls_context(ca_bundle: Path | None) -> ssl.SSLContext:
    """The system's, which SSL_CERT_FILE and SSL_CERT_DIR choose; Mozilla's; and the owner's."""
    context = ssl.create_default_context()
    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
    try:
        if ca_bundle:
            context.load_verify_locations(ca_bundle)
    except OSError as error:
        raise SettingsError(f"fetch.ca_bundle: expected a PEM file of certificates ({error})") from None
    return context


def lacks_issuer(error: BaseException) -> bool:
    return isinstance(error, ssl.SSLCertVerificationError) and error.verify_code in _NO_ISSUER
