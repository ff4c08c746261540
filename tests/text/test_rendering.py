"""A text comes back with its links in it, and is otherwise read just as before."""

import random
import re

import pytest
import turbohtml
from markdown_it import MarkdownIt

from mentionary import Link
from mentionary.text.rendering.rendered_text import rendered
from support.limits import cpu_limit

ADDED_HTML, ADDED_MARKDOWN = r'(?s)<a href="/added/\d+">(.*?)</a>', r"\]\(/added/\d+\)"
COMMONMARK = MarkdownIt("commonmark")


def render(marked, given_as, wanted=None, url="/u", every_mention=True):
    """Each mention stands between « and »."""
    text, links = re.sub("[«»]", "", marked), []
    for number, found in enumerate(re.finditer("«(.*?)»", marked, re.DOTALL)):
        start = found.start() - 2 * number
        links.append(Link(start, start + len(found[1]), found[1], "Title", url=url))
    return rendered(text, links, given_as, wanted or given_as, every_mention)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("<P class=a>«Mars»\r\n", '<P class=a><a href="/u">Mars</a>\r\n'),
        ("<b>«Bill</b> Gates»", '<a href="/u"><b>Bill</b> Gates</a>'),
        ("<i><b>«Bill</b></i> <u>Gates»</u>", '<a href="/u"><i><b>Bill</b></i> <u>Gates</u></a>'),
        ("<b>«Procter &amp;<br>Gamble»</b>", '<b><a href="/u">Procter &amp;<br>Gamble</a></b>'),
        ("<svg/><a name=x>a</a>«Mars»", '<svg/><a name=x>a</a><a href="/u">Mars</a>'),
        ("«**Bill**» <title>a</title>", '<a href="/u">**Bill**</a> <title>a</title>'),
    ],
)
def test_html_takes_a_link_around_whole_elements(marked, expected):
    assert render(marked, "html") == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("# «Mars»\n\n- «Mars», **«Mars»**,", "# [Mars](/u)\n\n- [Mars](/u), **[Mars](/u)**,"),
        ("**«Bill** Gates» and «Bill *Gates»*", "[**Bill** Gates](/u) and [Bill *Gates*](/u)"),
        ("> «Bill\n> Gates» <b>«Bill</b> Gates»", "> [Bill\n> Gates](/u) [<b>Bill</b> Gates](/u)"),
        ("**«Mars»**ian («AT&amp;T»)", "[**Mars**](/u)ian ([AT&amp;T](/u))"),
    ],
)
def test_markdown_takes_a_link_around_whole_elements(marked, expected):
    assert render(marked, "markdown") == expected


@pytest.mark.parametrize(
    ("markup", "marked"),
    [
        ("html", "<a href=x><b>«Mars»</b></a> <title>«Mars»</title> <img alt='«Mars»'> <textarea>«Mars»</textarea>"),
        ("html", "<select><option>«Mars»</select> <button>«Mars»</button> <script/>«Mars»"),
        ("html", "<b>Mr «Bill</b> Gates» «Bill <a href=x>Gates»</a> «Bill<p>Gates» &a«mp; x» <p title='«Mars»"),
        ("markdown", "[«Mars»](x) ![«Mars»](x.png) [[«Mars»]] [«Mars»][r] `«Mars»` <a href=x>«Mars»</a>\n\n[r]: x"),
        ("markdown", "Wow!«Mars» [r]«Mars» *Mr «Bill* Gates»\n\n<div>\n«Mars»\n</div>\n\n[r]: x"),
    ],
)
def test_a_mention_with_no_room_for_a_link_is_left(markup, marked):
    assert render(marked, markup) == re.sub("[«»]", "", marked)


def test_an_entity_is_linked_at_its_first_chance_and_not_if_the_page_links_it():
    once = render("<title>«Mars»</title>«Mars», «Mars»", "html", every_mention=False)
    assert once == '<title>Mars</title><a href="/u">Mars</a>, Mars'
    for markup, own in ("html", "<a href='/u'>it</a>"), ("markdown", "[it](/u)"):
        assert render(f"«Mars» {own}", markup, every_mention=False) == f"Mars {own}"


@pytest.mark.parametrize("wanted", ["html", "markdown"])
@pytest.mark.parametrize("url", [None, "javascript:a()", " JaVa\tScript:a()", "\1javascript:a()", "data:text/html,a"])
def test_only_a_web_address_is_a_link(wanted, url):
    assert render("«Mars»", None, wanted, url) == "Mars"


