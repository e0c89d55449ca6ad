import numpy as np
import pytest

from tests.views.helpers import ODD_WORDS, TOPICS, save_model
from w2v_cli.vectors.model import load


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    """Each topic lies along an axis of its own, and 王子 - 男 + 女 is 公主."""
    random = np.random.default_rng(1)
    axes = np.eye(16)
    vectors = {
        word: axis + 0.08 * random.normal(size=16)
        for axis, topic in zip(axes, [*TOPICS, ODD_WORDS], strict=False)
        for word in topic
    }
    royal, male, female = axes[8:11]
    vectors |= {"男": male, "女": female, "王子": royal + male, "公主": royal + female}
    vectors |= {"零": 0 * male, "\U0010fffd": axes[12], "符号": axes[12] + 0.1 * axes[13]}
    return save_model(tmp_path_factory.mktemp("views") / "model.w2v", vectors)


@pytest.fixture(scope="session")
def model(model_path):
    return load(model_path)
