"""Sums, logs and the rest, built as written. Each mirrors the SymPy function of its name."""

from typing import TypeAlias, TypeGuard

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.errors import NotationError
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.terms import Operand, Term, term, unwrap
from nbutils.proof.syntax.trees import as_written

#: An index, (index, low, high), an entry or a slice.
Over: TypeAlias = sp.Expr | tuple[Operand, ...]


def log(x: Operand) -> Term:
    """The natural logarithm."""
    return Term(sp.log(unwrap(x), evaluate=False))


def exp(x: Operand) -> Term:
    """The exponential."""
    return Term(sp.exp(unwrap(x), evaluate=False))


def tanh(x: Operand) -> Term:
    """The hyperbolic tangent."""
    return Term(sp.tanh(unwrap(x), evaluate=False))


def sigmoid(x: Operand) -> Term:
    """The logistic function, 1 / (1 + exp(-x))."""
    return Term(nodes.Sigmoid(unwrap(1 / (1 + exp(-term(x)))), unwrap(x)))


def sin(x: Operand) -> Term:
    """The sine."""
    return Term(sp.sin(unwrap(x), evaluate=False))


def cos(x: Operand) -> Term:
    """The cosine."""
    return Term(sp.cos(unwrap(x), evaluate=False))


def factorial(n: Operand) -> Term:
    """n!, for a whole number that is not negative."""
    return Term(sp.factorial(unwrap(n), evaluate=False))


def maximum(a: Operand, b: Operand) -> Term:
    """The larger of two real numbers."""
    return Term(as_written(sp.Max, [unwrap(a), unwrap(b)]))


def minimum(a: Operand, b: Operand) -> Term:
    """The smaller of two real numbers."""
    return Term(as_written(sp.Min, [unwrap(a), unwrap(b)]))


def sqrt(x: Operand) -> Term:
    """The square root."""
    return term(x) ** sp.S.Half


def bracket(x: Operand) -> Term:
    """`x`, printed in brackets even where none are needed."""
    return Term(nodes.Bracket(unwrap(x)))


def Eq(lhs: Operand, rhs: Operand) -> sp.Eq:
    """An equation that stays one, even when its sides are the same."""
    return sp.Eq(unwrap(lhs), unwrap(rhs), evaluate=False)


def indicator(relation: sp.Rel) -> Term:
    """One where `relation` holds and zero elsewhere: `indicator(Eq(y, 1))`, `indicator(j <= i)`."""
    tree = unwrap(relation)
    if not isinstance(tree, sp.Rel):
        raise NotationError(f"an indicator needs a relation such as Eq(y, 1) or j <= i, not {tree}")
    return Term(nodes.Indicator(tree))


def kronecker(i: Operand, j: Operand) -> Term:
    """The Kronecker delta."""
    return Term(as_written(sp.KroneckerDelta, [unwrap(i), unwrap(j)]))


def dirac(x: Operand) -> Term:
    """The Dirac delta of a number, or of a vector."""
    return Term(as_written(sp.DiracDelta, [unwrap(x)]))


def Sum(body: Operand, *limits: Over) -> Term:
    """The sum over each limit, outermost first: an index, (index, low, high), entry or slice."""
    tree = unwrap(body)
    for limit in map(_as_slice, reversed(limits)):
        if _is_slice(limit, discrete=True):
            tree = nodes.SequenceSum(tree, limit.tree)
        else:
            tree = as_written(sp.Sum, [tree, limit_of(limit)])
    return Term(tree)


def Product(body: Operand, *limits: Over) -> Term:
    """The product over each limit, outermost first: an index or (index, low, high)."""
    tree = unwrap(body)
    for limit in reversed(limits):
        tree = as_written(sp.Product, [tree, limit_of(limit)])
    return Term(tree)


def Integral(body: Operand, over: Over) -> Term:
    """The integral over all a symbol's values, over (symbol, low, high), or an entry or slice."""
    over = _as_slice(over)
    if _is_slice(over, discrete=False):
        return Term(nodes.SequenceIntegral(unwrap(body), over.tree))
    if not isinstance(over, tuple):
        over = (over, 0 if unwrap(over).is_nonnegative else -sp.oo, sp.oo)
    return Term(as_written(sp.Integral, [unwrap(body), limit_of(over)]))


