from dataclasses import replace

import pytest
import torch

from ontobeam.models.errors import ModelError
from ontobeam.models.training.loop import Recipe, fit

RECIPE = Recipe("none", epochs=3, learning_rate=0.05, checkpoint_seconds=0)


def train(output, stop_after=None, recipe=RECIPE):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(1, 4), torch.nn.Dropout(), torch.nn.Linear(4, 1))
    steps = []

    def loss_of(batch):
        if len(steps) == stop_after:
            raise KeyboardInterrupt
        steps.append(batch)
        return (model(torch.tensor([[batch]])) - 2 * batch).square().sum()

    fit(model, recipe, "data", lambda rng: [rng.random() for _ in range(4)], loss_of, output)
    return model.state_dict(), len(steps)


@pytest.mark.parametrize("stop_after", [1, 4, 6])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, stop_after):
    unbroken, all_steps = train(tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "broken", stop_after)
    resumed, steps = train(tmp_path / "broken")
    assert steps == all_steps - stop_after
    torch.testing.assert_close(resumed, unbroken, atol=0, rtol=0)


def test_a_checkpoint_of_other_settings_is_refused(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, 2)
    with pytest.raises(ModelError, match="other data or settings"):
        train(tmp_path, recipe=replace(RECIPE, seed=1))
