"""The socket and the server."""

import socket
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from chunkwright import UsageError
from chunkwright.app.web.guards import Access

SHORTEST_TOKEN = 16


def listen(access: Access, port: int) -> socket.socket:
    if access.token is not None and not (len(access.token) >= SHORTEST_TOKEN and access.token.isascii()):
        raise UsageError(f"The token must have at least {SHORTEST_TOKEN} characters, all of them ASCII.")
    try:
        family, *_, address = socket.getaddrinfo(access.host, port, type=socket.SOCK_STREAM)[0]
        if access.token is None and not ip_address(address[0]).is_loopback:
            raise UsageError(
                f"Anyone who can reach {access.host} could read and delete your documents. To listen there, "
                "set CHUNKWRIGHT_TOKEN to a long random text."
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Cannot listen on {access.host} port {port}: {error}") from error


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def make_server(application: ASGIApp) -> uvicorn.Server:
    """With no access log, since that would hold what people search for beside their addresses."""
    options = uvicorn.Config(
        application,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(options)
