"""How fast a tick reaches many viewers, beside a stalled one and an idle one. `python -m benchmarks.world_viewers`"""

import argparse
import asyncio
import contextlib
import json
import re
import socket
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from websockets.asyncio.client import ClientConnection, connect

from tests.support.deployments import Deployment
from tests.support.programs import Postgres, Redis

IDLE_SECONDS = 65


async def join(site: Deployment, query: str = "", **options: object) -> ClientConnection:
    address = f"{site.url.replace('http', 'ws')}/ws{query}"
    headers = {"Authorization": f"Bearer {site.key}"}
    viewer = await connect(address, additional_headers=headers, proxy=None, ping_interval=None, **options)
    await viewer.recv()
    return viewer


async def one_tick(viewers: list[ClientConnection]) -> float:
    """Milliseconds from asking for a tick until the last viewer has it, so the tick itself is included."""

    began = time.perf_counter()
    await viewers[0].send(json.dumps({"type": "control", "command": "fast_forward", "value": 1}))
    frames = await asyncio.gather(*(viewer.recv(decode=False) for viewer in viewers))
    taken = (time.perf_counter() - began) * 1000
    assert all(frame == frames[0] for frame in frames) and b'"time":' in frames[0]
    return taken


async def crowd(site: Deployment, count: int, query: str) -> None:
    viewers = [await join(site, query) for _ in range(count)]
    report(f"{count} viewers{query and ', deltas'}", [await one_tick(viewers) for _ in range(30)])
    await asyncio.gather(*(viewer.close() for viewer in viewers))


def report(name: str, taken: list[float]) -> None:
    high = quantiles(taken, n=20, method="inclusive")[-1]
    print(
        f"{name:30} median {median(taken):4.0f} ms   95th percentile {high:4.0f} ms   worst {max(taken):4.0f} ms"
    )


def megabytes(site: Deployment) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{site.web.pid}/status").read_text())[0]) / 1024


async def stalled(site: Deployment) -> None:
    """Twenty viewers stop reading, with small buffers that soon fill. Another keeps up."""
    slow = []
    for _ in range(20):
        narrow = socket.socket()
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        narrow.connect(("127.0.0.1", site.port))
        slow.append(await join(site, sock=narrow))
        slow[-1].transport.pause_reading()
    quick = [await join(site)]
    for _ in range(200):
        await one_tick(quick)
    before = megabytes(site)
    report("1 viewer beside 20 stalled", [await one_tick(quick) for _ in range(300)])
    print(f"Server memory over those 300 ticks: {before:.0f} MB to {megabytes(site):.0f} MB")
    for viewer in slow + quick:
        viewer.transport.abort()


async def measure(site: Deployment, count: int) -> None:
    site.post("worlds", slug="quiet")
    idle, since = await join(site, "?world=quiet"), time.monotonic()
    await stalled(site)
    await crowd(site, count, "")
    await crowd(site, count, "?delta=1")
    await asyncio.sleep(since + IDLE_SECONDS - time.monotonic())
    await one_tick([idle])
    print(f"A socket that was idle for {time.monotonic() - since:.0f} s still works.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewers", type=int, default=500)
    parser.add_argument("--fleet", action="store_true", help="use PostgreSQL, Redis and a separate worker")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        servers = [
            stack.enter_context(contextlib.closing(each())) for each in (Postgres, Redis) if options.fleet
        ]
        asyncio.run(measure(stack.enter_context(Deployment(folder, *servers)).start(), options.viewers))


if __name__ == "__main__":
    main()
