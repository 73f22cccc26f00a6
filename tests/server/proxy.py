"""A real Caddy on loopback, with TLS from its own authority and no contact with anything else."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

CADDYFILE = """{{
    admin off
    local_certs
    skip_install_trust
    ocsp_stapling off
    auto_https disable_redirects
    storage file_system {folder}
    servers {{
        protocols h1 h2
    }}
}}
https://localhost:{port} {{
    bind 127.0.0.1
    reverse_proxy 127.0.0.1:{upstream}
}}
"""


def free_ports(number):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(number)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@contextmanager
def caddy(folder):
    """Yields the options for a server that stands behind it."""
    port, upstream = free_ports(2)
    (folder / "Caddyfile").write_text(CADDYFILE.format(folder=folder / "caddy", port=port, upstream=upstream))
    homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    with (
        (folder / "caddy.log").open("w") as log,
        subprocess.Popen(["caddy", "run"], cwd=folder, env=os.environ | homes, stderr=log) as process,
    ):
        try:
            for _ in range(200):
                if "certificate obtained" in (folder / "caddy.log").read_text():
                    break
                time.sleep(0.1)
            else:
                raise AssertionError((folder / "caddy.log").read_text())
            yield "--port", upstream, "--public-url", f"https://localhost:{port}"
        finally:
            process.terminate()
