"""The Neo4j Community server that Overlace runs for itself."""

from .local import Address, LocalServer

__all__ = ["Address", "LocalServer"]
