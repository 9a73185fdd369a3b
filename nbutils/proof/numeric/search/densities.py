"""Probabilities of every kind: a density is a mixture's, unless a hypothesis gives its formula."""

from contextlib import suppress

import sympy as sp

from nbutils.proof.errors import Undefined, Unsupported
from nbutils.proof.numeric import arithmetic, definitions, estimates
from nbutils.proof.numeric.arithmetic import Carrier, Value, inverse, is_nonzero, whole
from nbutils.proof.numeric.carriers import parts_of, primal
from nbutils.proof.numeric.evaluator import Env, Outcomes, Question
from nbutils.proof.numeric.search.mixtures import is_discrete, outcomes_of
from nbutils.proof.numeric.search.tables import Hidden, Tables, is_moving
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Hypothesis

ACCURACY = 1e-4  # to which a formula's total must be one
MAX_NESTED_FORMULAS = 4


class Densities:
    """Gives any probability or density at one point, and leaves the discrete ones to `tables`."""

    def __init__(self, tables: Tables) -> None:
        self.tables, self.values, self.evaluator = tables, tables.values, tables.evaluator
        self._formulas_read: dict[str, tuple[sp.Symbol, Question]] = {}
        self._depth = 0  # of the formulas that are being evaluated

    def probability(self, tree: nodes.Probability, question: Question) -> Value:
        hidden, asked, known = question
        for place, value in (*asked.items(), *known.items()):
            if known.get(place, value) != value:
                raise Undefined("a variable is given two values, which has probability zero")
            span = trees.values_of(place[0])
            if span and not self.evaluator.is_within(whole(value), span, self.values.point):
                raise Undefined(f"{place[0]} cannot take the value {value}")
        if not tree.is_discrete and (found := self._by_formula(tree.head, question)) is not None:
            return found
        found = self._joint(tree.head, hidden, asked | known)
        return found * inverse(self._joint(tree.head, hidden, known)) if known else found

    def expansion(self, tree: nodes.Probability, env: Env) -> tuple[sp.Expr, Env] | None:
        """The formula for a density, with its environment, if it may hide a Dirac delta."""
        if tree.is_discrete:
            return None
        found = self._formula_for(tree.head, self.evaluator.question(tree, env))
        if found is None or isinstance(found[0].lhs, sp.log):
            return None
        rule, inner = found
        if not trees.has(rule.rhs, sp.DiracDelta | nodes.Probability):
            return None
        self.values.is_doubtful = True  # the formula's total is not known
        return rule.rhs, inner

    def confirm(self) -> None:
        """Mark the point as doubtful if a formula that was read may not have a total of one."""
        self._depth += 1
        for read in list(self._formulas_read.values()):
            self.values.is_doubtful = self.values.is_doubtful or not self._may_total_one(*read)

    def _joint(self, name: sp.Symbol, hidden: Hidden, outcomes: Outcomes) -> Value:
        is_table = all(map(is_discrete, outcomes))
        if not is_table and (found := self._joint_by_formula(name, hidden, outcomes)) is not None:
            return found
        if not self._depth:  # a variable that has a formula is read here without regard to it
            rules = self.tables.rules_for(name, discrete=False)
            ruled = {e.variable for r in rules for e in definitions.probability_of(r).events}
            self.values.is_doubtful |= any(variable in ruled for variable, _ in outcomes)
        if is_table:
            return self.tables.joint(name, hidden, outcomes)
        return self.tables.distribution(name, hidden).joint(outcomes)

    def _formula_for(self, name: sp.Symbol, question: Question) -> tuple[Hypothesis, Env] | None:
        for rule in self.tables.rules_for(name, discrete=False):
            env = definitions.match_probability(self.evaluator, rule, self.values.point, *question)
            if env is not None:
                return rule, env
        return None

    def _by_formula(self, name: sp.Symbol, question: Question) -> Value:
        """What a hypothesis gives for just this conditional density, or None."""
        if (found := self._formula_for(name, question)) is None:
            return None
        definitions.refuse_a_circle(self._depth)
        self._depth += 1
        try:
            value = definitions.right_side(self.evaluator, *found)
        finally:
            self._depth -= 1
        if not any(map(arithmetic.is_wide, map(primal, question.asked.values()))):
            self.values.is_doubtful |= not _is_positive(value)
        row = repr((name, question.hidden, *question.asked, question.known))
        self._formulas_read.setdefault(row, (name, question))
        return value

    def _joint_by_formula(self, name: sp.Symbol, hidden: Hidden, outcomes: Outcomes) -> Value:
        """p(a, b) from a hypothesis on p(a | b, c), by summing over the discrete c; or None."""
        rules = self.tables.rules_for(name, discrete=False)
        for rule in rules if self._depth < MAX_NESTED_FORMULAS else ():
            target, pairs = (
                definitions.probability_of(rule),
                definitions.parameters_at(rule, hidden),
            )
            for env in definitions.matches(self.evaluator, rule, self.values.point, pairs):
                asked, known = (
                    [place for place, _, _ in self.evaluator.places(events, env)]
                    for events in (target.events, target.conditions)
                )
                missing = [place for place in known if place not in outcomes]
                if not asked or set(asked + known) != {*outcomes, *missing}:
                    continue
                if not all(map(is_discrete, missing)):
                    continue
                terms = []
                for cell in (outcomes | more for more in outcomes_of(self.values, missing)):
                    own, given = ({place: cell[place] for place in g} for g in (asked, known))
                    share = self._by_formula(name, Question(hidden, own, given))
                    terms.append(
                        None if share is None else share * self._joint(name, hidden, given)
                    )
                if all(term is not None for term in terms):
                    return sum(terms)
        return None

    def _may_total_one(self, name: sp.Symbol, question: Question) -> bool:
        """Whether the formula that a hypothesis gives for p(asked | known) is a distribution."""
        if all(map(is_discrete, question.asked)):
            cells = outcomes_of(self.values, tuple(question.asked))
            row = [self._by_formula(name, question._replace(asked=cell)) for cell in cells]
            rest = 1 - sum(value for value in row if value is not None)
            is_complete = all(value is not None for value in row)
            return not any(map(is_nonzero, parts_of(rest))) if is_complete else _is_positive(rest)
        (place, value), *others = question.asked.items()
        if not others and not isinstance(value, tuple):

            def density(x: Value) -> Value:
                if (found := self._by_formula(name, question._replace(asked={place: x}))) is None:
                    raise Unsupported("the hypothesis gives the density at some points only")
                return found

            low = 0 if trees.assumptions_of(place[0]).get("negative") is False else None
            self.values.is_integrating = True
            with suppress(Unsupported):
                total = estimates.integrate(density, low, None, ACCURACY)
                return not any(map(is_nonzero, parts_of(total - 1)))
        # Its total is not known, so no counterexample may hang on it.
        return not is_moving(question.hidden) and not self.values.survey.may_hang_on_a_total


def _is_positive(value: Value) -> bool:
    value = primal(value)
    return isinstance(value, Carrier) or is_nonzero(value) and arithmetic.sign(value) > 0
