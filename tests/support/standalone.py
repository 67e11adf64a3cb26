"""Django on a scratch data folder, for a benchmark that runs outside pytest."""

import os


def start_django(embeddings=False):
    """Returns the local embedding model, loaded, if it is asked for."""
    import django
    from django.conf import settings

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    if embeddings:
        from core.matching.embedders import local

        settings.REPERTORY_EMBEDDINGS = True
        local.start()
        assert local.settled.wait(300) and not local.error, local.error
        return local
