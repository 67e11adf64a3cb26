"""How the journey editor keeps up as a journey grows: `python -m benchmarks.studio`."""

import statistics
import tempfile
import time
from typing import Any

from playwright.sync_api import expect

from tests.support import browsers
from tests.support.deployments import Deployment

SIZES = (10, 200)
# Milliseconds from each action to the end of the frame after it, or between frames while the graph is moved.
MEASURE = """async (what) => {
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const [canvas, box] = [".studio-canvas", "[data-path=reply] textarea"].map((s) => document.querySelector(s));
    const actions = {
        type: () => { box.value = "x" + box.value; box.dispatchEvent(new Event("input")); },
        pan: () => canvas.dispatchEvent(new WheelEvent("wheel", {deltaY: 12})),
    };
    const times = [];
    for (let count = 0; count < 100; count++) {
        const began = performance.now();
        actions[what]();
        await frame();
        times.push(performance.now() - began);
    }
    return times;
}"""


def journey(size: int) -> dict[str, Any]:
    """A line of states in which every fifth can also skip ahead, and every tenth go to a distant one."""
    states = {f"s{n}": {"reply": f"Step {n}", "next": [{"to": f"s{n + 1}"}]} for n in range(size)}
    edges: Any = {name: state["next"] for name, state in states.items()}
    edges[f"s{size - 1}"].clear()
    for n in range(0, size - 7, 5):
        edges[f"s{n}"].append({"to": f"s{n + 7}", "when": "they skip"})
    for n in range(8, size - 1, 10):
        edges[f"s{n}"].append({"to": f"s{n * 37 % size}", "when": "they change course"})
    return {"slug": f"size-{size}", "title": f"Size {size}", "when": "they ask", "states": states}


def until_shown(page: Any, action: Any, states: int) -> str:
    began = time.perf_counter()
    action()
    page.wait_for_function(f"document.querySelectorAll('[data-state]').length === {states}")
    return f"{(time.perf_counter() - began) * 1000:.0f}"


def measure(page: Any, size: int) -> list[str]:
    page.goto("/admin/journeys/journey/")
    opening = until_shown(page, page.get_by_role("link", name=f"Size {size}").click, size)
    page.locator("[data-state=s0] .studio-card").click()
    frames = [statistics.quantiles(page.evaluate(MEASURE, what), n=20) for what in ("type", "pan")]
    expect(page.locator(".studio-saved")).to_have_text("Saved")
    adding = until_shown(page, page.get_by_role("button", name="Add state").click, size + 1)
    expect(page.locator(".studio-saved")).to_have_text("Saved")
    return [str(size), opening, *(f"{each[9]:.0f} / {each[18]:.0f}" for each in frames), adding]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as site, browsers.Chromium() as browser:
        site.start().load({"agents": [{"slug": "sizes", "journeys": [journey(size) for size in SIZES]}]})
        with browsers.open_page(browser, site.url) as page:
            page.goto(site.command("signin").stdout.strip())
            page.wait_for_url(lambda url: "/signin/" not in url)
            measure(page, SIZES[0])  # to warm the caches
            site.load({"agents": [{"slug": "sizes", "journeys": [journey(size) for size in SIZES]}]})
            print("| States | Open | A key, median / 95th | A frame of panning | Add a state |")
            for size in SIZES:
                print(f"| {' | '.join(measure(page, size))} |")


if __name__ == "__main__":
    main()
