"""Finds what must be known of some rules before a network can see them."""

from contextlib import suppress

from kibitz.compiler.errors import OutsideSubset
from kibitz.engine.core.disk_cache import cached
from kibitz.engine.core.interface import Setup
from kibitz.engine.cpython.worker import PLAYING
from kibitz.engine.observation.features.hosts import FeatureHost, NativeFeatures, PythonFeatures
from kibitz.engine.observation.features.shapes import Shapes
from kibitz.engine.observation.features.survey import survey
from kibitz.engine.observation.secrets import Secrets
from kibitz.players.agent import Agent
from kibitz.players.catalogue import RANDOM
from kibitz.rules.game import Game


def find_shapes(game: Game, secrets: Secrets) -> Shapes:
    """The game must be in its starting position."""
    with PLAYING:
        return cached(game, "shapes for learning", lambda: survey(feature_host(game, secrets), foresees_names=False))


def feature_host(game: Game, secrets: Secrets) -> FeatureHost:
    setup = Setup(game, (Agent(RANDOM, None),))
    with suppress(OutsideSubset):
        return NativeFeatures(setup, secrets)
    return PythonFeatures(setup, secrets)
