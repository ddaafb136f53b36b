from ..network import all_sections  # noqa: F401
