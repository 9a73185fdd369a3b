"""What the prover and the evaluator are both asked: a claim, and the hypotheses that it may use."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.errors import NotationError
from nbutils.proof.printing.plain import plain_text
from nbutils.proof.syntax import nodes, relations, trees
from nbutils.proof.syntax.notation import Over, limit_of
from nbutils.proof.syntax.symbols import index as new_index
from nbutils.proof.syntax.terms import Term, expression, unwrap
from nbutils.proof.syntax.trees import Limit


@dataclass(frozen=True)
class Hypothesis:
    """`lhs op rhs` for every index in `limits` (outermost first) and every value of `general`.

    A general letter is a sequence or a symbol, and takes each value that its declaration allows.
    """

    lhs: sp.Expr
    op: str
    rhs: sp.Expr
    limits: tuple[Limit, ...] = ()
    general: tuple[sp.Symbol, ...] = ()

    @property
    def defined(self) -> sp.Basic | None:
        """What the left side names, if this reads as its definition."""
        target = trees.defined_by(self.lhs) if self.op == "==" else None
        return None if target in [index for index, _, _ in self.limits] else target

    @property
    def letters(self) -> set[sp.Symbol]:
        """The indices and the general letters: all that it holds for every value of."""
        return {*self.general, *(index for index, _, _ in self.limits)}

    @property
    def free(self) -> set[trees.Name]:
        ends = [end for _, *span in self.limits for end in span]
        found = {s for tree in (self.lhs, self.rhs, *ends) for s in trees.free(tree)}
        return found - self.letters

    def pins(self, letter: trees.Name) -> bool:
        """Whether this speaks of one particular value of the letter."""
        if not isinstance(letter, nodes.Sequence):
            return letter in self.free
        parts = (self.lhs, self.rhs, *(end for _, *span in self.limits for end in span))
        return letter in self.free and any(trees.reads(part, letter) for part in parts)

    def __str__(self) -> str:
        ranges = "".join(" for {} = {}..{}".format(*map(plain_text, k)) for k in self.limits)
        is_kind = self.op in ("real", "whole")
        said = f"to be a {self.op} number" if is_kind else f"{self.op} {plain_text(self.rhs)}"
        return f"{plain_text(self.lhs)} {said}{ranges}"


@dataclass(frozen=True)
class Claim:
    """That two sides are related wherever `given` holds. Any constant is free of `varying`."""

    lhs: sp.Expr
    rhs: sp.Expr
    relation: str
    varying: tuple[sp.Expr, ...]
    given: tuple[Hypothesis, ...]

    @property
    def asked(self) -> "Claim":
        """The claim in the form that the prover and the evaluator take."""
        if self.relation == "at most":
            return replace(self, lhs=self.rhs, rhs=self.lhs, relation="at least")
        shape = trees.common_shape(self.lhs, self.rhs)
        if self.relation != "proportional" or not shape:
            return self
        # Vectors are proportional by one factor, which is therefore free of the component too.
        axes = [new_index(f"component {k}", *span) for k, span in enumerate(shape, 1)]
        lhs, rhs = (
            Term(side)[tuple(axes)].tree if trees.shape_of(side) else side
            for side in (self.lhs, self.rhs)
        )
        return replace(self, lhs=lhs, rhs=rhs, varying=(*self.varying, *map(unwrap, axes)))


def both_sides(relations: Iterable[Any]) -> list[sp.Expr]:
    """The left side and the right side of each claim, hypothesis or line."""
    return [side for relation in relations for side in (relation.lhs, relation.rhs)]


def claim_that(lhs: sp.Expr, op: str, rhs: sp.Expr, given: tuple[Hypothesis, ...] = ()) -> Claim:
    """What a hypothesis would say, as a claim. `op` may also be "real" or "whole"."""
    if op == "<":
        return Claim(rhs, lhs, "above", (), given)
    return Claim(lhs, rhs, relations.BY_OP[op].name if op in relations.BY_OP else op, (), given)


def for_all(equation: sp.Rel | Hypothesis, *limits: Over) -> Hypothesis:
    """A hypothesis for every index in a range, and only there.

    >>> from sympy import Eq, Function, Sum, symbols
    >>> from nbutils import for_all, verify
    >>> j, n = symbols("j n", integer=True, positive=True)
    >>> s = Function("s")
    >>> zero = for_all(Eq(s(j), 0), (j, 1, n))
    >>> verify(Sum(s(j), (j, 1, n)), 0, given=[zero]).status
    'proved'
    >>> verify(Sum(s(j), (j, 1, n + 1)), 0, given=[zero]).status
    'refuted'
    """
    if not limits:
        raise NotationError("for_all needs at least one limit, such as (j, 1, n)")
    inner = hypothesis_of(equation)
    parsed = [(i, expression(low), expression(high)) for i, low, high in map(limit_of, limits)]
    ordered = outermost_first([*parsed, *inner.limits])
    return Hypothesis(inner.lhs, inner.op, inner.rhs, ordered, inner.general)


def outermost_first(limits: list[Limit]) -> tuple[Limit, ...]:
    """The limits, each after those whose index its range mentions."""
    if len({index for index, _, _ in limits}) < len(limits):
        raise InputError("an index is given two ranges")
    ordered: list[Limit] = []
    waiting = list(limits)
    while waiting:
        indices = {index for index, _, _ in waiting}
        ready = [lim for lim in waiting if not indices & {*trees.free(lim[1]), *trees.free(lim[2])}]
        if not ready:
            raise InputError("the ranges of these indices depend on each other in a circle")
        ordered += ready
        waiting = [limit for limit in waiting if limit not in ready]
    return tuple(ordered)


def hypothesis_of(fact: object) -> Hypothesis:
    """What the caller passed as a condition, as a hypothesis."""
    if isinstance(fact, Hypothesis):
        return fact
    if isinstance(fact, bool):
        raise NotationError(f"a hypothesis is the Python value {fact}: write Eq(a, b), not a == b")
    tree = unwrap(fact)
    if tree is sp.true or tree is sp.false:  # SymPy decided the relation as it was built
        return Hypothesis(sp.S.Zero, "==", sp.S.Zero if tree else sp.S.One)
    if not isinstance(tree, sp.Rel):
        raise NotationError(f"a hypothesis is an Eq, an inequality or for_all(...), not {tree}")
    lhs, rhs = expression(tree.lhs), expression(tree.rhs)
    trees.common_shape(lhs, rhs)
    return Hypothesis(lhs, tree.rel_op, rhs)
