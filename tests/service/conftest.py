import pytest

from support.browser import chromium
from support.service import TOKEN, serving


@pytest.fixture(scope="session")
def service(example):
    """With no token, so nothing can change the home."""
    with serving(example) as client:
        yield client


@pytest.fixture
def correctable(example, tmp_path):
    home = example.copy(tmp_path)
    home.settings = home.settings | {"token": TOKEN}
    return home


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched
