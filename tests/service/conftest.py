import pytest

from support.browser import chromium, firefox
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


@pytest.fixture(scope="module", params=[chromium, pytest.param(firefox, marks=pytest.mark.slow)])
def browser(request):
    with request.param() as launched:
        yield launched
