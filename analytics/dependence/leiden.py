from ..partitions.leiden import Affinity

__all__ = ["Affinity"]
