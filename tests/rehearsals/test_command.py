import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml

from tests.inbox.support import BANK

pytestmark = pytest.mark.slow


@pytest.fixture
def repertory(tmp_path):
    def run(*arguments):
        environment = {name: os.environ[name] for name in ("PATH", "HOME")} | {
            "REPERTORY_DATA": str(tmp_path / "data"),
            "REPERTORY_EMBEDDINGS": "0",
            "REPERTORY_TOOL_HOSTS": "127.0.0.1",
        }
        command = [sys.executable, "manage.py", *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=150)

    return run


def test_the_examples_pass_and_a_file_is_rehearsed_without_being_stored(repertory, tmp_path, service):
    examples = repertory("rehearse")
    assert examples.returncode == 0 and "16 passed, 0 failed" in examples.stdout, examples

    service.on("/balance", {"owed": 90})
    bundle = yaml.safe_load(BANK.replace("SERVICE", service.url))
    bundle["rehearsals"] = [
        {"slug": slug, "agent": "bank", "turns": [{"say": "pay my bill", "contains": words}]}
        for slug, words in (("good", "owe 90"), ("bad", "<欠\x07>"))
    ]
    (tmp_path / "bank.yaml").write_text(yaml.safe_dump(bundle), encoding="utf-16")
    done = repertory("rehearse", tmp_path / "bank.yaml", "--junit", tmp_path / "out" / "junit.xml")
    assert done.returncode == 1 and "1 passed, 1 failed" in done.stdout, done
    good, bad = ElementTree.parse(tmp_path / "out" / "junit.xml").iter("testcase")
    assert good.find("failure") is None and "<欠" in bad.find("failure").text
    assert "slug: bank" not in (stored := repertory("dump").stdout) and "slug: shop" in stored
