"""`at` puts its values everywhere, captures nothing, and refuses what could make a lemma false."""

import pytest
import sympy as sp

from nbutils.proof import (
    Derivative,
    Integral,
    Limit,
    Product,
    StepError,
    Sum,
    assume,
    distribution,
    exp,
    function,
    index,
    integer,
    latex,
    p,
    positive,
    real,
    sequence,
    term,
    theorem,
    variable,
)
from tests.proof.letters import a, b, c, d, record, step, u, v, x

n, m, z, r = integer("n"), integer("m"), real("z"), positive("r")
i, j, k = index("i", 1, m), index("j", 1, n), integer("k", 1, n)
y, bit, three = variable("y", integer("K", 2)), variable("y", 2), variable("c", 3)
s, w, W = sequence("s", j), sequence("w", j), sequence("W", i)
f, g, F = function("f", a), function("g", a, b), function("F", s[:])
q, tilted = distribution("q"), distribution(r"\pi", depends_on=a)


def about(line):
    """A lemma whose left side is this line."""
    return step(line, line + 0)


def counts(size, last, relation, bound):
    """A lemma that depends on how many terms its sum has."""
    own = index("i", 1, last(size))
    return step(Sum(1 + 0 * sequence("W", own)[own], own), bound, relation)


@pytest.mark.parametrize(
    ("line", "values", "instance"),
    [
        (F(s[:]), {F(s[:]): Sum(s[j], j)}, Sum(s[j], j)),
        (F(s[:]) + a, {a: 2}, F(s[:]) + 2),
        (Product(W[i], i), {W: s[j], i: j}, Product(s[j], j)),
        (Sum(W[i], i), {W: v(u), i: d}, Sum(v(u)[d], d)),
        (Sum(W[i], i), {W: p(y, three, u), i: (y, three, u)}, Sum(p(y, three, u), y, three, u)),
        (f(2 * a), {f(b): b**2}, (2 * a) ** 2),
        (f(2 * a), {f: exp}, exp(2 * a)),
        (p(bit), {bit: 1}, p(bit.at(1))),
        (Sum(p(y), y), {p: q}, Sum(q(y), y)),
        (Derivative(a**2, a), {a: z}, Derivative(z**2, z)),
        (f(n + 1), {n: m - 1}, f(m)),
        (f(n - m), {n: m}, f(0)),
        (f(n + a), {a: b * c}, f(n + b * c)),
    ],
)
def test_an_instance_is_what_one_would_write(line, values, instance):
    assert about(line).at(values).lhs == instance


@pytest.mark.parametrize(
    ("line", "value", "printed"),
    [
        (a * Sum(s[j], j), w[j], r"w_{j} \sum_{j'=1}^{n} s_{j'}"),
        (Limit(a + 1 / r, r, sp.oo), r, r"r + \frac{1}{r'}"),
        (Integral(a * z, (z, 0, 1)), z, r"z\, z'"),
    ],
    ids=["a sum", "a limit", "an integral"],
)
def test_a_bound_letter_makes_way_for_a_value_of_its_name(line, value, printed):
    assert printed in latex(about(line).at(a=value).lhs)


def test_the_letter_of_an_integral_stays_real():
    area = step(Integral(a * z, (z, 0, 1)), a / 2).at(a=z)
    assert not area.lhs.tree.variables[0].is_integer and step(area.lhs, z / 2, by=area)


def test_a_page_names_the_distribution_that_was_put_in():
    total = step(Sum(q(y), y), 1, by=step(Sum(p(y), y), 1).at(p=q))
    assert record(total)["lines"][0]["uses"][0]["at"] == "p = q"


OVER_J = {"W": s[j], "i": j}
INDEFINITE = term(sp.Integral((a * z).tree, z.tree))


@pytest.mark.parametrize(
    ("lemma", "values", "message"),
    [
        (lambda: counts(integer("m", 2), term, "at_least", 2), OVER_J, "range matters"),
        (lambda: counts(integer("m", 1, 3), term, "at_most", 3), OVER_J, "range matters"),
        (lambda: counts(m, lambda size: 2 * size, "at_least", 2), OVER_J, "range matters"),
        (lambda: about(Sum(W[i], i)), OVER_J | {"m": 2}, "range matters"),
        (lambda: about(Sum(W[i], i)), {W: s[j], i: (j, 1, sp.oo)}, "finite range"),
        (lambda: about(Sum(W[i], i)), {W: s[j], i: (j, -sp.oo, 1)}, "finite range"),
        (lambda: about(Sum(W[i], i)), {W: s[1], i: s[:]}, "discrete values"),
        (lambda: about(a * Sum(W[i], i)), {W: p(x[:]), i: x[:], a: x[1]}, "also free"),
        (lambda: about(F(s[:]) + F(w[:])), {F(s[:]): Sum(s[j], j)}, "another sequence"),
        (lambda: about(f(2 * a)), {f: a**2}, "name the arguments"),
        (lambda: about(g(a, b)), {g(a, a): a}, "name the arguments"),
        (lambda: about(p(y)), {p: a}, "only a distribution"),
        (lambda: about(p(x[1])), {x: s}, "random variable"),
        (lambda: about(tilted(y)), {tilted: q}, "has parameters"),
        (lambda: about(Derivative(a * p(y), a)), {p: tilted}, "p is free of a"),
        (lambda: about(Derivative(p(y) * q(y), p(y))), {p: q}, "p varies here"),
        (lambda: about(Derivative(a**2, a)), {a: n}, "only a new letter"),
        (lambda: step(Sum(a * p(x[:]), x[:]), a), {a: x[1]}, "a is free of x"),
        (lambda: step(k, n, "at_most"), {n: 3}, "range of k would change"),
        (lambda: step(p(y), a * p(y), by=assume("Tie", p(y), a * p(y))), {"K": 3}, "every K"),
        (lambda: theorem("t", INDEFINITE, a * z**2 / 2, citation="A book"), {a: z}, "both ends"),
    ],
)
def test_an_instance_that_could_be_false_is_refused(lemma, values, message):
    made = lemma()
    with pytest.raises((ValueError, TypeError), match=message):
        made.at(values)


def test_a_value_meets_its_bounds_as_the_other_values_leave_them():
    below = step(k, n, "at_most")
    assert step(2, 3, "at_most", by=below.at(k=2, n=3))
    with pytest.raises(StepError, match="needs 5 <= 3"):
        step(5, 3, "at_most", by=below.at(k=5, n=3))


def test_a_theorem_keeps_the_bounds_of_its_whole_numbers():
    late = theorem("t", f(integer("n", 3)), 0, citation="A book")
    assert step(f(3), 0, by=late.at(n=3))
    with pytest.raises(StepError, match="needs 1 >= 3"):
        step(f(1), 0, by=late.at(n=1))


def test_a_sign_under_a_sum_over_sequences_is_needed_for_every_sequence():
    h = function("h", a, sign="positive")
    lemma = step(Sum(h(x[1]), x[:]), 0, "at_least").at(h=f)
    with pytest.raises(StepError, match=r"needs f\(x\[1\]\) > 0 for all x"):
        step(Sum(f(x[1]), x[:]), 0, "at_least", given=f(x[1]) > 0, by=lemma)
