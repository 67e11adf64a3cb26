import re
import subprocess

import pytest
from django.contrib.auth.models import User
from django.core.management import get_commands

from config.cli import OUR_PACKAGES
from tests.support.deployments import MANAGE, ROOT, environment


def manage(folder, *arguments, **env):
    return subprocess.run(
        [*MANAGE, *arguments], env=environment(folder, **env), capture_output=True, text=True
    )


@pytest.mark.slow
def test_the_deployment_checks_are_clean_with_an_https_address(tmp_path):
    done = manage(
        tmp_path, "check", "--deploy", "--fail-level=WARNING",
        REPERTORY_PUBLIC_URL="https://agents.example", REPERTORY_SECRET_KEY="",
    )  # fmt: skip

    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("name", "value"), [("REPERTORY_LEASE_SECONDS", "inf"), ("REPERTORY_LOG_FORMAT", "xml")]
)
@pytest.mark.slow
def test_a_bad_setting_is_named_without_a_traceback(tmp_path, name, value):
    done = manage(tmp_path, "check", **{name: value})

    assert (done.returncode, done.stderr.split()[:2]) == (1, [name, "must"])


def test_five_wrong_passwords_lock_that_account_at_that_address(site):
    for name in ("ada", "bob"):
        User.objects.create_user(name, password="right horse", is_staff=True)

    def sign_in(name, password):
        client = site.client()
        client.cookies = {"csrftoken": "t" * 32}
        form = {"username": name, "password": password, "csrfmiddlewaretoken": "t" * 32}
        return client.post(f"{site.url}/admin/login/", data=form).status_code

    assert [sign_in("ada", "wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert (sign_in("ada", "right horse"), sign_in("bob", "right horse")) == (429, 302)


def test_every_setting_and_command_is_in_the_manual():
    manual, source = (ROOT / "docs/settings.md").read_text(), (ROOT / "config/settings.py").read_text()
    names = set(re.findall(r'\("((?:REPERTORY|OPENAI)_\w+)"', source))
    commands = {name for name, app in get_commands().items() if app.partition(".")[0] in OUR_PACKAGES}

    assert len(names) > 30 and "serve" in commands
    assert [name for name in sorted(names | commands) if f"`{name}" not in manual] == []
