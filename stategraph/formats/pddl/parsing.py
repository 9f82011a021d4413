"""From text to plado's syntax tree, with what is unsupported refused by name.

plado's parser accepts less than real files hold, and its errors say little. So the text is split
into words here, checked, and rewritten in the forms that plado takes.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

from plado import pddl
from plado.parser import LookaheadStreamer, parse_domain, parse_problem
from plado.parser.tokenizer import Category, Token, parse_token

from stategraph.errors import FormatError
from stategraph.formats.reading import MOST_NESTING, TOO_DEEP
from stategraph.model.text import brief

Word: TypeAlias = tuple[str, int]
"""A word or a bracket, with its line."""

_WORD = re.compile(r";.*|[()]|-(?=[a-z])|\??[^\s();?]+|\?")
_NAME = re.compile(r"[^\W\d_][\w-]*")

DENIED = "not "
"""What begins the name of a fact that ``:init`` negates."""

_UNSUPPORTED = {
    ":durative-action": "durative actions",
    ":process": "processes",
    ":event": "events",
    ":constraints": "trajectory constraints",
    ":axiom": "axioms of PDDL 1 (write :derived)",
    ":vars": "local variables of PDDL 1 (move them to :parameters)",
    ":task": "hierarchical tasks",
    ":method": "hierarchical methods",
    ":htn": "hierarchical tasks",
    ":observe": "sensing actions",
    ":agent": "multi-agent actions",
    ":private": "private predicates and objects",
    ":goal-reward": "rewards",
    ":open-world": "open worlds",
    ":true-negation": "open worlds",
}
# These are fine as names, and unsupported where the parser stumbles on them.
_UNSUPPORTED_HEADS = {
    "preference": "preferences",
    "oneof": "nondeterministic effects and facts",
    "unknown": "unknown facts",
}


def unsupported(feature: str, where: str) -> FormatError:
    return FormatError(f"{feature} are not supported ({where})")


def parse(text: str, kind: str) -> pddl.Domain | pddl.Problem:
    """plado's ``Domain`` or ``Problem``, as `kind` says."""
    words = _words(text)
    if [word for word, _ in words[:2]] == ["(", "in-package"]:  # for Lisp, in the oldest files
        del words[:4]
    _check_outline(words, kind)
    tokens = list(_tokens(list(_with_plain_init(_without_requirements(words)))))
    taken = 0

    def stream() -> Iterator[Token]:
        nonlocal taken
        for taken, token in enumerate(tokens):  # noqa: B007 (read after a fault)
            yield token

    parser = parse_domain if kind == "domain" else parse_problem
    try:
        return parser(LookaheadStreamer(stream()))
    except (ValueError, StopIteration) as error:
        raise _syntax_error(tokens, taken, error) from None


def _words(text: str) -> list[Word]:
    """Each word and bracket in lower case, with its line."""
    return [
        (word, number)
        for number, line in enumerate(re.split("\r\n?|\n", text.lower()), 1)
        for word in _WORD.findall(line)
        if word[0] != ";"
    ]


def _check_outline(words: list[Word], kind: str) -> None:
    head = [word for word, _ in words[:4]]
    if head != ["(", "define", "(", kind]:
        if head[:3] == ["(", "define", "("] and head[3:] in (["domain"], ["problem"]):
            raise FormatError(f"it is a {head[3]}, where the {kind} was expected")
        raise FormatError(f"it is not a PDDL {kind}, which begins (define ({kind} NAME)")
    depth = 0
    for place, (word, line) in enumerate(words):
        if place and not depth:
            raise FormatError(
                f"line {line}: {brief(word)} follows the end of the {kind}; "
                "look for a ')' too many before it"
            )
        depth += (word == "(") - (word == ")")
        if depth > MOST_NESTING:
            raise FormatError(f"line {line}: {TOO_DEEP}")
        if word in _UNSUPPORTED:
            raise unsupported(_UNSUPPORTED[word], f"{word} on line {line}")
    if depth:
        raise FormatError(f"it is cut off, or lacks a ')': {depth} more '(' than ')'")


