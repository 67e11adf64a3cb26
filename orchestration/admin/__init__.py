from orchestration.admin import authored, recorded

__all__ = ["authored", "recorded"]
