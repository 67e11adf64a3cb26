import contextlib
import hashlib
import json
from typing import Any
from uuid import UUID

from django.db import migrations


def find_subjects(apps: Any, schema_editor: Any) -> None:
    """Note which run or customer each stored reply is about, so that erasure reaches it."""
    Receipt = apps.get_model("access", "Receipt")
    Run = apps.get_model("runs", "Run")
    for receipt in Receipt.objects.iterator():
        reply = json.loads(receipt.body.reveal() or "null")
        if not isinstance(reply, dict):
            continue
        row = Receipt.objects.filter(pk=receipt.pk)
        if reply.keys() == {"name", "variables"}:
            row.update(customer=hashlib.sha256(reply["name"].encode(errors="replace")).hexdigest())
        with contextlib.suppress(ValueError):
            run_id = UUID(str(reply.get("session") or reply.get("id")))
            # A session's reply may have outlived the session. Other ids may be those of inputs.
            if "agent" in reply or Run.objects.filter(id=run_id).exists():
                row.update(run=run_id)


class Migration(migrations.Migration):
    dependencies = [("access", "0002_receipt_subject"), ("runs", "0001_initial")]

    operations = [migrations.RunPython(find_subjects, migrations.RunPython.noop)]
