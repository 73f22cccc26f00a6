"""Which key goes to an endpoint, and keeping keys out of everything that is shown or stored."""

import ipaddress
import logging
import os
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from fairslate.core.errors import InputError

NO_KEY = "none"


def named_key(variable: str) -> str:
    """The value of the variable that `--api-key-env` names. Its name is not repeated, in case it is a key."""
    if variable.lower() == NO_KEY:
        return NO_KEY
    if not (key := os.environ.get(variable, "").strip()):
        raise InputError(
            "[[--api-key-env]] and [[--judge-api-key-env]] take the name of an environment variable that "
            "holds the "
            "key, or none. The one given is not set."
        )
    return key


def warn_of_stranger(variable: str, home: str, address: str) -> None:
    """Say so if a provider's own key is about to go to a host that is neither its own nor this machine."""
    host = urlsplit(address).hostname or ""
    if os.environ.get(variable) and not (_is_this_machine(host) or f".{host}".endswith(f".{home}")):
        logging.getLogger("fairslate").warning(
            f"{variable} is sent to {host}, which is not {home}. To send another key, or none, use "
            "[[--api-key-env NAME]] or [[--api-key-env none]] ([[--judge-api-key-env]] for the judge)."
        )


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def keys_in_environment() -> list[str]:
    return [value for name, value in os.environ.items() if re.search("_KEY|_TOKEN(?!S)|SECRET", name)]


def redact(text: str, secrets: Iterable[str]) -> str:
    """Servers echo keys in their errors, and addresses can hold passwords."""
    for secret in secrets:
        # Users of local servers set keys such as "x" or "ollama", which are ordinary words in a reply.
        if len(secret) >= 12:
            text = text.replace(secret, "[key]")
    return re.sub(r"\bsk-[\w*-]{8,}|(?<=://)[^/@\s]+(?=@)", "[key]", text)
