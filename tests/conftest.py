from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cases():
    """Small invented, model-labelled inputs whose right results are known."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"
