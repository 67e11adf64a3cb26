import json
import logging
import sys

import pytest

from core import logs

KEY = "rep_" + "ab" * 24


@pytest.mark.parametrize("formatter", [logs.Plain(), logs.Json()])
def test_a_line_names_its_run_and_holds_no_credential(formatter, settings):
    settings.OPENAI_API_KEY = "sk-from-the-shell"
    secrets = [KEY, "sk-from-the-shell", "hunter2", "t" * 43]
    try:
        raise ValueError("{} {} postgres://me:{}@db/x /signin/{}".format(*secrets))
    except ValueError as error:
        record = logging.LogRecord("core", logging.ERROR, "", 0, "Failed: %s", (error,), sys.exc_info())
    token = logs.current_run.set("run-7")
    line = formatter.format(record)
    logs.current_run.reset(token)

    assert "run-7" in line and "ValueError" in line and "postgres://me:" in line
    assert not [secret for secret in secrets if secret in line]


def test_a_json_line_is_one_line_with_its_facts():
    record = logging.makeLogRecord({"msg": "two\nlines", "facts": {"status": 200}})

    line = logs.Json().format(record)

    assert "\n" not in line
    assert json.loads(line).items() >= {"message": "two\nlines", "status": 200, "run": None}.items()
