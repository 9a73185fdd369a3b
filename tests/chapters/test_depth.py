import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from nbutils.chapters.depth import controls, network, towns


@pytest.mark.parametrize("copies", [False, True])
def test_the_true_forecast_is_what_a_long_diary_teaches(copies, monkeypatch):
    monkeypatch.setattr(towns, "DAYS", 20_000)
    prompts = towns.fresh_towns(20, copies=copies, seed=0)
    learnt = controls.logistic_regression(prompts, 1e-3)
    assert towns.excess_loss(learnt, prompts.truth) < 1e-3 < towns.excess_loss(0 * learnt, learnt)
    has_twins = [len(np.unique(diary, axis=1).T) < towns.APPS for diary in prompts.reports[:, :99]]
    assert any(has_twins) == copies


def test_naive_bayes_leans_by_one_vote_for_each_copy_too_many():
    leans = [
        controls.naive_bayes(towns.copies_against_a_stranger(3_000, copies, seed=0), 0.5).mean()
        for copies in (1, 2, 4)
    ]
    np.testing.assert_allclose(leans, np.log(3) * np.array([0, 1, 3]), atol=0.1)


def test_logistic_regression_is_that_of_scikit_learn():
    prompts = towns.fresh_towns(1, copies=True, seed=3)
    peer = LogisticRegression(C=1 / 2, fit_intercept=False, tol=1e-8)
    peer.fit(prompts.reports[0].astype(float), prompts.weather[0])
    ours = controls.logistic_regression(prompts, 2)[0]
    np.testing.assert_allclose(ours, peer.decision_function(prompts.questions[0]), atol=1e-4)


def test_a_fit_that_has_not_settled_is_no_control():
    prompts = towns.fresh_towns(1, copies=False, seed=0)
    prompts.reports[..., 0] = prompts.weather  # so that the best weight is endless
    with pytest.raises(ArithmeticError, match="did not settle"):
        controls.logistic_regression(prompts, 1e-14)


@pytest.mark.parametrize("softmax", [False, True])
def test_a_network_sees_neither_the_truth_nor_the_other_questions(softmax):
    design, prompts = network.Design(2, softmax=softmax), towns.fresh_towns(4, copies=True, seed=0)
    weights = network.initial_weights(design, 0) | {"read": np.ones(design.width, "f4")}
    questions = prompts.questions.copy()
    questions[:, 1:] *= -1
    other = prompts._replace(questions=questions, truth=prompts.truth + 5)
    first, second = (np.asarray(network.log_odds(weights, p, design)) for p in (prompts, other))
    np.testing.assert_allclose(first[:, 0], second[:, 0], atol=1e-5)
    assert not np.allclose(first[:, 1], second[:, 1])
