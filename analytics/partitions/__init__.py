"""Partitions of a weighted network: the search that levels, clusters and maps share."""
