from .history import describe_changes

__all__ = ["describe_changes"]
