from django.db import migrations

import core.db


class Migration(migrations.Migration):
    dependencies = [("journeys", "0008_private_data")]

    operations = [
        migrations.AddField(
            model_name="journey",
            name="waiting",
            field=core.db.Document(
                editable=False,
                help_text="A bundle's fields and states, until they have been made rows.",
                null=True,
            ),
        ),
    ]
