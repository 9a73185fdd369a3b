"""Equations that give something a name: which are definitions, and what they hold for."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

import sympy as sp

from nbutils.proof.statements.letters import (
    declared_of,
    free_in,
    indices_in,
    is_index,
    is_number,
    new_index,
    sign_of,
)
from nbutils.proof.statements.obligations import effort, is_evident
from nbutils.proof.syntax import nodes, symbols, trees
from nbutils.proof.syntax.claims import Claim, Hypothesis, outermost_first
from nbutils.proof.syntax.relations import BY_OP
from nbutils.proof.syntax.replacing import BINDERS, rebuilt, replaced
from nbutils.proof.syntax.trees import Name

Equation = tuple[sp.Expr, sp.Expr]


def name_and_arguments(lhs: sp.Basic) -> tuple[Name | None, tuple[sp.Expr, ...]]:
    """The name on a left side, or None, and its arguments, shown or not."""
    if isinstance(lhs, nodes.Component):
        name, arguments = name_and_arguments(lhs.array)
        return name, (*arguments, lhs.position)
    if isinstance(lhs, nodes.Probability):
        values = (event.value for event in (*lhs.events, *lhs.conditions))
        return lhs.head, (*values, *lhs.hidden)
    return trees.head_of(lhs), trees.arguments_of(lhs)


def is_named_value(argument: sp.Basic) -> bool:
    """Whether this is a vector, a matrix or a number made as a function of nothing."""
    return isinstance(argument, nodes.Apply) and not trees.arguments_of(argument)


def are_definitions(equations: Sequence[Equation]) -> bool:
    """Whether each gives a name of its own to what is on its right, so that none can be false."""
    names = {name_and_arguments(lhs)[0] for lhs, _ in equations}
    is_each_one = all(is_definition(*equation) for equation in equations)
    return is_each_one and len(names) == len(equations) and not circle(equations)


def is_definition(lhs: sp.Expr, rhs: sp.Expr) -> bool:
    """Whether the left side is a name with distinct variables, which can mean the right side."""
    name, arguments = name_and_arguments(lhs)
    if name is None or is_index(name) or isinstance(lhs, nodes.Probability):
        return False
    if not all(map(trees.is_variable, arguments)) or len(set(arguments)) < len(arguments):
        return False
    if trees.shape_of(rhs) and not trees.shape_of(lhs):
        return False
    own = {*arguments, *variables_of(lhs), *free_in(*arguments)}
    if (sign := sign_of(name)) and is_evident(rhs, BY_OP[sign].negation.op):
        return False
    is_closed = set(trees.free(rhs)) <= own  # then no other letter's value can save it
    wanted = declared_of(name, rhs) if is_closed and (sign or name.is_integer) else ()
    if not all(is_evident(*fact) for fact in wanted):
        return False
    return all(index in arguments for index, _, _ in indices_in(_apart_from(arguments, rhs)))


def defines_a_function(fact: Hypothesis) -> bool:
    has_arguments = fact.op == "==" and bool(name_and_arguments(fact.lhs)[1])
    return has_arguments and are_definitions([(fact.lhs, fact.rhs)])


def circle(equations: Iterable[Equation]) -> list[Name]:
    """Names of which each is defined by the next, and the last is the first; or none."""
    needs: dict[Name, set[Name]] = {}
    for lhs, rhs in equations:
        needs.setdefault(name_and_arguments(lhs)[0], set()).update(trees.free(rhs))
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def stand_in(argument: sp.Basic, place: int) -> sp.Expr:
    """A new letter that takes the same values as this entry, or as this named vector."""
    letter = trees.head_of(argument)
    name, known = f"{letter.name}#{place}", letter._assumptions_orig
    if letter.shape:
        details = {"positions": letter.shape[0], "shape": letter.shape[1:]}
        whole = nodes.Sequence.declare(name, known, values=None, whole=None, **details)
        return symbols.Sequence(whole)[:].tree
    if (span := trees.values_of(letter)) is None:
        return sp.Symbol(name, **known)
    return nodes.Ranged.declare(name, known, span=span, role="integer")


def _stand_ins(arguments: Iterable[sp.Basic]) -> dict[sp.Basic, sp.Basic]:
    single = (a for a in arguments if isinstance(a, nodes.Entry) or is_named_value(a))
    return {argument: stand_in(argument, place) for place, argument in enumerate(single)}


def _apart_from(arguments: Iterable[sp.Basic], rhs: sp.Expr) -> sp.Expr:
    """The right side, with a new letter for each argument that is an entry."""
    with suppress(ValueError):
        return replaced(rhs, _stand_ins(arguments))
    return rhs


def variables_of(lhs: sp.Expr) -> tuple[Name, ...]:
    """The sequences and symbols among the arguments of the name on a left side."""
    inner = lhs.args[0] if isinstance(lhs, sp.log) else lhs
    name, arguments = name_and_arguments(inner)
    sequences = [s for s in free_in(*arguments) if isinstance(s, nodes.Sequence)]
    numbers = [a for a in arguments if is_number(a) and not is_index(a)]
    return () if name is None else tuple(dict.fromkeys([*sequences, *numbers]))


def for_its_arguments(naming: Hypothesis) -> Hypothesis:
    """f(x_t) = g(x_1, x_t) holds for every value of f's argument, but only for this x_1."""
    name, arguments = name_and_arguments(naming.lhs)
    if name is None or isinstance(naming.lhs, nodes.Probability):
        return naming
    general = [s for s in naming.general if not _reads_more(naming, s)]
    sliced = [argument.sliced for argument in arguments if isinstance(argument, nodes.Each)]
    swaps = {a: b for a, b in _stand_ins(arguments).items() if trees.head_of(a) not in sliced}
    with suppress(ValueError):
        lhs, rhs = replaced(naming.lhs, swaps), replaced(naming.rhs, swaps)
        new = [getattr(letter, "sliced", letter) for letter in swaps.values()]
        general = [letter for letter in (*general, *new) if letter in free_in(lhs, rhs)]
        return Hypothesis(lhs, "==", rhs, outermost_first(indices_in(lhs, rhs)), tuple(general))
    return Hypothesis(naming.lhs, "==", naming.rhs, naming.limits, tuple(general))


