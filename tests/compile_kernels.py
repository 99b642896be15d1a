"""Fill Numba's cache, and Python's, before the test processes start."""

from tests.test_uncompiled import tiny_results

if __name__ == "__main__":
    tiny_results()
