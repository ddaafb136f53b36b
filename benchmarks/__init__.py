"""Timings beside peers. Run one as `uv run python -m benchmarks.NAME`."""
