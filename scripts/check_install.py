"""Install Repertory as a user would, and use it outside the checkout: check_install.py wheel|git

`git` installs the last commit. It needs `uv` on the PATH, which `./run` puts in `.venv/bin`.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from bootstrap import PINS, ROOT, pip_options

DECOY = "raise SystemExit('A package in the working folder shadowed one of ours.')"


def uv(*arguments: object) -> None:
    command = ["uv", "--quiet", *map(str, arguments)]
    subprocess.run(command, check=True, env=os.environ | {"UV_SYSTEM_CERTS": "1"})


def install(source: str, folder: Path) -> Path:
    options = pip_options(Path(sys.executable))
    if source == "wheel":
        uv("build", "--wheel", "--out-dir", folder, *options, ROOT)
    wanted = next(folder.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    uv("venv", "--python", sys.executable, folder / "venv")
    uv("pip", "install", "--python", folder / "venv", "--constraint", PINS, *options, wanted)
    return folder / "venv" / "bin" / "repertory"


def visit_pages(browser: urllib.request.OpenerDirector, site: str, link: str) -> int:
    """Every page that the first one links to, and every file that those load. Any error status raises."""
    pages = set(re.findall(r'href="(/[^"#]*)"', browser.open(link).read().decode()))
    files = {path for path in pages if path.startswith("/static/")}
    for page in pages - files:
        text = browser.open(site + page).read().decode()
        files |= set(re.findall(r'(?:src|href)="(/static/[^"]+)"', text))
    for file in files:
        browser.open(site + file).read()
    assert len(pages) > 10 and len(files) > 10, f"Too little was found: {pages}"
    return len(pages | files)


def converse(browser: urllib.request.OpenerDirector, site: str, key: str) -> str:
    def post(path: str, **body: str) -> dict:
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{site}/api/v1/{path}", json.dumps(body).encode(), headers)
        return json.load(browser.open(request))

    session = post("sessions", agent="weather")["id"]
    reply = post(f"sessions/{session}/messages", text="What's the weather in Beijing?")["message"]
    assert "15" in reply, reply
    return reply


def use(repertory: Path, folder: Path) -> None:
    (folder / "config").mkdir()
    (folder / "config" / "__init__.py").write_text(DECOY)
    ours = ("REPERTORY_", "OPENAI_", "DJANGO_", "DATABASE_", "REDIS_", "PYTHON")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    env |= {"REPERTORY_DATA": str(folder / "data"), "REPERTORY_EMBEDDINGS": "0"}
    place = {"cwd": folder, "env": env, "text": True}
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    with subprocess.Popen(
        [repertory, "--port", "0", "--no-browser"], stdout=subprocess.PIPE, **place
    ) as server:
        try:
            site, link = (server.stdout.readline().split()[-1] for _ in range(2))
            print(f"{visit_pages(browser, site, link)} pages and files load.")
            key = subprocess.check_output([repertory, "apikey", "create", "check"], **place).strip()
            print(f"The weather agent says: {converse(browser, site, key)}")
        finally:
            server.terminate()
    assert server.returncode == 0, f"The server ended with {server.returncode}."


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheel"], ["git"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="repertory-install-") as scratch:
        use(install(sys.argv[1], Path(scratch)), Path(scratch))
