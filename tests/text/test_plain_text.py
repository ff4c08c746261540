import random
import re

import numpy as np
import pytest

from mentionary.text.plain.edits import PlainText, Replacement
from mentionary.text.plain.markup import guessed_markup, without_markup
from support.limits import cpu_limit


@pytest.mark.parametrize("seed", range(30))
def test_a_character_that_no_round_replaces_maps_to_itself(seed):
    chance, given = random.Random(seed), "".join(chr(0x400 + number) for number in range(40))
    plain = PlainText(given)
    for _ in range(3):
        cuts = sorted(chance.sample(range(len(plain.text) + 1), 6))
        pairs = zip(cuts[::2], cuts[1::2], strict=True)
        plain = plain.replaced(
            Replacement(a, min(b, a + chance.randrange(3)), "x" * chance.randrange(3)) for a, b in pairs
        )
    kept = np.array([place for place, character in enumerate(plain.text) if character != "x"])
    starts, ends = plain.to_given(kept, kept + 1)
    assert [given[start:end] for start, end in zip(starts, ends, strict=True)] == [plain.text[place] for place in kept]
    assert [each.tolist() for each in plain.from_given(starts, ends)] == [kept.tolist(), (kept + 1).tolist()]


@pytest.mark.parametrize(
    ("markup", "text", "words"),
    [
        ("html", '<tr><td title="a > b">Procter &amp; <b>Gam</b>ble</td></tr>', "Procter & Gamble"),
        ("html", "a<script>if (x < y) Java()</script><!-- Rome --> b <style>p {}", "a | b |"),
        ("html", "1 < 2 and 3 > 2 &#233; &nosuch;", "1 < 2 and 3 > 2 é &nosuch;"),
        ("markdown", "# Title\n\nSee [New **York**](https://example.org/Rome_(city)).", "Title See New York."),
        ("markdown", "a\n\n```\nJava\n```\n\nb `Python` snake_case", "a b | snake_case"),
        ("html", "<svg><svg></svg>Rome</svg>a<svg/>b<TEMPLATE><p>Oslo</template><![CDATA[Java]]>", "| a b |"),
        ("html", "<a href=x>New</a><a href=y>York</a> <noscript><img alt=Rome></noscript>", "New | York |"),
        ("markdown", "See [[Peru|the *trip*]], ![[Chile.png|300]] and [[Lima]].", "See the trip, | and Lima."),
        ("markdown", "| a | b |\n|-|-|\n| [[Peru\\|c]] | [[Chile|d]] |", "| a | b | |-|-| | c | d |"),
        ("markdown", "\ufeff---\r\ntags: Peru\r\n---\r\na\n\n---\nLima\n---\nb", "a Lima b"),
        ("markdown", "+++\ntitle = 'Peru'\n+++\nLima", "Lima"),
        ("markdown", "---\n\nLima, between rules\n\n---\nb", "Lima, between rules b"),
        ("markdown", "---\nLima, and no second rule", "Lima, and no second rule"),
        ("markdown", "a %%Peru%% b\n\n%%\n# Chile\n\n*Lima*\n%%\nc `%%` d, 100%% e", "a b c | d, 100%% e"),
        ("markdown", "a <code>*Java*</code> <!-- Rome --> <b>b</b> &lt;i&gt; \\<i> x <y", "a | b <i> <i> x <y"),
        ("markdown", "> <div\n> id=Rome>a &amp; b</div>\n\n- [x] c[^1]\n\n[^1]: d\n\n[e]: Oslo", "a & b c d"),
        ("markdown", "- a\n\n    Lima\n\n1. b\n   ~~~\n   Java\n   ~~~", "a Lima b"),
    ],
)
def test_markup_leaves_what_a_reader_sees(markup, text, words):
    assert " ".join(without_markup(text, markup).text.split()) == words


@pytest.mark.parametrize(
    ("markup", "texts"),
    [
        (None, ["1 < 2 & 3 > 2", "AT&T; Ann <p@example.org> says #1 [sic] (so)", "2*3*4 - a_b_c", "- a\n- b"]),
        ("html", ["Procter &amp; Gamble", "a<br>b", "<i>a</i>", "\n<pre>\n# a\n**b**</pre>"]),
        ("markdown", ["a\n## B", "[a](b) <i>c</i>", "See [[Lima]]", "**Lima** is", "---\na: b\n---"]),
    ],
)
def test_a_pasted_texts_markup_is_guessed(markup, texts):
    assert list(map(guessed_markup, texts)) == [markup] * len(texts)


PIECES = [
    *"[]()!|*_`~#>-+<&;:^\\\"= \t\n\ré東😀\ud800\0\ufeff", "[[", "]]", "![[", "%%", "```", "---", "    ", "\n\n",
    "\r\n", "<b>", "</b>", "<div>", "<code>", "</code>", "<!--", "-->", "&amp;", "- ", "[^1]",
]  # fmt: skip


@pytest.mark.parametrize("markup", ["html", "markdown"])
def test_each_word_of_any_markup_is_shown_at_most_once_and_maps_to_its_place(markup):
    chance, count = random.Random(0), 0
    for _ in range(3000):
        text = "".join(chance.choice(PIECES) if chance.random() < 0.75 else f"Q{n}Z" for n in range(30))
        plain = without_markup(text, markup)
        words = list(re.finditer(r"Q\d+Z", plain.text))
        starts, ends = plain.to_given(*np.array([word.span() for word in words], int).reshape(-1, 2).T)
        assert [text[start:end] for start, end in zip(starts, ends, strict=True)] == [word[0] for word in words], text
        assert (np.diff(starts) > 0).all(), text
        count += len(words)
    assert count > 10_000


@pytest.mark.parametrize("markup", ["html", "markdown"])
@pytest.mark.parametrize("piece", ['<a b="', "[a](`", "![[", "[[a|", "*a_ ", "> ", "%%a", "---\na", "<svg>", "&a"])
def test_repeated_markup_takes_linear_time(markup, piece):
    with cpu_limit(10):
        assert without_markup(f"Lima\n\n{piece * (200_000 // len(piece))}", markup).text.startswith("Lima")
