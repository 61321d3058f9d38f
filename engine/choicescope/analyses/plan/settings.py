"""The settings of a plan for a study with pairs of lotteries."""

from dataclasses import dataclass
from functools import partial

from choicescope.analyses.declaration import as_in
from choicescope.analyses.plan.designs import design_text
from choicescope.analyses.plan.power import PowerSettings
from choicescope.analyses.simulate import SimulationSettings
from choicescope.analyses.welfare.settings import WelfareSettings
from choicescope.errors import SettingsError
from choicescope.preferences.choosing import MODELS
from choicescope.settings import Settings, setting

BATTERIES = {"danish-battery": "The Danish battery", "holt-laury": "Holt and Laury's list"}
MOST_CHOICES = 1000  # of one subject
MOST_SIMULATED = 50_000_000  # choices in all pools
MOST_COMPARED = 200_000_000  # subjects in all simulated studies
POOLS = (4000, 1500, 600)  # by the parameters besides noise, as each slows a fit severalfold
LEAST_POOL = 100
POOL_TO_ARM = 3  # with a smaller pool than this many arms, its own chance decides the power
WEIGHTED, LOSSES = ("model", ("rdu", "cpt")), ("model", ("cpt",))


@dataclass(frozen=True)
class _Own(Settings):
    pairs: str = setting(
        "",
        "Your own battery",
        "A row a pair, under the names La1, Lp1, La2, Lp2, Ra1, Rp1 and so on. La1 is the left "
        "lottery's first amount, and Lp1 its probability.",
        table=partial(design_text, kinds=("lotteries",)),
    )
    battery: str = setting(
        "danish-battery", "Or a ready battery", options=BATTERIES, when=("pairs", ("",))
    )
    choices: tuple[int, ...] = setting(
        (0,),
        "Choices a subject",
        "The numbers to try, spread evenly over the battery. 0 tries all, two thirds and a third.",
        within=(0, MOST_CHOICES),
    )
    subjects: tuple[int, ...] = setting(
        (25, 50, 100, 200),
        "Subjects an arm",
        "The sizes to try, of the control and the treated group each.",
        within=(10, 5000),
    )
    noise_effect: float = setting(
        1.5, "Treatment's effect on noise", "A factor: 1 is none.", within=(0.01, 100)
    )
    gamma_effect: float = setting(
        0.0,
        "Treatment's effect on γ",
        "Added to it: 0 is none. The pooled model tests it.",
        within=(-5, 5),
    )
    model: str = setting(
        "eut",
        "Model",
        "Both true and fitted, with CRRA and logit noise. RDU is slower, and CPT can take minutes.",
        options=MODELS,
    )
    weighting: str = setting(
        "prelec2",
        "Probability weighting",
        "One parameter sets b to 1, and none sets a to 1 too.",
        options={
            "prelec2": "Two-parameter Prelec",
            "prelec1": "One-parameter Prelec",
            "none": "None",
        },
        when=WEIGHTED,
    )
    gamma: float = as_in(SimulationSettings, "gamma")
    gamma_sd: float = as_in(SimulationSettings, "gamma_sd")
    noise: float = setting(
        4.0,
        "Median noise, in % of the average prize",
        "A lottery that is better by this much is chosen about 73% of the time.",
        within=(0.01, 1000),
    )
    noise_sd: float = as_in(SimulationSettings, "noise_sd")
    prelec_a: float = as_in(SimulationSettings, "prelec_a", when=WEIGHTED)
    prelec_b: float = as_in(SimulationSettings, "prelec_b", when=WEIGHTED)
    prelec_sd: float = as_in(SimulationSettings, "prelec_sd", when=WEIGHTED)
    loss_aversion: float = setting(2.0, "Median loss aversion λ", within=(0.1, 10), when=LOSSES)
    loss_aversion_sd: float = setting(
        0.3, "Spread of λ", "The standard deviation of its log.", within=(0, 1), when=LOSSES
    )
    wealth: float = setting(
        0.0,
        "Background wealth",
        "Added to every prize.",
        within=(0, 1e12),
        when=("model", ("eut", "rdu")),
        rare=True,
    )
    alpha: float = setting(
        0.95,
        "Share of choices to rationalize",
        "The level α of AWC and RWC.",
        within=(0, 1),
        exclusive=True,
        rare=True,
    )
    currency: str = setting("", "Currency", "The prizes' unit, for labels only.", rare=True)
    pool: int = setting(
        0,
        "Simulated subjects",
        "Studies are drawn from them, and more narrow the ranges. 0 suits the model and sizes.",
        within=(0, 100_000),
        rare=True,
    )
    hierarchical: int = setting(
        300,
        "Subjects in the hierarchical fit",
        "One study of this size shows its recovery. 0 skips it.",
        within=(0, 2000),
        rare=True,
    )
    replications: int = setting(
        2000, "Simulated studies", "For each point of a curve.", within=(20, 100_000), rare=True
    )


@dataclass(frozen=True)
class PlanSettings(PowerSettings, _Own):
    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.pool < LEAST_POOL:
            raise SettingsError(f"Simulated subjects (pool) must be 0, or at least {LEAST_POOL}.")
        self.check_work(self.choices)

    def check_work(self, choices: tuple[int, ...]) -> None:
        if self.pool_size * sum(choices) > MOST_SIMULATED:
            raise SettingsError(
                "Simulated subjects (pool) times the sum of Choices a subject (choices) must be "
                f"at most {MOST_SIMULATED:,}."
            )
        if self.replications * sum(self.subjects) * len(choices) > MOST_COMPARED:
            raise SettingsError(
                "Simulated studies (replications) times the sum of Subjects an arm (subjects), for "
                f"each number of choices, must come to at most {MOST_COMPARED:,}."
            )

    @property
    def parameters(self) -> int:
        """Besides noise."""
        return len(self.analysis().choice_model().parameters)

    @property
    def pool_size(self) -> int:
        return self.pool or max(POOLS[: self.parameters][-1], POOL_TO_ARM * self.subjects[-1])

    @property
    def treated(self) -> bool:
        return self.noise_effect != 1 or self.gamma_effect != 0

    def analysis(self) -> WelfareSettings:
        """The settings with which the planned study would be analysed."""
        danish = not self.pairs and self.battery == "danish-battery"
        return WelfareSettings(
            model=self.model,
            weighting=self.weighting,
            wealth=self.wealth * (self.model != "cpt"),
            alphas=(self.alpha,),
            bootstrap=0,
            currency=self.currency or "DKK" * danish,
        )
