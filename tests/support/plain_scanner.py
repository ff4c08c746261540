"""The wikitext scanner in plain Python and regular expressions, which the compiled one has to agree with."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from mentionary.sources.wikipedia.inline_templates import entry_for, hatnote_text, inline_text
from mentionary.sources.wikipedia.site import CATEGORY_NAMESPACE, FILE_NAMESPACE, FILE_TYPE, Site, folded
from mentionary.sources.wikipedia.tags import decode_entities
from mentionary.sources.wikipedia.templates import MAX_NESTING, NAME_SEPARATOR, NestedTooDeep, template_name
from mentionary.sources.wikipedia.wikitext import Scanned
from mentionary.text.memo import Memo

NOTHING = "\x02"
_HIDDEN = (
    "ref references math chem ce timeline score graph imagemap hiero source syntaxhighlight pre mapframe maplink "
    "templatedata templatestyles inputbox categorytree includeonly"
)
_NAMES = [*_HIDDEN.split(), "nowiki", "gallery"]
_OPENING = re.compile(rf"<(?:!--|({'|'.join(_NAMES)})(?=[\s/>])[^<>]*+>)", re.IGNORECASE | re.ASCII)
_NEXT_TAG = {name: re.compile(rf"<(/?)(?ai:{name})(?=[\s/>])[^<>]*+>") for name in _NAMES}
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "[]{}|<>'*#:;=!_"}
LINK_LABEL = r"(?:[^\[\]]++|\[[^\[\]]*+\](?!\](?!\]))|\[(?!\[)|\](?!\]))*+"

_ARGUMENT = re.compile(rf"\|((?:[^|\[]++|\[\[{LINK_LABEL}\]\]|\[)*+)")
_NAMED = re.compile(r"([^=\[\]<]*+)=")
_EDGE = "\x01"  # marks both ends of each anchor while the text around it is cleaned; XML cannot hold it
_BRACKETS = re.compile(r"\[\[|\]\](?!\](?!\]))|\n\n")
_FILE_OPTIONS = re.compile(r"(?:[^|\[\]\n]*+\|)++")
_CELLS = re.compile(r"\|\||!!")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]\x01]*+ ?([^\[\]\n]*+)\]")
_ELISION = re.compile(r"'''(?<=\b[cdjlmnstL]''')(?=[^\W\d]|\x01)")  # l'''Odyssée'' is an apostrophe and italics
_QUOTES = re.compile("''+")
_BLOCK_TAG = re.compile(r"</?(?ai:br|p|div|hr|li|ul|ol|dl|dd|dt|blockquote|center|table|t[dhr]|h[1-6])\b[^<>\x01]*+>")
_INLINE_TAG = re.compile(
    r"</?(?ai:[bisuq]|abbr|bdi|big|cite|code|del|dfn|em|font|ins|kbd|mark|noinclude|nowiki|onlyinclude|poem|ref|r[bpt]|"
    r"ruby|samp|section|small|span|strike|strong|su[bp]|time|tt|var|wbr|gallery|math|caption)(?=[\s/>])[^<>\x01]*+>"
)
_MAGIC_WORD = re.compile(r"__[^\W\d_a-z]++(?:_[^\W\d_a-z]++)*+__")
# A line of nothing but links such as `[[Klass:Trevow]]`, with no space around the colon.
_PREFIXED_LINK = re.compile(r"\[\[([^\W\d_]++(?: [^\W\d_]++)?+:)(?=[^\s\[\]|])[^\[\]]*+\]\] *+")
_PREFIXED_LINKS = re.compile(f"(?:{_PREFIXED_LINK.pattern})++").fullmatch
_NUMBER = "formatnum:"


class _Template(NamedTuple):
    """This is what the language's data says of a template."""

    name: str
    folded_name: str
    patterns: tuple[str, ...] | None
    hatnote: str | None
    marks_disambiguation: bool
    marks_person: bool


