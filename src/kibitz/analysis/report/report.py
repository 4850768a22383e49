"""From the arguments of `report` to its result."""

import math
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from kibitz.analysis.plan import MOST_GAMES, Agents, Number, Plan, make_plan, read_agents, read_count, read_effort
from kibitz.analysis.report.contrasts import contrasts
from kibitz.analysis.report.exact import TOO_LARGE
from kibitz.analysis.report.expert_findings import MOST_FINDINGS, expert_findings
from kibitz.analysis.report.findings import findings_of
from kibitz.analysis.report.game_budget import effort_for
from kibitz.analysis.report.profile import ProfileRequest, full_profile
from kibitz.analysis.report.repeat_command import game_in_a_command, repeat_command
from kibitz.analysis.report.results import PROBLEM, Finding, Profile, Report
from kibitz.analysis.report.seat_counts import by_seat_count, seats_parameter
from kibitz.analysis.report.simultaneous_intervals import Claims, count_claims
from kibitz.analysis.report.tournament import Sizes
from kibitz.analysis.runs.study import Interrupted, Study, TaskProgress, open_study
from kibitz.analysis.variants.grid import Variant, Vary, read_vary, variants
from kibitz.engine.core.streams import STREAM_VERSION
from kibitz.players.catalogue import RANDOM, AgentSource, read_agent
from kibitz.rules.errors import KibitzWarning, UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.loading.open_rules import open_rules
from kibitz.rules.parameters import Settings, read_settings
from kibitz.rules.phrases import listed
from kibitz.version import __version__

MOST_PROFILES = 16
_NEARLY = 0.7  # a setting this long, beside one that was too large to solve, is not tried


def compose(
    sources: Sequence[GameSource],
    *,
    agent: Agents = None,
    agents: Agents = None,
    set: Settings = None,
    vary: Vary = None,
    games: Number = None,
    search_games: Number = None,
    only_these_seats: bool = False,
    seed: Number = None,
    jobs: Number = None,
    engine: str | None = None,
    sigma: Number = None,
    max_steps: Number = None,
    expert: bool = False,
    effort: Number = None,
    progress: TaskProgress | None = None,
    preview: Callable[[Report], None] | None = None,
) -> Report:
    """With `expert`, `preview` is given the findings that need no learning, as soon as they are there."""
    if effort is not None and not expert:
        raise UsageError("only the learned players take an effort\nAdd --expert.")
    # The same seed finds the players that `cards` has trained.
    seed, times_usual = 0 if expert and seed is None else seed, read_effort(effort)
    plan = make_plan(games=games, seed=seed, jobs=jobs, engine=engine, sigma=sigma, max_steps=max_steps)
    searches = None if search_games is None else read_count("search-games", search_games, 0, MOST_GAMES)
    given, settings = read_agents(agent, agents), read_settings(set)
    # An iterator can be read only once.
    if isinstance(vary, Iterable) and not isinstance(vary, str):
        vary = read_vary(vary) if isinstance(vary, Mapping) else list(vary)
    subjects = _subjects(sources, given, settings, vary)
    if expert and len(subjects) > 1:
        raise UsageError(
            "a report with --expert takes one game at one setting\nTo compare, use sweep or diff with -a expert."
        )
    sizes = Sizes(
        None if games is None else plan.games, searches or 0 if expert else searches, effort_for(len(subjects))
    )
    flags = {"games": games, "search_games": search_games, "only_these_seats": only_these_seats, "sigma": sigma}
    flags |= {"engine": engine, "max_steps": max_steps, "expert": expert, "effort": effort, "seed": plan.seed}
    command = repeat_command(sources, given, settings, vary, flags)

    other_counts = len(subjects) == 1 and not only_these_seats and not expert
    player = _ProfileRunner(plan, sizes, progress or (lambda task, played, planned: None))
    try:
        for source, label, variant in subjects:
            player.play(source, label, variant, has_agents=bool(given), other_counts=other_counts)
        if expert:
            if preview is not None:
                preview(_report(player, command, interrupted=False))
            player.review(sources[0], settings, times_usual)
    except KeyboardInterrupt:
        if not player.profiles:
            raise KeyboardInterrupt from None
        raise Interrupted(_report(player, command, interrupted=True)) from None
    return _report(player, command, interrupted=False)


def _subjects(
    sources: Sequence[GameSource], agents: Sequence[AgentSource], settings: Settings, vary: Vary
) -> list[tuple[GameSource, str, Variant]]:
    """Each game at each setting, with its label. All are built once here, so that a slip costs no long run."""
    if not sources:
        raise UsageError("name a game to report on")
    found = []
    for source in sources:
        with open_rules(source, [getattr(each, "func", each) for each in agents if callable(each)]) as rules:
            grid = variants(rules, vary, settings, agents)
            if len(sources) * len(grid) > MOST_PROFILES:
                raise UsageError(
                    f"a report sets up to {MOST_PROFILES} games or settings side by side, not "
                    f"{len(sources) * len(grid):,}\nFor more settings, use sweep."
                )
            for variant in grid:
                rules.build(variant.settings)
                for agent in variant.agents:
                    read_agent(agent, rules)
            found.append((source, rules.name, grid))
    names = [name for _, name, _ in found]
    if len({*names}) < len(names):
        names = [os.fspath(source) if isinstance(source, (str, os.PathLike)) else name for source, name, _ in found]
        names = [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]
    return [
        (source, ", ".join(filter(None, [name * (len(sources) > 1), variant.label])) or name, variant)
        for (source, _, grid), name in zip(found, names, strict=True)
        for variant in grid
    ]


