"""Short scripts to copy and adapt."""
