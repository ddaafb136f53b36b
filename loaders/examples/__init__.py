"""A short script to copy and adapt."""
