"""200 requests against two steady rate limits on loopback. The second takes about ten minutes, idle."""

import sys
import time
from pathlib import Path

from measure import print_row

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.models.test_rate_limits import ask, limited
from tests.scripted_server import ScriptedServer

for name, script in {
    "5 a second, with Retry-After": limited(5, 1, header=True),
    "20 a minute, with no header": limited(20, 60, header=False),
}.items():
    started = time.perf_counter()
    with ScriptedServer(script) as server:
        answered = sum(not reply.missing for reply in ask(server, 200, backoff=0.5))
    print_row(name, f"{answered} answered in {time.perf_counter() - started:.0f} s, {len(server.calls)} sent")