def _reads_more(naming: Hypothesis, letter: Name) -> bool:
    """Whether the right side reads entries of a sequence that are no arguments of the name."""
    arguments = name_and_arguments(naming.lhs)[1]
    rest = _apart_from(arguments, naming.rhs)
    if not isinstance(letter, nodes.Sequence) or not trees.reads(rest, letter):
        return False
    low, high = letter.positions
    runs = [a.span for a in arguments if isinstance(a, nodes.Each) and a.sliced == letter]
    spans = [(low, runs[0][0] - 1), (runs[0][1] + 1, high)] if runs else [(low, high)]
    outside = (span for span in spans if (span[0] - span[1]).expand() != 1)
    return any(changes(rest, nodes.slice_of(letter, *span)) for span in outside)


def changes(tree: sp.Basic, mover: sp.Basic) -> bool:
    """Whether the tree may change with a letter, an entry or a slice."""
    letter, entry = trees.moved_by(mover), trees.whole_of(mover)
    if not isinstance(letter, nodes.Sequence) or mover == letter:
        return letter in trees.free(tree)
    if isinstance(entry, nodes.Each):
        entry = nodes.Entry(letter, new_index("#", *entry.span))
    # The tree's own indices run over their ranges, whatever the entry's are.
    own = {i: new_index(f"{i.name}#", low, high) for i, low, high in indices_in(entry)}
    is_constant = Claim(tree, sp.S.Zero, "shifted", (replaced(entry, own),), ())
    return trees.reads(tree, letter) and effort(is_constant) is None


def ties_down(fact: Hypothesis, mover: sp.Basic) -> bool:
    """Whether the fact speaks of the present value of a letter, an entry or a slice."""
    parts = (fact.lhs, fact.rhs, *(end for _, *span in fact.limits for end in span))
    return fact.pins(trees.moved_by(mover)) and any(changes(part, mover) for part in parts)


def unfolded(tree: sp.Basic, definition: Hypothesis) -> sp.Expr | None:
    """What the definition says that the tree means; None if it defines something else."""
    name, formals = name_and_arguments(definition.lhs)
    head, actuals = name_and_arguments(tree)
    if head != name or len(formals) != len(actuals):
        return None
    swaps = {old: new for old, new in zip(formals, actuals, strict=True) if old != new}
    vectors = {old.sliced: new for old, new in swaps.items() if isinstance(old, nodes.Each)}
    taken = {*swaps, *free_in(*swaps.values())}

    def read(part: sp.Basic, scope: dict[sp.Basic, sp.Basic]) -> sp.Basic:
        if part in scope:
            return scope[part]
        if isinstance(part, nodes.Entry) and part.sequence in vectors:
            return nodes.Component(vectors[part.sequence], read(part.position, scope))
        if isinstance(part, nodes.Event):
            return rebuilt(part, [part.variable, read(part.where, scope), read(part.value, scope)])
        if isinstance(part, BINDERS):  # whose letter must capture none of the arguments'
            bound = taken.intersection(limit[0] for limit in part.args[1:])
            scope = scope | {s: sp.Symbol(f"{s.name}'", **s.assumptions0) for s in bound}
        return rebuilt(part, [read(inner, scope) for inner in part.args])

    return read(definition.rhs, swaps)
