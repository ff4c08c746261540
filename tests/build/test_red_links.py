"""In a whole dump a link with no page is red, and makes no entity. In a part, its page is most likely elsewhere."""

import pytest

from support.dumps import write_dump


def pages(with_a_page):
    """Of ten links, so many lead to a page."""
    links = " ".join(f"See [[Town {letter}]]." for letter in "ABCDEFGHIJ")
    return {f"Town {letter}": "A town." for letter in "ABCDEFGHIJ"[:with_a_page]} | {"Towns": links}


@pytest.mark.parametrize(
    ("with_a_page", "setting", "extent"),
    [(6, None, "whole"), (1, None, "part"), (6, True, "part"), (1, False, "whole")],
)
def test_the_share_of_links_that_lead_to_a_page_tells_unless_a_user_does(new_home, with_a_page, setting, extent):
    home = new_home(keep_missing_targets=setting)
    report = home.json("build", write_dump(home.folder / "dump.xml", pages(with_a_page)))
    assert (report["dump"], f"{with_a_page}0% of the links" in str(report)) == (extent, True)
    assert home.title("Town A", "Town A") == "Town A"
    assert (home.title("Town J", "Town J") == "Town J") == (extent == "part")


def test_a_part_can_be_refreshed_with_the_whole(new_home):
    home = new_home(pages(1))
    assert home.json("build", write_dump(home.folder / "whole.xml", pages(6)))["dump"] == "whole"
    assert home.title("Town J", "Town J") != "Town J"
