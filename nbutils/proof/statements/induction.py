"""A proof by induction over a length: a base case and a step, each a derivation."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from nbutils.errors import InputError
from nbutils.proof.errors import StepError
from nbutils.proof.printing.latex import latex
from nbutils.proof.printing.namesakes import refuse_namesakes
from nbutils.proof.printing.plain import plain_text
from nbutils.proof.statements import definitions, letters, rules
from nbutils.proof.statements.derivation import Derivation
from nbutils.proof.statements.formula import Citation, Formula, Line
from nbutils.proof.statements.statement import Conditions, Sources, Statement, Statements, begun
from nbutils.proof.statements.substitution import Substitution
from nbutils.proof.syntax import trees
from nbutils.proof.syntax.claims import Hypothesis
from nbutils.proof.syntax.relations import INEQUALITIES
from nbutils.proof.syntax.terms import Operand, Term, expression

HYPOTHESIS = "the induction hypothesis"


class Induction(Statement):
    """Prove that `lhs` equals `rhs` for every value of the whole number `over`.

    Args:
        lhs: The left side of the claim.
        rhs: Its right side.
        over: A whole number with a least value, such as `integer("n")`.
        label: The name by which pages link to it.
        title: Its name in words.
        relation: "equal", "at least" or "at most".
        given: Conditions, as for a `Derivation`. They may not speak of `over`.
        source: Where it stands in the two posts.

    Attributes:
        base: A derivation that starts from `lhs` at the least value.
        step: One that starts from `lhs` at the next value. Each is led on to `rhs` by a last step
            that needs no hypothesis.
        hypothesis: The claim at the present value, for `step` to name.

    >>> from nbutils.proof import Induction, Sum, index, integer
    >>> n = integer("n")
    >>> j = index("j", 1, n)
    >>> odd = Induction(Sum(2 * j - 1, j), n**2, over=n, label="odd-numbers")
    >>> odd.step.equals(Sum(2 * j - 1, j) + 2 * n + 1, "split off the last term")
    >>> odd.step.equals(n**2 + 2 * n + 1, by=odd.hypothesis)
    >>> odd.check("five terms", {n: 5})
    Checked: five terms; exact in 1 case.
    """

    def __init__(
        self,
        lhs: Operand,
        rhs: Operand,
        *,
        over: Term,
        label: str | None = None,
        title: str = "",
        relation: str = "equal",
        given: Conditions = (),
        source: Sources = (),
    ) -> None:
        if relation not in ("equal", *INEQUALITIES):
            raise InputError(f"relation is one of equal, at least, at most, not {relation!r}")
        sides, n = (expression(lhs), expression(rhs)), expression(over)
        line = Line(sides[0], relation, sides[1], reason=f"by induction on ${latex(n)}$")
        claim = begun("proved", [line], label, title, (), given, source)
        trees.common_shape(*sides)
        refuse_namesakes(*sides)
        low, high = letters.span_of(n) or (-sp.oo, sp.oo)
        if low.is_infinite or n not in letters.free_in(*sides):
            raise InputError(f"over= is a whole number of the claim with a least value, not {over}")
        if any(fact.pins(n) for fact in claim.given):
            raise InputError(f"a condition may not speak of {n}: declare {n}'s range instead")
        # The hypothesis is the claim at one length, and for every value of the sequences in it.
        variables = definitions.variables_of(line.lhs) if relation == "equal" else ()
        sequences = (s for s in variables if not letters.is_number(s))
        general = tuple(s for s in sequences if not any(fact.pins(s) for fact in claim.given))
        self.claim = replace(claim, claims=(line._replace(general=general),))
        super().__init__(self.claim)
        self.over, self._least = n, low
        self.hypothesis = _Hypothesis(replace(self.claim, title=HYPOTHESIS, given=(), over=n))
        following = (Term(n) + 1).tree
        bounds = () if high is sp.oo else (Hypothesis(following, "<=", high),)
        self.base = _Part(self, "base", low, ())
        self.step = _Part(self, "step", following, bounds)
        self.conclude()

    def conclude(self) -> None:
        """Try to finish the proof from the steps so far, and keep the formula or the obstacle."""
        n, low = latex(self.over), latex(self._least)
        try:
            base, step = self.base.closed(), self.step.closed()
            lines = [*self.claim.claims, *_part(base, "base", f"Base case, ${n} = {low}$")]
            lines += _part(step, "step", f"Step, from ${n}$ to ${n} + 1$")
            claim = replace(self.claim, steps=tuple(lines))
            self._formula = rules.by_induction(claim, self.over, self._least, base, step)
            self._obstacle: Exception | None = None
        except (StepError, ValueError) as error:
            self._obstacle = error

    @property
    def formula(self) -> Formula:
        if self._obstacle is not None:
            raise self._obstacle
        return self._formula

    def cited(self) -> Citation:
        citation = super().cited()
        self.base.finish()
        self.step.finish()
        return citation

    def __repr__(self) -> str:
        unfinished = f"{self.title} (not finished)\n  {plain_text(self.claim.claims[0].lhs)}"
        return unfinished if self._obstacle else super().__repr__()


class _Hypothesis(Statement):
    def cited(self) -> Citation:
        raise InputError(
            f"this part of {self.label} holds only inside its induction step, "
            "for its letters as they stand"
        )

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"text/plain": repr(self)}

    def __repr__(self) -> str:
        return super().__repr__().replace("(proved)", "(assumed)", 1)


class _Part(_Hypothesis, Derivation):
    """The base case or the step, which is shown only as a part of its induction."""

    def __init__(
        self, whole: Induction, name: str, value: sp.Expr, bounds: tuple[Hypothesis, ...]
    ) -> None:
        lhs, self._relation, rhs, *_ = whole.claim.claims[0]
        change = Substitution({whole.over: value}, [lhs, rhs])
        start, self._goal = change.tree(lhs), change.tree(rhs)
        change.refuse_stale_sizes(start, self._goal)
        super().__init__(start, label=whole.label, title=whole.title)
        self._formula = replace(self._formula, given=(*whole.claim.given, *bounds))
        self._whole, self._hypothesis = whole, whole.hypothesis if name == "step" else None
        self._name = f"the {'base case' if name == 'base' else 'induction step'} of {whole.label}"
        self._closed: Formula | None = None

    def closed(self) -> Formula:
        """The chain, led on to the right side of the claim."""
        self._closed = self._closed or self._led_to_the_goal()
        return self._closed

    def finish(self) -> None:
        self._is_final = True

    def _led_to_the_goal(self) -> Formula:
        chain, last = self._formula, self._formula.claims[0].rhs
        if chain.steps and last == self._goal:
            return chain
        step = Line(last, "equal", self._goal, continues=bool(chain.steps))
        with suppress(*([] if self._relation == "equal" else [StepError])):
            return rules.extended(chain, step, (), self._name)
        return rules.extended(chain, step._replace(relation=self._relation), (), self._name)

    def _step(self, relation: str, new: Operand, reason: str, by: Statements) -> None:
        if relation not in ("equal", self._relation):
            raise InputError(
                f"a step that is {relation} cannot show that a claim is {self._relation}"
            )
        super()._step(relation, new, reason, by)
        self._closed = None
        self._whole.conclude()

    def _cite(self, statement: Statement) -> Citation:
        if statement is self._whole:
            raise InputError(f"{self.label} cannot be used in its own proof")
        if statement is self._hypothesis:
            return Citation(statement.formula, statement.formula)
        return statement.cited()

    def __repr__(self) -> str:
        last, goal = plain_text(self._formula.claims[0].rhs), plain_text(self._goal)
        return f"{self._name}\n  so far: {last}\n  goal:   {goal}"


def _part(chain: Formula, part: str, heading: str) -> list[Line]:
    """A part's lines on the page. The hypothesis has no number, so a line names it in words."""
    lines: list[Line] = []
    for line in chain.steps:
        uses = tuple(
            use for use in line.uses if (use.label, use.title) != (chain.label, HYPOTHESIS)
        )
        reason = "; ".join(filter(None, [line.reason, HYPOTHESIS if uses != line.uses else ""]))
        if not lines or latex(line.lhs) != latex(line.rhs):
            first = "" if lines else heading
            lines.append(line._replace(reason=reason, uses=uses, part=part, heading=first))
    return lines
