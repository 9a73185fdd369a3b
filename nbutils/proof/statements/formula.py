"""What a finished statement is: one immutable, closed formula."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import sympy as sp

from nbutils.proof.statements import definitions
from nbutils.proof.statements.letters import free_in, indices_in, is_constant, sides_of, sizes_in
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Hypothesis, both_sides, outermost_first
from nbutils.proof.syntax.relations import BY_NAME, WITH_A_CONSTANT
from nbutils.proof.syntax.terms import Term
from nbutils.proof.syntax.trees import Name


class Use(NamedTuple):
    """A statement that a step names, and the values of its letters as LaTeX."""

    label: str
    title: str
    standing: str
    digest: str
    values: str


class Line(NamedTuple):
    """`lhs relation rhs`, for every value of its free indices and of the letters in `general`.

    A step has a reason and what it uses. One that `continues` a chain does not print its left
    side. In an induction, a step belongs to a `part`: "base" or "step".
    """

    lhs: sp.Expr
    relation: str
    rhs: sp.Expr
    general: tuple[Name, ...] = ()
    reason: str = ""
    uses: tuple[Use, ...] = ()
    continues: bool = False
    part: str = ""
    heading: str = ""


@dataclass(frozen=True)
class Formula:
    """For all its letters: if the conditions and the hypotheses hold, then so do the claims.

    A letter's declared sign or bound is a condition only if the letter is in `declared`.

    Attributes:
        claims: What it says. Only a hypothesis may have several.
        varying: What the constant of a claim or a step is free of.
        given: The conditions that its author wrote, each for every value of its indices.
        side_conditions: What else it takes for every line to have a value.
        declared: The letters whose declarations are among its conditions.
        hypotheses: The unproved statements that it rests on, directly or through other results.
        over: For the hypothesis of an induction, the index at one value of which it is assumed.
        steps: Its proof, as the page shows it.
    """

    label: str
    standing: str
    claims: tuple[Line, ...]
    varying: tuple[sp.Expr, ...] = ()
    given: tuple[Hypothesis, ...] = ()
    side_conditions: tuple[Hypothesis, ...] = ()
    declared: tuple[Name, ...] = ()
    hypotheses: tuple["Formula", ...] = ()
    over: Name | None = None
    steps: tuple[Line, ...] = field(default=(), compare=False)
    title: str = field(default="", compare=False)
    source: tuple[str, ...] = field(default=(), compare=False)
    citation: str = field(default="", compare=False)

    @property
    def relation(self) -> str:
        return self.claims[0].relation

    @property
    def conditions(self) -> tuple[Hypothesis, ...]:
        return (*self.given, *self.side_conditions)

    @property
    def lines(self) -> tuple[Line, ...]:
        """What a page shows."""
        return self.steps or self.claims

    @property
    def chain(self) -> list[Line]:
        """Those lines, but for an induction's base case and step, which are about other lengths."""
        return [line for line in self.lines if not line.part]

    @property
    def is_result(self) -> bool:
        """Whether it holds under its conditions, where a hypothesis would assert them."""
        return self.standing in ("proved", "theorem")

    @property
    def owed(self) -> tuple[Hypothesis, ...]:
        """What a step has to prove before it may use the formula."""
        return self.conditions if self.is_result else self.given

    @property
    def rests_on(self) -> tuple["Formula", ...]:
        """What a step must take as given in order to use it."""
        return self.hypotheses if self.standing == "proved" else (self,)

    @cached_property
    def sides(self) -> list[sp.Expr]:
        """The trees of its claims and conditions."""
        return both_sides(self.claims) + sides_of(self.conditions)

    @cached_property
    def shown(self) -> list[sp.Expr]:
        """Those, and the trees of its steps."""
        return both_sides(self.steps) + self.sides

    @cached_property
    def everything(self) -> list[sp.Expr]:
        """Those, and the trees of what its hypotheses say of its letters."""
        behind = (one for one in self.hypotheses if one.standing != "theorem")
        return [*self.shown, *(side for one in behind for side in one.sides)]

    @cached_property
    def facts(self) -> tuple[Hypothesis, ...]:
        """The claims as `verify` takes them."""
        return tuple(map(self._fact, self.claims))

    @cached_property
    def premises(self) -> list[Hypothesis]:
        """What its hypotheses say of its own letters. A theorem's letters are its own affair."""
        return [f for one in self.hypotheses if one.standing != "theorem" for f in one.facts]

    @cached_property
    def free(self) -> list[Name]:
        """The letters of which a step that uses it learns about one value only."""
        quantified = {
            s for fact in self.facts for s in (*fact.general, *(k[0] for k in fact.limits))
        }
        return [letter for letter in free_in(*self.sides) if letter not in quantified]

    def fixing(self, letter: Name) -> "Formula | None":
        """A hypothesis that speaks of one value of the letter, so that no other may replace it."""
        for one in (one for one in self.rests_on if one.standing != "theorem"):
            if any(fact.pins(letter) for fact in one.facts) or letter in sizes_in(*one.sides):
                return one
        return None

    @cached_property
    def digest(self) -> str:
        """Tells apart two statements that print alike, by their trees and declarations."""
        parts: list[object] = [claim[:3] for claim in self.claims]
        parts.append(self.varying if self.relation in WITH_A_CONSTANT else ())
        parts += [(fact.lhs, fact.op, fact.rhs, fact.limits) for fact in self.conditions]
        if self.standing not in ("proved", "definition"):  # whose author has no say in `general`
            general = [(letter, claim.lhs) for claim in self.claims for letter in claim.general]
            parts += [(s,) for s, _ in general if not isinstance(s, nodes.Sequence)]
            parts += [(s,) for s, lhs in general if s not in definitions.variables_of(lhs)]
        return digest(tuple(parts))

    def _fact(self, claim: Line) -> Hypothesis:
        fixed = [self.over, *free_in(*(part for target in self.varying for part in target.args))]
        indices = [limit for limit in indices_in(claim.lhs, claim.rhs) if limit[0] not in fixed]
        op = BY_NAME[claim.relation].op or "=="
        fact = Hypothesis(claim.lhs, op, claim.rhs, outermost_first(indices), claim.general)
        if claim.relation in WITH_A_CONSTANT:
            return replace(fact, rhs=self._with_constant(claim, fact.limits))
        is_naming = self.standing in ("definition", "choice") and claim.relation == "equal"
        return definitions.for_its_arguments(fact) if is_naming else fact

    def _with_constant(self, claim: Line, limits: Collection[trees.Limit]) -> sp.Expr:
        """The constant is a function of the other indices, and belongs to this claim alone."""
        is_term = claim.relation == "shifted"
        name = nodes.Head.declare(
            "const",
            {"real": True} if is_term else {"nonzero": True},
            starts=(),
            shape=trees.common_shape(claim.lhs, claim.rhs) if is_term else (),
            subscripts=0,
            of=digest((claim.lhs, claim.rhs, self.varying)),
        )
        indices = [index for index, _, _ in limits if index not in self.varying]
        constant = Term(nodes.Apply(name, sp.Tuple(*indices), sp.Tuple()))
        return (Term(claim.rhs) + constant if is_term else Term(claim.rhs) * constant).tree


class Citation(NamedTuple):
    """A statement as a step names it: `formula` is `origin`, or an instance of it at `values`."""

    formula: Formula
    origin: Formula
    values: str = ""

    @property
    def use(self) -> Use:
        origin = self.origin
        return Use(origin.label, origin.title, origin.standing, origin.digest, self.values)


def has_constant(fact: Hypothesis) -> bool:
    return any(map(is_constant, trees.free(fact.rhs)))


def digest(parts: object) -> str:
    return hashlib.sha256(nodes.serialise(parts).encode()).hexdigest()[:16]
