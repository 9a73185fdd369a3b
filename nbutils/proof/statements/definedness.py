"""What it takes for an expression to have a real value."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations

import sympy as sp

from nbutils.proof.statements import definitions
from nbutils.proof.statements.letters import bare, for_every, free_in, has_a_bare_form, new_index
from nbutils.proof.statements.obligations import is_evident
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Hypothesis
from nbutils.proof.syntax.notation import Sum, cos, exp
from nbutils.proof.syntax.replacing import BINDERS, replaced
from nbutils.proof.syntax.terms import Term
from nbutils.proof.syntax.trees import Name

ZERO = sp.S.Zero
Definitions = tuple[Hypothesis, ...]


@lru_cache(maxsize=8192, typed=True)
def domain(
    tree: sp.Basic, unfolding: Definitions = (), movers: frozenset[Name] = frozenset()
) -> tuple[Hypothesis, ...]:
    """The conditions under which the tree has a value, those of its parts first.

    Args:
        tree: An expression. Its free indices stay free in the conditions.
        unfolding: Definitions. A name has a value where the right side of its definition has one.
        movers: The letters by which the tree is differentiated, in which it must be smooth.
    """
    if isinstance(tree, sp.Derivative):
        movers |= {trees.moved_by(by) for by, _ in tree.variable_count}
    if isinstance(tree, (*BINDERS, sp.Limit)):
        return tuple(_of_binder(tree, unfolding, movers))
    parts = tree.operands if isinstance(tree, nodes.Shorthand) else tree.args
    found = [condition for part in parts for condition in domain(part, unfolding, movers)]
    for definition in unfolding:
        if (meaning := definitions.unfolded(tree, definition)) is not None:
            # The arguments are done. Whatever else it names by this definition would be a circle.
            found += domain(meaning, tuple(d for d in unfolding if d != definition), movers)
    if isinstance(tree, nodes.SequenceSum | nodes.SequenceIntegral):
        found = [for_every(condition, (), [tree.over.sliced]) for condition in found]
    found += _of_node(tree, is_moving=not movers.isdisjoint(trees.free(tree)))
    return tuple(dict.fromkeys(found))


def domain_of(facts: Iterable[Hypothesis], unfolding: Definitions = ()) -> Iterator[Hypothesis]:
    """The conditions under which each fact has a value, wherever it is said to hold."""
    for fact in facts:
        for condition in (*domain(fact.lhs, unfolding), *domain(fact.rhs, unfolding)):
            yield for_every(condition, fact.limits, fact.general)


def has_a_kink(tree: sp.Basic) -> bool:
    """Whether it takes more for the tree to have a slope than to have a value."""
    reals = frozenset(letter for letter in trees.free(tree) if not letter.is_integer)
    return domain(tree, (), reals) != domain(tree)


def _of_node(tree: sp.Basic, is_moving: bool) -> Iterable[Hypothesis]:
    match tree:
        case sp.Pow():
            return _of_power(tree.base, tree.exp, is_moving)
        case sp.log():
            bases = (Hypothesis(base, "!=", sp.S.One) for base in tree.args[1:])
            return [*(Hypothesis(part, ">", ZERO) for part in tree.args), *bases]
        case sp.tan():
            return _nonzero(cos(tree.args[0]).tree)
        case sp.factorial():
            return [Hypothesis(tree.args[0], ">=", ZERO)]
        case nodes.Softmax() if tree.mask != 1:
            weights, limits = _by_entries((exp(tree.scores) * tree.mask).tree)
            return [Hypothesis(Sum(weights, limits[-1]).tree, "!=", ZERO, limits[:-1])]
        case nodes.Event() if tree.is_discrete and tree.value != tree.subject:
            return _within(tree.value, trees.values_of(tree.variable))
        case nodes.Component():
            span = trees.shape_of(tree.array)[0]
            return [] if trees.span_of(tree.position) == span else _within(tree.position, span)
        case sp.Abs() | sp.sign() if is_moving:
            return _nonzero(tree.args[0])
        case nodes.Norm() if is_moving:
            return [Hypothesis(tree, ">", ZERO)]
        case sp.Max() | sp.Min() | sp.Rel() if is_moving:
            pairs = combinations(tree.args, 2)
            gaps = (a if b == 0 else b if a == 0 else (Term(a) - b).tree for a, b in pairs)
            return [condition for gap in gaps for condition in _nonzero(gap)]
    return ()


def _within(value: sp.Expr, span: nodes.Span) -> list[Hypothesis]:
    ends = zip((">=", "<="), span, strict=True)
    return [Hypothesis(value, op, end) for op, end in ends if not end.is_infinite]


def _of_power(base: sp.Expr, exponent: sp.Expr, is_moving: bool) -> list[Hypothesis]:
    """Of the ways in which a power can have a value, the one that asks least of the letters."""
    if exponent.is_Integer:
        return list(_nonzero(base)) if exponent < 0 else []
    is_whole, grows = is_evident(exponent, "whole"), Hypothesis(exponent, ">=", ZERO)
    ways = [list(_nonzero(base)) if is_whole else [Hypothesis(base, ">", ZERO)]]
    if is_evident(exponent, ">=") and (is_whole or not is_moving):
        ways.insert(0, [grows] if is_whole else [grows, Hypothesis(base, ">=", ZERO)])
    for spare in ([s for s in free_in(base, exponent) if has_a_bare_form(s)], []):
        for way in ways:
            if all(is_evident(bare(condition.lhs, spare), condition.op) for condition in way):
                return way
    return ways[0]


def _nonzero(tree: sp.Expr) -> Iterator[Hypothesis]:
    """That no factor of the tree is zero, in any entry."""
    if isinstance(tree, sp.Mul | sp.Pow) or type(tree) is nodes.Bracket:
        for factor in tree.args if isinstance(tree, sp.Mul) else tree.args[:1]:
            yield from _nonzero(factor)
    elif not isinstance(tree, sp.exp) and not (tree.is_Rational and tree != 0):
        entry, limits = _by_entries(tree)
        yield Hypothesis(entry, "!=", ZERO, limits)


def _by_entries(tree: sp.Expr) -> tuple[sp.Expr, tuple[trees.Limit, ...]]:
    """A general entry of a vector or a matrix, and the ranges of its indices."""
    shape = trees.shape_of(tree)
    indices = tuple(new_index("c" + "'" * axis, *span) for axis, span in enumerate(shape, 1))
    return Term(tree)[indices].tree, tuple((index, *index.span) for index in indices)


def _of_binder(tree: sp.Basic, *how: Definitions | frozenset[Name]) -> Iterator[Hypothesis]:
    """Those of the body at every value of the bound letter, and that no range runs backwards."""
    body, *limits = tree.args
    if isinstance(tree, sp.Limit):
        letter, point, side = limits
        ends = (point, sp.oo) if str(side) == "+" else (-sp.oo, point)
        limits = [(letter, *((ZERO, point) if point is sp.oo else ends))]
    elif len(limits) > 1:
        body, limits = trees.as_written(tree.func, tree.args[:-1]), limits[-1:]
    letter, low, high = limits[0] if len(limits[0]) == 3 else (limits[0][0], -sp.oo, sp.oo)
    yield from (*domain(low, *how), *domain(high, *how))
    if isinstance(tree, sp.Integral | sp.Limit):
        # What is written is taken to exist: a limit near its point, an integral across a pole.
        is_limit = isinstance(tree, sp.Limit)
        needed = (
            c for c in domain(body, *how) if c.free != {letter} or not is_limit and c.op != "!="
        )
        yield from _between(letter, low, high, needed)
        return
    if not (low.is_infinite or high.is_infinite):
        yield Hypothesis(high, ">=", low - 1 if low.is_Integer else (Term(low) - 1).tree)
        if (high - low).doit() == -1:
            return
    index = letter if trees.span_of(letter) == (low, high) else new_index(letter.name, low, high)
    for condition in domain(replaced(body, {letter: index}), *how):
        yield for_every(condition, [(index, low, high)])


def _between(
    letter: Name, low: sp.Expr, high: sp.Expr, conditions: Iterable[Hypothesis]
) -> Iterator[Hypothesis]:
    """The conditions at every point of an open interval, which a new letter runs through."""
    is_line = low.is_infinite and high.is_infinite
    new = Term(sp.Symbol(letter.name, **{"real" if is_line else "positive": True}))
    if low.is_infinite:
        point = new if is_line else high - new
    elif high.is_infinite:
        point = low + new if low else new
    else:
        far = new if high == 1 else high * new
        point = (low + far if low else far) / (1 + new)
    for condition in conditions:
        if letter not in condition.free:
            yield condition
        else:
            lhs, rhs = (replaced(s, {letter: point.tree}) for s in (condition.lhs, condition.rhs))
            general = (new.tree, *condition.general)
            yield Hypothesis(lhs, condition.op, rhs, condition.limits, general)