class PlainScanner:
    """A scanner reads the pages of one wiki."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._title = site.article_title
        names = "|".join(map(re.escape, site.names_of(FILE_NAMESPACE)))
        by_file_type = rf"(?P<prefix>[^\[\]|:\n]++:)(?=[^\[\]|:\n]*{FILE_TYPE} *+[|\]])"
        self._file = re.compile(rf"\[\[(?=[^\]|:]{{1,40}}+:) *+(?:(?i:{names}) *+:|{by_file_type})")
        # Letters right after a link belong to its anchor.
        self._link = re.compile(rf"\[\[([^\[\]|\n]*+)(?:\|({LINK_LABEL}))?\]\]([{site.facts.link_trail}]*+)")
        self._person_category = re.compile(rf":\s*(?:{'|'.join(site.facts.person_categories)})")
        self._template = Memo(self._describe_template).__getitem__
        self._templates: set[str] = set()
        self._asides: list[str] = []
        self._categories: list[str] = []
        self._short_description = ""
        self._is_disambiguation = self._is_person = False
        self._outside_links = 0

    def scan(self, wikitext: str) -> Scanned:
        """Returns a page's text and links. Raises `NestedTooDeep` past the limit on nested templates."""
        self._asides, self._is_person, self._outside_links, self._templates = [], False, 0, set()
        self._categories, self._short_description = [], ""
        text = strip_tags(wikitext.replace(_EDGE, ""))
        self._is_disambiguation = any(mark in text for mark in self._site.facts.disambiguation_marks)
        prose = self._prose(self._without_files(replace_templates(text, self._render_template)))
        targets: list[str] = []
        prose = _clean(self._mark_links(prose, targets)).strip()
        asides = _clean(self._mark_links("\n\n".join(self._asides), targets)).strip()
        pieces = (f"{prose}\n\n{asides}" if asides else prose).split(_EDGE)
        edges = list(accumulate(map(len, pieces[:-1])))
        prose_end = len(prose) - prose.count(_EDGE)
        marks = self._is_disambiguation, self._is_person, self._outside_links
        templates = NAME_SEPARATOR.join(sorted(self._templates))
        facts = templates, NAME_SEPARATOR.join(self._categories), self._short_description
        return Scanned("".join(pieces), prose_end, edges[0::2], edges[1::2], targets, *marks, *facts)

    def _set_aside(self, text: str) -> None:
        if "[[" in text:
            self._asides.append(text)

    def _describe_template(self, written: str) -> _Template:
        facts, name = self._site.facts, template_name(written.replace(NOTHING, ""), self._site)
        lowered = folded(name)
        inline = entry_for(lowered, facts.inline_templates)
        return _Template(
            name,
            lowered,
            facts.inline_templates[inline] if inline else None,
            facts.hatnotes.get(lowered),
            lowered in facts.disambiguation_templates,
            bool(entry_for(lowered, facts.person_templates)),
        )

    def _render_template(self, body: str) -> str:
        template = self._template(body.partition("|")[0])
        if template.patterns and (shown := inline_text(template.folded_name, template.patterns, body)):
            return NOTHING + shown
        if template.folded_name.startswith(_NUMBER):
            return NOTHING + template.folded_name.removeprefix(_NUMBER)
        if template.hatnote:
            self._set_aside(hatnote_text(template.hatnote, body))
            return NOTHING
        if template.folded_name in self._site.facts.description_templates:
            given = next((value for name, value in arguments(body) if name in ("", "1")), "")
            self._short_description = "" if given.lower() == "none" else " ".join(_clean(given).split())
        self._templates.add(template.name)
        self._is_disambiguation |= template.marks_disambiguation
        self._is_person |= template.marks_person
        if "[[" in body:
            for _, value in arguments(self._without_files(body)):
                self._set_aside(value.lstrip("*#: "))
        return NOTHING

    def _without_files(self, text: str) -> str:
        pieces, position = [], 0
        openings = [
            opening
            for opening in self._file.finditer(text)
            if not (opening["prefix"] and self._site.has_known_prefix(opening["prefix"]))
        ]
        for number, opening in enumerate(openings):
            if opening.start() < position:
                continue
            pieces.append(text[position : opening.start()])
            # A caption may hold a small image or two; looking further would make unclosed files quadratic.
            limit = openings[number + 4].start() if number + 4 < len(openings) else len(text)
            end = _closing_brackets(text, opening.end(), limit)
            if end < 0:
                options = _FILE_OPTIONS.match(text, opening.end())
                position = options.end() if options else opening.end()
                continue
            position = end + 2
            for name, value in arguments(self._without_files(text[opening.end() : end])):
                if name not in self._site.facts.hidden_file_options:
                    self._set_aside(value)
        return "".join(pieces) + text[position:]

    def _prose(self, text: str) -> str:
        paragraphs: list[str] = []
        lines: list[str] = []
        for raw in (*text.split("\n"), ""):
            line = raw.strip(" \t\r" + NOTHING)
            if line.startswith("[[") and _PREFIXED_LINKS(line):
                line = _PREFIXED_LINK.sub(self._as_category, line)
            if line and line[0] not in "*#:;=|!" and not line.startswith("----") and "{|" not in line:
                lines.append(line)
                continue
            if lines:
                paragraphs.append(" ".join(lines))
                lines = []
            if "[[" in line:
                self._set_aside(_cells(line) if line[0] in "|!" else line.lstrip("*#:;= ").rstrip("= "))
        return "\n\n".join(paragraphs)

    def _as_category(self, link: re.Match[str]) -> str:
        """Such a line holds categories, if the dump does not say what the wiki calls them."""
        return link[0] if self._site.has_known_prefix(link[1]) else link[0].replace(link[1], "Category:", 1)

    def _mark_links(self, text: str, targets: list[str]) -> str:
        parts = self._link.split(text)
        pieces = [parts[0]]
        for target, label, trail, after in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
            title = self._title(target.replace(NOTHING, ""))
            if title is not None:
                targets.append(title)
                pieces.append(f"{_EDGE}{label or target.lstrip(':')}{trail}{_EDGE}{after}")
            elif self._site.is_invisible(target.strip()):
                self._is_person |= bool(self._person_category.search(target))
                if self._site.namespace_of(target.strip()) == CATEGORY_NAMESPACE:
                    self._categories.append(target.partition(":")[2].strip())
                pieces.append(trail + after)
            else:
                self._outside_links += 1
                pieces.append(f"{label or target.lstrip(':')}{trail}{after}")
        return "".join(pieces)