@pytest.mark.parametrize("wanted", ["html", "markdown"])
def test_an_address_stays_an_address(wanted):
    text = render("«Mars»", None, wanted, 'https://example.org/a) "<b>?x=1&copy;\n')
    (link,) = turbohtml.parse(text if wanted == "html" else COMMONMARK.render(text)).select("a")
    assert link.attrs["href"].replace("%29", ")") == "https://example.org/a)%20%22%3Cb%3E?x=1&copy;"


HTML_PIECES = [
    *"<>&;'\" \n/é😀\0", "\r\n", "<b>", "</b>", "<i>", "</i>", "<span x='y'>", "</span>", "<br>", "<p>", "</p>",
    "<div>", "</div>", "<a href=x>", "</a>", "<title>", "</title>", "<img alt='", "'>", "<!--", "-->", "&amp;", "&copy",
    "</>", "<table>", "<td>", "</table>", "<select>", "<option>", "</select>", "<button>", "<svg>", "</svg>",
    "<script>", "</script>", "<li>", "<textarea>", "</textarea>",
]  # fmt: skip
MARKDOWN_PIECES = [
    *"[]()!|*_`#>-+<&;:\\\".,=%1é😀    \n", "**", "~~", "](x)", "![", "[r]", "```", "---", "    ", "\t", "\n\n", "\r\n",
    "<b>", "</b>", "<a href=x>", "</a>", "<div>", "&amp;", "- ", "1. ", "> ", "\n\n[r]: x\n\n",
]  # fmt: skip


def random_cases(pieces, count):
    """Most mentions start and end with a word, but a given span may be anywhere."""
    chance = random.Random(0)
    for _ in range(count):
        text = "".join(chance.choice(pieces) if chance.random() < 0.55 else "Qz" for _ in range(24))
        words, spans = [each.span() for each in re.finditer("Qz", text)], []
        for first in chance.sample(range(len(words)), min(4, len(words))):
            spans.append((words[first][0], chance.choice(words[first : first + 3])[1]))
        spans += [sorted(chance.sample(range(len(text) + 1), 2))] * (chance.random() < 0.3)
        yield text, [Link(*span, "", "Title", url=f"/added/{number}") for number, span in enumerate(spans)]


def without_added(html):
    """Returns a page as a browser reads it, less the added links, and their number."""
    page = turbohtml.parse(html)
    added = [each for each in page.select("a") if each.attrs.get("href", "").startswith("/added/")]
    assert not any(each.select("a") or each.parent.closest("a, button, select") for each in added), html
    for each in added:
        each.unwrap()
    return "".join(page.serialize().split()), len(added)  # spaces that are astray in a table may move


CASES = pytest.mark.parametrize("count", [1200, pytest.param(40_000, marks=pytest.mark.slow)])


@CASES
def test_any_html_comes_back_byte_for_byte_and_is_read_as_before(count):
    total = 0
    for text, links in random_cases(HTML_PIECES, count):
        page = rendered(text, links, "html", "html", True)
        bare, added = re.subn(r'<a href="/added/\d+">', "", page)
        assert (bare.replace("</a>", ""), len(bare) - added * len("</a>")) == (text.replace("</a>", ""), len(text))
        assert without_added(page) == (without_added(text)[0], added), page
        total += added
    assert total > count / 2


@CASES
def test_any_markdown_comes_back_byte_for_byte_and_is_read_as_before(count):
    total = 0
    for text, links in random_cases(MARKDOWN_PIECES, count):
        page = rendered(text, links, "markdown", "markdown", True)
        bare, added = re.subn(ADDED_MARKDOWN, "", page)
        assert (bare.replace("[", ""), len(bare) - added) == (text.replace("[", ""), len(text))
        assert re.subn(ADDED_HTML, r"\1", COMMONMARK.render(page)) == (COMMONMARK.render(text), added), page
        total += added
    assert total > count / 2


@CASES
@pytest.mark.parametrize("wanted", ["html", "markdown"])
def test_any_plain_text_is_read_as_its_own_characters(wanted, count):
    total = 0
    for text, links in random_cases(MARKDOWN_PIECES, count):
        page = rendered(text, links, None, wanted, True)
        body = turbohtml.parse(f"<body>{page if wanted == 'html' else COMMONMARK.render(page)}").select("body")[0]
        assert {each.tag for each in body.select("*")} <= {"a", "p", "br"}, page
        assert (body.text.split(), len(body.select("a"))) == (text.split(), page.count("/added/")), page
        total += page.count("/added/")
    assert total > count


@pytest.mark.parametrize(("markup", "piece"), [("html", "<b>«Qz</b> Qz» "), ("markdown", "**«Qz** Qz» ")])
def test_a_long_page_takes_linear_time(markup, piece):
    with cpu_limit(10):
        assert render(piece * (10_000 if markup == "html" else 300), markup).count("/u") >= 300
