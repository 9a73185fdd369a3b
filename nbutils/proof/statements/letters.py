"""The letters of a statement: which there are, and what their declarations say."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from types import UnionType
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Hypothesis
from nbutils.proof.syntax.notation import Sum
from nbutils.proof.syntax.relations import DECLARED
from nbutils.proof.syntax.replacing import BINDERS, rebuilt
from nbutils.proof.syntax.trees import Name

#: What a page never prints, each with the test of whether a letter's declaration says no more.
#: The book's notation page has the same words.
TAKEN_FOR_GRANTED: dict[str, Callable[[Name, Sequence[sp.Basic]], bool]] = {
    "letters are real numbers": lambda letter, sides: not (sign_of(letter) or is_whole(letter)),
    "sizes are whole numbers from 1 up": lambda letter, sides: (
        span_of(letter) == (1, sp.oo) and is_size(letter, sides)
    ),
    "probabilities are positive": lambda letter, sides: any(
        isinstance(use, nodes.Probability) for use in occurrences(letter, *sides)
    ),
}


def is_index(letter: Name) -> bool:
    """Whether a statement that leaves this letter free holds for each of its values."""
    return isinstance(letter, nodes.Ranged) and letter.role != "integer"


def is_number(letter: Name) -> bool:
    """Whether the letter stands for one number, and not for a sequence or a function."""
    return type(letter) is sp.Symbol or isinstance(letter, nodes.Ranged | sp.Idx)


def is_whole(letter: Name) -> bool:
    return bool(trees.assumptions_of(letter).get("integer"))


def is_constant(letter: Name) -> bool:
    """Whether this is the unwritten factor of a "∝", or the term of a "+ const"."""
    return hasattr(letter, "of")


def new_index(name: str, low: sp.Expr, high: sp.Expr) -> nodes.Ranged:
    span = (sp.S(low), sp.S(high))
    return nodes.Ranged.declare(name, {"integer": True}, span=span, role="index")


def free_in(*sides: sp.Basic) -> list[Name]:
    return list(dict.fromkeys(letter for side in sides for letter in trees.free(side)))


def indices_in(*sides: sp.Basic) -> list[trees.Limit]:
    """The free indices and variables, each with its range."""
    return [(letter, *letter.span) for letter in free_in(*sides) if is_index(letter)]


@lru_cache(maxsize=4096)
def _parts(tree: sp.Basic) -> tuple[sp.Basic, ...]:
    return tuple(dict.fromkeys(trees.walk(tree)))


def parts_of(kind: type | UnionType | tuple[type, ...], *sides: sp.Basic) -> list[sp.Expr]:
    """Each distinct node of this kind."""
    return list(dict.fromkeys(n for side in sides for n in _parts(side) if isinstance(n, kind)))


def limits_in(*sides: sp.Basic) -> list[sp.Tuple]:
    """The (index, low, high) of every sum, product, integral and vector."""
    return [limit for binder in parts_of(BINDERS, *sides) for limit in binder.args[1:]]


def occurrences(head: Name, *sides: sp.Basic) -> list[sp.Basic]:
    """Each distinct use of a sequence or a function."""
    return [n for n in parts_of(sp.Expr, *sides) if n.args and trees.head_of(n) == head]


def hidden_ranges(*sides: sp.Basic) -> dict[Name, nodes.Shape]:
    """The ranges that no formula shows: a vector's axes, and the values of a discrete letter."""
    found = {}
    for letter in parts_of(nodes.Sequence | nodes.Head | nodes.Ranged, *sides):
        if isinstance(letter, nodes.Ranged):
            found[letter] = (letter.span,) if letter.role == "variable" else ()
        else:
            found[letter] = (values,) if (values := trees.values_of(letter)) else letter.shape
    return {letter: spans for letter, spans in found.items() if spans}


def sizes_in(*sides: sp.Basic) -> list[Name]:
    """The letters that say how long a vector is, or how many values a random variable has."""
    outcomes = [event.variable for event in parts_of(nodes.Event, *sides)]
    ranges = hidden_ranges(*sides).items()
    spans = (s for x, shape in ranges if x in outcomes or not is_number(x) for s in shape)
    return free_in(*(end for span in spans for end in span))


def bounds_in(*sides: sp.Basic) -> list[Name]:
    """The sizes, and the letters in the range of any whole number that is not an index."""
    spans = (trees.span_of(letter) or () for letter in free_in(*sides) if not is_index(letter))
    return [*sizes_in(*sides), *free_in(*(end for span in spans for end in span))]


def is_size(letter: Name, sides: Sequence[sp.Basic]) -> bool:
    """Whether some range ends at this letter, give or take a number."""
    limits = limits_in(*sides)
    limits += [e.sequence.positions for e in parts_of(nodes.Entry, *sides) if e.position == letter]
    limits += filter(None, map(trees.span_of, free_in(*sides)))
    spans = [*limits, *sum(hidden_ranges(*sides).values(), ())]
    return any(trees.free(span[-1]) == trees.free(letter) for span in spans)


