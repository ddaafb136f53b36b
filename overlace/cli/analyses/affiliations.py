from ..methods import run_main_job  # noqa: F401