def Derivative(body: Operand, *by: Operand) -> Term:
    """The partial derivative by symbols, entries such as `s[k]`, or whole vectors or matrices.

    Its axes are those of `body`, and then those of each variable. So the gradient of a number has
    the shape of its variable, and a Jacobian has a row for each entry of `body`.
    """
    if not by:
        raise NotationError("a derivative needs its letter: write Derivative(a**2, a), say")
    for variable in map(unwrap, by):
        if trees.moved_by(variable) is None:
            raise InputError(
                f"a derivative is by a letter, an entry, a slice or a named vector or matrix, not "
                f"by {variable}: declare a letter for it, and write the function in that letter"
            )
    return Term(as_written(sp.Derivative, [unwrap(body), *(sp.Tuple(unwrap(x), 1) for x in by)]))


def Limit(body: Operand, symbol: Operand, point: Operand) -> Term:
    """The limit as `symbol` falls to `point`, or grows without bound if that is infinity."""
    side = sp.Symbol("-" if unwrap(point) is sp.oo else "+")
    return Term(as_written(sp.Limit, [unwrap(body), unwrap(symbol), unwrap(point), side]))


def each(body: Operand, limit: Over) -> Term:
    """The vector of `body` at each value of an index, to hand to a function as one argument."""
    return Term(nodes.Each(unwrap(body), limit_of(limit)))


def softmax(scores: Operand, over: Over | None = None, *, mask: Operand = 1) -> Term:
    """The softmax along the last axis, or the entry at the index `over` of the softmax over it.

    A `mask` of zeros and ones multiplies the exponentials before they are normalised.
    """
    if over is not None:
        masks = mask if unwrap(mask) == 1 else each(mask, over)
        return softmax(each(scores, over), mask=masks)[limit_of(over)[0]]
    if not trees.shape_of(unwrap(scores)):
        raise InputError(f"{scores} is one number: name the index that the softmax runs over")
    return Term(nodes.Softmax(unwrap(scores), unwrap(mask)))


def expectation(body: Operand, probability: Term) -> Term:
    """The sum of `probability * body` over the variables whose probability it is."""
    if not isinstance(unwrap(probability), nodes.Probability):
        raise NotationError(f"an expectation is taken under a probability, not under {probability}")
    values = [Term(event.value) for event in probability.tree.events]
    total = Sum(probability * body, *values)
    return Term(nodes.Expectation(total.tree, probability.tree, unwrap(body)))


def limit_of(limit: Over) -> sp.Tuple:
    """(index, low, high), from such a tuple or from an index that knows its own range."""
    if isinstance(limit, tuple | list | sp.Tuple):
        parts = tuple(map(unwrap, limit))
    else:
        parts = (unwrap(limit), *(trees.span_of(unwrap(limit)) or ()))
    if len(parts) != 3 or not isinstance(parts[0], sp.Symbol | sp.Idx):
        raise NotationError(
            f"a limit is an index with a range, or (index, low, high), not {limit}: "
            f"write Sum(f, (j, 1, n)), say"
        )
    return sp.Tuple(*parts)


def _as_slice(limit: Over) -> Over:
    """One entry of a sequence is a slice of one position."""
    if not (isinstance(limit, Term) and isinstance(limit.tree, nodes.Entry)):
        return limit
    sequence, where = limit.tree.args
    return Term(nodes.slice_of(sequence, where, where))


def _is_slice(limit: Over, *, discrete: bool) -> TypeGuard[Term]:
    if not (isinstance(limit, Term) and isinstance(limit.tree, nodes.Each)):
        return False
    sliced = limit.tree.sliced
    if sliced is None or (sliced.values is not None) != discrete:
        raise NotationError(
            f"{limit}: sum over a slice of discrete values, integrate over one of reals"
        )
    return True