def _closing_brackets(text: str, start: int, limit: int) -> int:
    depth = 1
    for bracket in _BRACKETS.finditer(text, start, limit):
        if bracket[0] == "\n\n":
            break
        depth += 1 if bracket[0] == "[[" else -1
        if not depth:
            return bracket.start()
    return -1


def _cells(row: str) -> str:
    """Returns the cells of a table row, without the attributes that come before a cell's single pipe."""
    cells = ([*arguments("|" + cell)][-1][1] for cell in _CELLS.split(row[1:].removeprefix("+")))
    return "; ".join(filter(None, cells))


def _clean(text: str) -> str:
    """Each pass is skipped unless a search for one character, which is many times as fast, says that it may match."""
    if "[" in text:
        text = _EXTERNAL_LINK.sub(r"\1", text)
    if "'" in text:
        text = _QUOTES.sub(_without_quotes, text)
    if "<" in text:
        text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", text))
    if "_" in text:
        text = _MAGIC_WORD.sub(lambda word: word[0] if word[0].islower() else "", text)
    for debris in "[[", "]]", NOTHING:
        text = text.replace(debris, "") if debris[0] in text else text
    return decode_entities(text)


def _without_quotes(quotes: re.Match[str]) -> str:
    """Two, three or five make italics and bold; one more is an apostrophe."""
    is_elision = len(quotes[0]) == 3 and _ELISION.match(quotes.string, quotes.start())
    return "'" if is_elision or len(quotes[0]) % 5 in (1, 4) else ""


