import pytest

from support.corrections import BAND
from support.dumps import topical_pages, write_parts
from support.home import write_lines


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """The arguments of a first build and of a refresh."""
    folder = tmp_path_factory.mktemp("inputs")
    corpus = write_lines(folder / "news.jsonl", [{"text": "A volcano on Java, and a Jaguar engine near Mercury."}])
    dumps = (write_parts(folder / str(size), topical_pages(size), 2) for size in (520, 540))
    return [("build", dump, "--corpus", corpus) for dump in dumps]


@pytest.fixture(scope="session")
def taught(new_home, builds):
    """The first build, and one accepted example. Not to be changed."""
    home = new_home()
    home.ok(*builds[0])
    home.teach(*BAND)
    return home
