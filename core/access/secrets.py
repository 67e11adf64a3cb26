import re

from core.access.models import Secret

REFERENCE = re.compile(r"\{\{\s*secrets\.([\w-]+)\s*\}\}")


def fill_secrets(text: str, used: list[str]) -> str:
    """Replace each `{{ secrets.NAME }}`, adding its value to `used` so that replies can be cleaned of it."""

    def value(match: re.Match[str]) -> str:
        secret = Secret.objects.filter(name=match[1]).first()
        if not (secret and (plain := secret.value.reveal())):
            raise LookupError(f"There is no secret named '{match[1]}'. Add it in admin, under Secrets.")
        used.append(plain)
        return plain

    return REFERENCE.sub(value, text)
