import pytest

from support.archives import with_stories


@pytest.fixture
def home(example, tmp_path):
    return example.copy(tmp_path)


@pytest.fixture
def filled(home):
    return with_stories(home)