def strip_tags(text: str) -> str:
    """Returns wikitext without its comments and hidden tags. An opening tag with no closing one is dropped alone."""
    pieces, position = [], 0
    exhausted: set[str] = set()  # names with no tag left: searching again for each would take quadratic time
    while opening := _OPENING.search(text, position):
        pieces.append(text[position : opening.start()])
        position = opening.end()
        name = (opening[1] or "comment").lower()
        if name == "comment":
            if name not in exhausted and (end := text.find("-->", position)) >= 0:
                position = end + 3
            else:
                exhausted.add(name)
            continue
        pieces.append(NOTHING)
        if opening[0].endswith("/>") or name in exhausted:
            continue
        following = _NEXT_TAG[name].search(text, position)
        if following is None:
            exhausted.add(name)
        elif following[1]:
            pieces.append(_visible(name, text[position : following.start()]))
            position = following.end()
    pieces.append(text[position:])
    return "".join(pieces)


def _visible(name: str, content: str) -> str:
    if name == "nowiki":
        return content.translate(_ESCAPES)
    if name == "gallery":
        return "".join(f"[[File:{line}]]" for line in strip_tags(content).split("\n") if "[[" in line)
    return ""


def replace_templates(text: str, render: Callable[[str], str]) -> str:
    """Replaces each template, innermost first, by what `render` makes of its body. Stray braces are dropped."""
    braces = sorted([(place, mark == "{{") for mark in ("{{", "}}") for place in _places_of(mark, text)])
    paired, waiting = set[int](), []
    for position, opens in braces:
        if opens:
            waiting.append(position)
        elif waiting:
            paired.update((waiting.pop(), position))
    levels: list[list[str]] = [[]]
    copied = 0
    for position, opens in braces:
        levels[-1].append(text[copied:position])
        copied = position + 2
        if position not in paired:
            continue
        if not opens:
            body = "".join(levels.pop())
            levels[-1].append(render(body))
        elif len(levels) > MAX_NESTING:
            raise NestedTooDeep
        else:
            levels.append([])
    return "".join(levels[0]) + text[copied:]


def _places_of(mark: str, text: str) -> Iterator[int]:
    """A search for the first character alone is ten times as fast as a regular expression."""
    place = text.find(mark[0])
    while place >= 0:
        if is_mark := text.startswith(mark, place):
            yield place
        place = text.find(mark[0], place + 1 + is_mark)


def arguments(body: str) -> Iterator[tuple[str, str]]:
    """Yields the name and value of each argument after the first pipe. A positional one has no name."""
    for argument in _ARGUMENT.findall(body):
        named = _NAMED.match(argument)
        yield (named[1].strip(), argument[named.end() :].strip()) if named else ("", argument.strip())


def outcome(scanner, wikitext):
    try:
        return scanner.scan(wikitext)
    except NestedTooDeep:
        return "nested too deep"


# Pieces that each pass acts on, and some that nearly are.
MARKUP = [
    *"|=*#:;!+\n\t ][><}{'_&/-aiBl1é東\xa0\x01\x02\x00\u2003😀", "{{", "}}", "[[", "]]", "[[", "]]", "|", "''", "'''",
    "\n\n", "||", "!!", "{|", "|}", "----", "<ref>", "</ref>", "<REF name=a/>", "</ref\xa0>", "<!--", "-->",
    "<nowiki>", "</nowiki>", "<gallery>", "</gallery>", "<br", "<b ", "</div>", "<h2é", "<span>", "[http://a",
    "[//a b]", "[ftp:", "&amp;", "&#65;", "&#x1F600;", "&nbsp", "&#1;", "&NotEqualTilde;", "__", "__NOTOC__",
    "__DISAMBIG__", "A_B", "[[File:", "[[ image :", "[[Bild:a.jpg", ".PNG ", "alt=", "[[Category:",
    "[[category:1950 births]]", "[[de:", "[[xx:", "[[Klass:a]]", "[[Anexo:", "[[:", "[[wikt:", "[[a b]]", "[[a|b]]",
    "%41", "{{nowrap|", "{{main|", "{{formatnum:", "{{Short description|", "{{convert|1|", "{{dab", "{{birth date",
    "{{flag|", "{{Template:x|", "{{" * 50,
    "<ı>",
]  # fmt: skip