class _ProfileRunner:
    """Plays the profiles one by one, and keeps those that are complete."""

    def __init__(self, plan: Plan, sizes: Sizes, progress: TaskProgress) -> None:
        self.plan, self._sizes, self._progress = plan, sizes, progress
        self.profiles: list[Profile] = []
        self.seat_counts: list[Profile] = []
        self._task = self.subject = ""
        self._warned: set[str] = set()

    def play(self, source: GameSource, label: str, variant: Variant, *, has_agents: bool, other_counts: bool) -> None:
        agents = variant.agents if has_agents or variant.agents != [RANDOM] else None

        def announce(task: str) -> None:
            self._task = f"{label}: {task}"
            self._progress(self._task, 0, 0)

        def count(played: int, planned: int) -> None:
            self._progress(self._task, played, planned)

        def open_at(settings: dict[str, Any]) -> Study:
            return Study(study.rules, settings, self.plan, count)

        with open_study(source, variant.settings, agents or (), self.plan, count) as study:
            unsolved = [
                each for each in self.profiles if (each.game, each.why_not_exact) == (study.rules.name, TOO_LARGE)
            ]
            too_many = min((_NEARLY * each.lineups[0].options.mean for each in unsolved), default=math.inf)
            request = ProfileRequest(label, variant, agents, self._sizes, announce, too_many)
            with self._noted() as warned:
                profile = full_profile(study, request)
            profile.notes.extend(warned)
            self.profiles.append(profile)
            if other_counts and (name := seats_parameter(study.rules, variant.settings, profile.players)):
                with self._noted() as warned:
                    self.seat_counts, notes = by_seat_count(profile, request, name, study.rules, open_at)
                profile.notes.extend(note for note in (*notes, *warned) if note not in profile.notes)

    def review(self, source: GameSource, settings: Settings, effort: float) -> None:
        from kibitz.analysis.report.expert import Reviewer

        self.subject = game_in_a_command(source, settings)
        with open_study(source, settings, (), self.plan, None) as study, self._noted() as warned:
            reviewer = Reviewer(study, self.profiles[0], effort, self._progress)
            try:
                reviewer.run()
            finally:
                self.profiles[0] = reviewer.profile
        reviewer.profile.notes.extend(note for note in warned if note not in reviewer.profile.notes)

    @contextmanager
    def _noted(self) -> Iterator[list[str]]:
        """Warnings belong on the page too. Each is passed on once, however many runs give it."""
        noted: list[str] = []
        with warnings.catch_warnings():
            usual = warnings.showwarning

            def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
                if not issubclass(category, KibitzWarning):
                    usual(message, category, *where, **more)
                elif str(message) not in noted:
                    noted.append(str(message))

            warnings.simplefilter("always", KibitzWarning)
            warnings.showwarning = show
            yield noted
        for message in noted:
            if message not in self._warned:
                self._warned.add(message)
                warnings.warn(message, KibitzWarning, stacklevel=1)


def _report(player: _ProfileRunner, command: str, *, interrupted: bool) -> Report:
    plan, profiles, counts = player.plan, player.profiles, player.seat_counts
    others = [each for each in counts if each.players != profiles[0].players]
    claims = Claims(plan.tail, count_claims([*profiles, *others]))
    names = list(dict.fromkeys(profile.game for profile in profiles))
    findings: list[Finding] = []
    if len(profiles) > 1:
        is_varied = len(names) == 1 and profiles[0].set
        findings += contrasts(profiles, claims, f"the value of {listed(profiles[0].set)}" if is_varied else "the game")
    for profile in profiles:
        review = profile.expert
        findings += expert_findings(profile, review, claims, player.subject) if review else findings_of(profile, claims)
    shown = MOST_FINDINGS if profiles[0].expert else None
    if counts:
        own = next(each.label for each in counts if each not in others)
        compared = contrasts(counts, claims, "the number of players")
        findings += [each for each in compared if [line.about for line in each.evidence] != [own]]
        findings.sort(key=lambda finding: finding.tone != PROBLEM)
    return Report(
        game=listed(names),
        out=None,
        command=command,
        version=__version__,
        seed=plan.seed,
        stream=STREAM_VERSION,
        level=plan.level,
        claims=claims.count,
        interrupted=interrupted,
        findings=findings[:shown],
        more_findings=findings[shown:] if shown else [],
        profiles=profiles,
        seat_counts=counts,
    )
