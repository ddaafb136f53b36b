"""Keeping networks and results in Neo4j. docs/store.md explains the protocol."""