def is_read_alike(head: Name, *sides: sp.Basic) -> bool:
    """Whether every use of a sequence or a function has arguments that take the same values."""
    bound: dict[Name, set[tuple[sp.Expr, ...]]] = {}
    for binder in parts_of(BINDERS, *sides):
        if getattr(binder, "sliced", head) in (head, None):
            for index, *ends in binder.args[1:]:
                bound.setdefault(index, set()).add(tuple(ends))

    def values(argument: sp.Basic) -> frozenset[object]:
        runs = is_index(argument) or isinstance(argument, nodes.Entry)
        declared = [trees.values_of(trees.head_of(argument))] if runs else []
        return frozenset([*bound.get(argument, ()), *filter(None, declared)] or [argument])

    uses = {tuple(map(values, trees.arguments_of(use))) for use in occurrences(head, *sides)}
    return len(uses) <= 1 and all(len(found) == 1 for use in uses for found in use)


def restricted(*sides: sp.Basic) -> list[Name]:
    """The letters whose declarations say more than a reader takes for granted."""
    return [
        letter
        for letter in dict.fromkeys([*free_in(*sides), *sizes_in(*sides)])
        if not (is_index(letter) or is_constant(letter) or getattr(letter, "values", None))
        if not any(covers(letter, sides) for covers in TAKEN_FOR_GRANTED.values())
    ]


def has_a_bare_form(letter: Name) -> bool:
    """Whether the letter can be declared as just a real number, or a whole number from 1 up."""
    if isinstance(letter, nodes.Ranged):
        low, high = letter.span
        return high is sp.oo and low.is_Integer and bool(low >= 1) and not is_index(letter)
    return type(letter) in (sp.Symbol, nodes.Head, nodes.Sequence) and not letter.is_integer


def can_be_bare(letter: Name, sides: Sequence[sp.Basic]) -> bool:
    """Whether a page with these trees would need to say nothing of the letter's bare form."""
    return has_a_bare_form(letter) and (not letter.is_integer or is_size(letter, sides))


def sign_of(letter: Name) -> str | None:
    """How the letter is declared to compare with zero, if it is."""
    known = trees.assumptions_of(letter)
    return next((sign.op for name, sign in DECLARED.items() if known.get(name)), None)


def span_of(letter: Name) -> nodes.Span | None:
    """The range of a whole number, from its declaration or from its sign."""
    if not is_number(letter) or not letter.is_integer:
        return None
    least = {">": sp.S.One, ">=": sp.S.Zero}.get(sign_of(letter) or "")
    return trees.span_of(letter) or (None if least is None else (least, sp.oo))


def declared_of(letter: Name, value: sp.Expr) -> Iterator[tuple[sp.Expr, str, sp.Expr]]:
    """All that the letter's declaration says, said of `value`."""
    known, span = trees.assumptions_of(letter), trees.values_of(letter)
    if known.get("integer") or known.get("real") and sign_of(letter) in (None, "!="):
        yield value, "whole" if known.get("integer") else "real", sp.S.Zero
    if span is not None:
        ends = zip((">=", "<="), span, strict=True)
        yield from ((value, op, end) for op, end in ends if not end.is_infinite)
    elif (op := sign_of(letter)) is not None:
        yield value, op, sp.S.Zero


def bare(thing: Any, letters: Collection[Name]) -> Any:
    """A tree, a hypothesis or a tuple of them, with these letters' signs and bounds taken off."""
    if isinstance(thing, Hypothesis):
        own = [letter for letter in letters if letter not in thing.general]
        names = ("lhs", "rhs", "limits", "general")
        return replace(thing, **{name: bare(getattr(thing, name), own) for name in names})
    if isinstance(thing, tuple):
        return tuple(bare(part, letters) for part in thing)
    return _bare_tree(thing, frozenset(letters)) if isinstance(thing, sp.Basic) else thing


@lru_cache(maxsize=8192, typed=True)
def _bare_tree(tree: sp.Basic, letters: frozenset[Name]) -> sp.Basic:
    if isinstance(tree, nodes.Declared):
        known, details = tree._assumptions_orig, dict(bare(tree.details, letters))
        if tree in letters and isinstance(tree, nodes.Ranged):
            details["span"] = (sp.S.One, sp.oo)
        elif tree in letters:
            known = {"real": True}
        elif details == dict(tree.details):
            return tree
        return type(tree).declare(tree.name, known, **details)
    if tree in letters:
        return sp.Symbol(tree.name, real=True)
    if isinstance(tree, AppliedUndef):
        return tree.func(*bare(tree.args, letters))
    return rebuilt(tree, bare(tree.args, letters))


def sides_of(facts: Iterable[Hypothesis]) -> list[sp.Expr]:
    """Both sides of each fact, under sums that bind its indices."""
    return [Sum(side, *fact.limits).tree for fact in facts for side in (fact.lhs, fact.rhs)]


def for_every(
    fact: Hypothesis, limits: Iterable[trees.Limit], general: Iterable[Name] = ()
) -> Hypothesis:
    """The fact for every value of those among these indices and letters that it mentions."""
    for limit in reversed(list(limits)):
        if limit[0] in fact.free:
            fact = replace(fact, limits=(tuple(limit), *fact.limits))
    return replace(fact, general=(*filter(fact.pins, general), *fact.general))
