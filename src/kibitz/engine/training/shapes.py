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
    setup = Setup(game, (Agent(RANDOM, None),))

    def host() -> FeatureHost:
        with suppress(OutsideSubset):
            return NativeFeatures(setup, secrets)
        return PythonFeatures(setup, secrets)

    with PLAYING:
        return cached(game, "shapes for learning", lambda: survey(host(), foresees_names=False))