def _without_requirements(words: list[Word]) -> list[Word]:
    """Files declare too much and too little, so they are judged by what they use."""
    texts = [word for word, _ in words]
    with suppress(ValueError):
        first = texts.index(":requirements")
        last = texts.index(")", first)
        if texts[first - 1] == "(" and all(word[0] == ":" for word in texts[first:last]):
            return words[: first - 1] + words[last + 1 :]
    return words


def _with_plain_init(words: list[Word]) -> Iterator[Word]:
    """plado reads only facts in ``:init``. So ``and`` goes, and ``not`` joins its fact's name."""
    texts = [word for word, _ in words]
    kept: list[bool] = []  # for each bracket that is open in :init, whether it is passed on
    skip_to = 0
    for place, (word, line) in enumerate(words):
        if place < skip_to:
            continue
        if word == "(" and kept and texts[place + 1] == "not":
            skip_to = texts.index(")", place) + 2
            inner = texts[place + 2 : skip_to]
            if inner[0] != "(" or inner[-1] != ")" or "(" in inner[1:] or len(inner) < 4:
                raise FormatError(f"line {line}: 'not' in :init takes one fact")
            yield from ((part, line) for part in ("(", DENIED + inner[1], *inner[2:-1]))
        elif word == "(" and kept and texts[place + 1] == "and":
            kept.append(False)
            skip_to = place + 2
        elif word == ")" and kept:
            if kept.pop():
                yield word, line
        else:
            if word == ":init" or (word == "(" and kept):
                kept.append(True)
            yield word, line


def _tokens(words: list[Word]) -> Iterator[Token]:
    """plado's tokens, with three things put in ways that its parser accepts."""
    texts = [word for word, _ in words]
    categories = {"(": Category.LBRACK, ")": Category.RBRACK}
    skip_to = 0
    for place, (word, line) in enumerate(words):
        if place < skip_to:
            continue
        before = texts[place - 1]
        if before == "-" and texts[place : place + 2] == ["(", "either"]:  # one type, "a|b"
            skip_to = texts.index(")", place) + 1
            yield Token(Category.NAME, line, 0, "|".join(texts[place + 2 : skip_to - 1]))
            continue
        if word == ")" and texts[place - 2 : place] == [":effect", "("]:  # () is (and)
            yield Token(Category.AND, line, 0, "and")
        if word not in categories:
            categories[word] = _category(word, line)
        # A keyword such as "assign" is a plain name anywhere but at the head of a list.
        is_name = before not in ("(", ":metric") and _NAME.fullmatch(word)
        yield Token(Category.NAME if is_name else categories[word], line, 0, word)


def _category(word: str, line: int) -> Category:
    if word.startswith(DENIED):
        return Category.NAME
    with suppress(ValueError):
        category = parse_token(word, line, 0).cat
        if category == Category.CONSTANT:
            float(word)  # plado looks only at how a word begins
        if category not in (Category.NAME, Category.VARIABLE) or _NAME.fullmatch(word.lstrip("?")):
            return category
    raise FormatError(f"line {line}: {brief(word)} is no name, number or keyword of PDDL")


def _syntax_error(tokens: list[Token], place: int, error: Exception) -> FormatError:
    """The feature that the parser stumbled on at `place`, or else its own message."""
    last = tokens[place]
    line = last.lno
    before = [token.tok for token in tokens[: place + 1]]
    opened = [word for word in before[::-1] if word in ("(", ")") or word in _UNSUPPORTED_HEADS]
    for word in opened[:2]:
        if word in _UNSUPPORTED_HEADS:
            return unsupported(_UNSUPPORTED_HEADS[word], f"{word} on line {line}")
    section = next((word for word in before[::-1] if word[0] == ":"), "")
    if section == ":init" and before[-2] == "at" and last.cat == Category.CONSTANT:
        return unsupported("timed initial literals", f"line {line}")
    if section == ":functions" and before[-2] == "-":
        return unsupported("object fluents", f"line {line}")
    if section == ":metric":
        return unsupported("metrics other than minimize (total-cost)", f"line {line}")
    detail = re.sub(r"Received unexpected token (<.*>)?[^.]*\. ?| at <Token.*>", "", str(error))
    return FormatError(f"line {line}: unexpected {brief(last.tok)}. {detail}".rstrip(". "))
