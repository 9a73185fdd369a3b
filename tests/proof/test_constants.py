"""A "∝" or a "+ const" holds at every value of what varies, and for nothing else."""

import pytest
import sympy as sp

from nbutils.proof import (
    Derivative,
    Integral,
    Product,
    StepError,
    Sum,
    assume,
    define,
    distribution,
    exp,
    function,
    integer,
    log,
    p,
    real,
    recall,
    sqrt,
    term,
    variable,
)
from nbutils.proof.statements.audit import audit
from tests.proof.letters import V, a, b, c, d, j, record, s, step, t, u, x

n, z, y, q = integer("n"), real("z"), variable("y", integer("K", 2)), distribution("q")
f, g, e, F = function("f", a), function("g", a), function("e", u), function("F", s[:])
Z, theta = function("Z", depends_on=a)(), function(r"\theta", shape=d)()
L, G = function("L", theta), function("G", a, b)


def shifted(lhs, rhs, varying=a):
    return assume("Up to a term", lhs, rhs, relation="shifted", varying=varying)


def proportional(lhs, rhs, varying):
    return assume("Up to a factor", lhs, rhs, relation="proportional", varying=varying)


def named(part):
    return str(part) if isinstance(part, sp.Basic | int) else ""


SQUARE, BELL = shifted(f(a), a**2), proportional(p(z), exp(-(z**2)), z)
TILT = proportional(p(x[t], given=x[1]), exp(e(x[t])), x[t])


@pytest.mark.parametrize(
    ("lhs", "rhs", "by"),
    [
        (f(a) - f(b), a**2 - b**2, SQUARE),
        (Derivative(f(a), a), 2 * a, SQUARE),
        (f(1) - f(0), 1, step(f(a), a**2 + 7, "shifted", varying=a, by=SQUARE)),
        (f(2) - f(1), 1, shifted(f(n), n, n)),
        (f(a) / f(b), 1, proportional(1, f(a), a)),
        (g(b) - g(a) + 1, 1, shifted(f(a), f(a) + g(a))),
        (Derivative(log(q(z)), z), -2 * z, [proportional(p(z), q(z), z), BELL]),
        (Derivative(Z, a), 2 * a, shifted(Z, a**2)),
        (Derivative(L(theta), theta), 2 * theta, shifted(L(theta), theta @ theta, theta)),
        (Derivative(log(p(z)), z), -2 * z, BELL),
        (p(z), exp(-(z**2)) / Integral(exp(-(z**2)), z), BELL),
        (log(p(z)) - log(p(z.at(0))), -(z**2), shifted(log(p(z)), -(z**2), z)),
        (p(x[t], given=x[1]), exp(e(x[t])) / Sum(exp(e(u)), u), TILT),
        (p(x[t].at(0), given=x[1]) / p(x[t], given=x[1]), exp(e(0) - e(x[t])), TILT),
        (p(y), exp(a * y) / Sum(exp(a * y), y), proportional(p(y), exp(a * y), y)),
    ],
    ids=named,
)
def test_a_constant_cancels_between_values_and_under_a_slope_or_a_total(lhs, rhs, by):
    result = step(lhs, rhs, by=by)
    assert not audit(result.formula).fault and "const" not in record(result)["condition"]
    with pytest.raises(StepError):
        step(lhs, 2 * rhs, by=by)


def test_a_step_with_a_constant_may_read_another_value():
    assert step(f(2 * a), 4 * a**2, "shifted", varying=a, by=SQUARE)


def on_one_side():
    return step(f(a), a * sqrt(a**2), "shifted", varying=a, by=SQUARE, given=a > 0)


def at_one_value():
    return step(f(a), a**2 + 1, "shifted", varying=a, by=assume("Here", f(a), a**2))


@pytest.mark.parametrize(
    ("lhs", "rhs", "by"),
    [
        (f(1) - f(0), 1, at_one_value),
        (f(1) - f(0), 1, lambda: recall("written-out", f(a), a, relation="shifted", varying=a)),
        (f(0) - f(-1), 1, on_one_side),
        (b * (f(b) - f(1)), 1 - b, lambda: shifted(f(a), 1 / a)),
        (b * (f(b) - f(1)), 1 - b, lambda: [shifted(f(a), g(a)), define("g", g(a), 1 / a)]),
        (f(2) - f(1), 1, lambda: shifted(f(n), n + integer("k", 1, n), n)),
        (f(1) - f(0), 1, lambda: shifted(f(n), n, n)),
        (f(1) - f(0), 1, lambda: shifted(f(s[1]) + s[j], s[1], s[1])),
        (G(a, 1) - G(a, b), a - a * b, lambda: shifted(G(a, b), a * b)),
        (Derivative(G(a, b), b), a, lambda: shifted(G(a, b), a * b)),
        (
            p(x[t], given=x[1].at(0)) / p(x[t].at(0), given=x[1].at(0)),
            exp(e(x[t]) - e(0)),
            lambda: TILT,
        ),
    ],
    ids=[
        "a hypothesis about one value",
        "hypotheses that are not known",
        "a condition",
        "a pole",
        "a pole behind a name",
        "the end of a range",
        "outside the letter's range",
        "an entry under another name",
        "another letter",
        "a slope by another letter",
        "another condition",
    ],
)
def test_it_is_stretched_no_further(lhs, rhs, by):
    with pytest.raises(StepError):
        step(lhs, rhs, given=a > 0, by=by())


@pytest.mark.parametrize(
    ("lhs", "rhs", "by"),
    [
        (p(z), exp(-(z**2)) / sqrt(term(sp.pi)), BELL),
        (p(x[t]), 1 / V, proportional(p(x[t]), 1, x[t])),
        (log(p(x[t])), log(q(x[t])), shifted(log(p(x[t])), log(q(x[t])), x[t])),
        (Derivative(F(s[:]), s[1]), 2 * s[1], shifted(F(s[:]), s[1] ** 2, s[1])),
        (f(2) - f(1), -term(1) / 2, shifted(f(a), 1 / a)),
        (b, c, [shifted(f(a), a * b), shifted(f(a), a * c)]),
        (b, 2, [shifted(f(a), a * b), define("f", f(a), 2 * a + 1)]),
        (Derivative(g(a), a), 2 * a, [shifted(f(a), g(a)), SQUARE]),
        (b, 0, [BELL, proportional(p(z), exp(-((z - b) ** 2)), z)]),
        (p(z), exp(-(z**2)) / sqrt(term(sp.pi)), shifted(-log(p(z)), z**2, z)),
        (q(z), p(z), proportional(q(z) / p(z), 1, z)),
    ],
    ids=named,
)
def test_a_true_step_that_is_out_of_reach_is_not_called_wrong(lhs, rhs, by):
    with pytest.raises(StepError, match="could not be proved"):
        step(lhs, rhs, by=by)


def test_the_usual_slips_keep_their_counterexamples():
    votes = p(x[t]) * Product(p(x[j], given=x[t]), j)
    naive = proportional(p(x[t], given=x[1 : t - 1]), votes, x[t])
    for slip in (
        lambda: step(f(a), a**2, by=SQUARE),
        lambda: step(f(a) - f(b), a - b, by=SQUARE),
        lambda: step(p(z), exp(-(z**2)), by=BELL),
        lambda: step(naive.lhs, votes, by=naive),
        lambda: step(naive.lhs, votes * p(x[t]), "proportional", varying=x[t], by=naive),
    ):
        with pytest.raises(StepError, match="is wrong"):
            slip()
