from ..partitions.matrix import Matrix, indicator

__all__ = ["Matrix", "indicator"]
