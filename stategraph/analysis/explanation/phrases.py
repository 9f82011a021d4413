"""The phrases that reasons share."""

from collections.abc import Hashable, Iterable

from stategraph.model.text import brief, in_fixed_order


def listed(items: Iterable[str], word: str = "and", most: int = 16) -> str:
    """The items as a list in a sentence, cut short if it is long.

    >>> listed("abc"), listed("abcde", "or", most=3)
    ('a, b and c', 'a, b, c or 2 more')
    """
    names = list(items)
    if len(names) > most + 1:
        names[most:] = [f"{len(names) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def one_of(values: Iterable[Hashable]) -> str:
    return listed(map(brief, in_fixed_order(set(values))), "or")


def residue(number: int, modulus: int) -> str:
    """A number's remainder in words. Modulus 0 stands for the number itself.

    >>> residue(7, 2), residue(7, 3), residue(6, 3), residue(7, 0)
    ('odd', '1 modulo 3', 'a multiple of 3', '7')
    """
    if modulus == 0:
        return brief(number)
    if modulus == 2:
        return "odd" if number % 2 else "even"
    left = number % modulus
    return f"{brief(left)} modulo {brief(modulus)}" if left else f"a multiple of {brief(modulus)}"


def capitalized(reason: str) -> str:
    """A reason may also begin with an expression, which must stay as it is."""
    return "T" + reason[1:] if reason.startswith("the ") else reason


def sentence(fact: str, in_goal: str | None) -> str:
    """A shared fact, and how the goal differs if it is a state."""
    return f"{fact}." if in_goal is None else f"{fact}, but in the goal it is {in_goal}."
