"""The first pass over wikitext drops comments, and tags whose content is not wikitext or not prose."""

import re

# Stands where something invisible was, so that letters after it do not join the link before it.
NOTHING = "\x02"

_HIDDEN = (
    "ref references math chem ce timeline score graph imagemap hiero source syntaxhighlight pre mapframe maplink "
    "templatedata templatestyles inputbox categorytree includeonly"
)
_NAMES = [*_HIDDEN.split(), "nowiki", "gallery"]
_OPENING = re.compile(rf"<(?:!--|({'|'.join(_NAMES)})(?=[\s/>])[^<>]*+>)", re.IGNORECASE | re.ASCII)
_NEXT_TAG = {name: re.compile(rf"<(/?){name}(?=[\s/>])[^<>]*+>", re.IGNORECASE) for name in _NAMES}
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "[]{}|<>'*#:;=!_"}


def strip_tags(text: str) -> str:
    """Returns the text without them. An opening tag with no closing one is dropped alone."""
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
