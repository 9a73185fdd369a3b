"""The instances of the hypotheses at one point: imposing them, and confirming them afterwards."""

from collections.abc import Iterator

import sympy as sp

from nbutils.proof.errors import Undefined
from nbutils.proof.numeric import arithmetic, definitions
from nbutils.proof.numeric.arithmetic import Carrier, Value
from nbutils.proof.numeric.evaluator import At, Env, Evaluator, Reader
from nbutils.proof.numeric.search.assignment import Assignment
from nbutils.proof.numeric.search.solver import Constraint, Solver
from nbutils.proof.syntax import nodes, trees
from nbutils.proof.syntax.claims import Hypothesis

MAX_PASSES = 4

Choice = dict[tuple[nodes.Sequence, tuple[Value, ...]], int]


class _Unchosen(Exception):
    """An entry was read that has no value yet: `args` are (sequence, position)."""


def impose(solver: Solver, given: list[Hypothesis]) -> None:
    """Make every hypothesis hold at every point, or raise Undefined."""
    for _ in solver.values.at_each_point():
        for rule in sorted(given, key=lambda rule: (rule.defined is not None, rule.op != "==")):
            for constraint in constraints(solver.values, rule):
                solver.require(constraint)
    if solver.solved:
        solver.confirm_all()


def constraints(values: Assignment, rule: Hypothesis) -> Iterator[Constraint]:
    """The rule at each value of its indices. A general number has the one value that it drew."""
    evaluator, target = values.evaluator, rule.defined
    is_table = isinstance(target, nodes.Probability) and target.is_discrete
    is_applied_when_read = target is not None and (values.plan.is_relaxed or not is_table)
    shape = trees.common_shape(rule.lhs, rule.rhs)
    for indexed in evaluator.loops(rule.limits, values.point):
        every = [indexed] if is_applied_when_read else for_every_outcome(evaluator, rule, indexed)
        for env in every:
            yield from (
                instance(evaluator, rule, env, at) for at in evaluator.components(shape, env)
            )


def instance(evaluator: Evaluator, rule: Hypothesis, env: Env, at: At) -> Constraint:
    """One component of the rule, in one environment."""

    def residual() -> Value:
        if rule.defined is None:
            return evaluator.value(rule.lhs, env, at) - evaluator.value(rule.rhs, env, at)
        given = evaluator.value(rule.defined, env, at)
        implied = definitions.right_side(evaluator, rule, env, at)
        is_plain = not any(isinstance(value, Carrier) for value in (given, implied))
        return 0 if is_plain and arithmetic.are_identical(given, implied) else given - implied

    return Constraint(rule.op, residual)


def for_every_outcome(evaluator: Evaluator, rule: Hypothesis, env: Env) -> Iterator[Env]:
    """`env` with each choice of the entries that the rule reads of its discrete sequences."""
    general = list(filter(_is_discrete_sequence, rule.general))
    waiting: list[Choice] = [{}]
    while waiting:
        chosen = waiting.pop()
        evaluator.spend(1)
        try:
            if general:
                _read(evaluator, rule, env | {s: _reader(s, chosen) for s in general})
        except _Unchosen as unchosen:
            sequence, where = unchosen.args
            outcomes = evaluator.values_in(sequence.values, env)
            waiting += [chosen | {(sequence, where): value} for value in reversed(outcomes)]
            continue
        inner = env
        for name in dict.fromkeys(name for name, _ in chosen):
            entries = {args: value for (s, args), value in chosen.items() if s == name}
            inner = evaluator.overlay(inner, name, entries)
        yield inner


def _read(evaluator: Evaluator, rule: Hypothesis, env: Env) -> None:
    if isinstance(rule.defined, nodes.Probability):
        evaluator.question(rule.defined, env)
    else:
        evaluator.whole_value(rule.lhs, env)
        evaluator.whole_value(rule.rhs, env)


def _reader(sequence: nodes.Sequence, chosen: Choice) -> Reader:
    def read(args: tuple[Value, ...]) -> int:
        if (sequence, args) not in chosen:
            raise _Unchosen(sequence, args)
        return chosen[sequence, args]

    return Reader(read)


def _is_discrete_sequence(letter: sp.Symbol) -> bool:
    return isinstance(letter, nodes.Sequence) and letter.values is not None


def confirm(solver: Solver, given: list[Hypothesis]) -> None:
    """Raise Undefined unless each value that was read obeys all that is said of it."""
    values, evaluator = solver.values, solver.values.evaluator
    solver.confirm_all()
    for point in values.at_each_point():
        # Solving may have changed a length, and with it the instances that there are.
        for rule in given if solver.solved else ():
            for constraint in constraints(values, rule):
                solver.confirm(constraint)
        varying = values.survey.claim.varying
        found = [(trees.head_of(tree), evaluator.whole_value(tree, point)) for tree in varying]
        found += [(head, value) for (head, _), value in (values.drawn | values.derived).items()]
        if not all(evaluator.is_within(v, trees.values_of(head), point) for head, v in found):
            raise Undefined("a value lies outside its declared range")
    general = [rule for rule in given if rule.general]
    values.is_doubtful |= any(rule.free and _has_untried_letter(rule) for rule in general)
    # An instance may read new values, which have instances of their own.
    for _ in range(MAX_PASSES):
        before = len(values.arguments)
        for rule in general:
            _confirm_where_read(solver, rule, given)
        if len(values.arguments) == before:
            return
    values.is_doubtful = True


def _has_untried_letter(rule: Hypothesis) -> bool:
    """Whether it has a general letter that the arguments on its left side do not determine."""
    target = trees.defined_by(rule.lhs)
    if target is None:
        return not all(map(_is_discrete_sequence, rule.general))
    named = set(trees.free(target))
    if not isinstance(target, nodes.Probability):
        sequences = {letter for letter in named if isinstance(letter, nodes.Sequence)}
        named = sequences | definitions.determined_by(target, rule)
    return not all(letter in named or _is_discrete_sequence(letter) for letter in rule.general)


def _confirm_where_read(solver: Solver, rule: Hypothesis, given: list[Hypothesis]) -> None:
    """Confirm each instance of a general rule that speaks of a value that was read."""
    values, target = solver.values, trees.defined_by(rule.lhs)
    if target is None:
        return
    name = trees.form_of(target)
    others = (other for other in given if other is not rule and other.general)
    rivals = [other for other in others if trees.form_of(trees.defined_by(other.lhs)) == name]
    if isinstance(target, nodes.Probability):  # only one formula can shape a density
        values.is_doubtful |= not target.is_discrete and bool(rivals or rule.op != "==")
        return
    # Beside a formula for the name, a rule binds its other letters at values that were not read.
    if any(other.op == "==" for other in rivals) and rule.free - {trees.head_of(target)}:
        values.is_doubtful = True
    # A name that nothing else constrains can follow its right side wherever that was read.
    is_free = rule.op == "==" and not rivals and trees.head_of(target) not in trees.free(rule.rhs)
    for pattern in [target] if is_free else trees.applications(rule.lhs, rule.rhs):
        head = trees.head_of(pattern)
        if head in rule.general:
            continue
        values.is_doubtful |= not is_free and head in values.read_nearby
        for args in [args for (name, _), args in values.arguments.items() if name == head]:
            env = definitions.match_value(values.evaluator, rule, values.point, args, pattern)
            if env is None:
                continue
            shape = trees.common_shape(rule.lhs, rule.rhs)
            own = [args[len(trees.arguments_of(target)) :]]
            for at in own if pattern == target else values.evaluator.components(shape, env):
                solver.confirm(instance(values.evaluator, rule, env, at))
