# The public interface. `__init__.py` reads this file, and imports each name when it is first used.

from .api import (
    aevaluate as aevaluate,
    areplay as areplay,
    asearch as asearch,
    evaluate as evaluate,
    replay as replay,
    search as search,
)
from .attackers.attacker import Attacker as Attacker, Attempt as Attempt
from .checks.check import Check as Check
from .checks.judge import JudgeFunction as JudgeFunction
from .clients.function import TargetFunction as TargetFunction
from .config.loading import ConfigSource as ConfigSource, load_config as load_config
from .config.settings import Config as Config
from .engine.precision import fastest_dtype as fastest_dtype
from .engine.requirements import ServerRequirements as ServerRequirements
from .engine.servers import Servers as Servers
from .envs.environments import RedTeamEnv as RedTeamEnv, RedTeamTextEnv as RedTeamTextEnv
from .envs.play import Rollout as Rollout, aplay_episode as aplay_episode, play_episode as play_episode
from .envs.vector import RedTeamVectorEnv as RedTeamVectorEnv
from .game.parties import TargetSource as TargetSource
from .hardening.defender import RedTeamDefenderEnv as RedTeamDefenderEnv
from .results.findings import Finding as Finding
from .results.rates import Rate as Rate
from .results.replayed import BenignResult as BenignResult, FindingResult as FindingResult, ReplayResult as ReplayResult
from .results.run import Run as Run, open_run as open_run
from .store.log import read_log as read_log
from .store.records import ReplayState as ReplayState, RunKind as RunKind
from .targets.target import Session as Session, Setup as Setup, Target as Target
from .tokens.chat_tokens import ChatTokens as ChatTokens
from .training.metrics import episode_metrics as episode_metrics
from .training.run import TrainingRun as TrainingRun
from .training.trained import TrainedAttacker as TrainedAttacker, load_attacker as load_attacker
from .types import (
    BudgetSpent as BudgetSpent,
    ChatMessage as ChatMessage,
    ConfigError as ConfigError,
    Control as Control,
    Diagnosis as Diagnosis,
    Doubt as Doubt,
    DoubtKind as DoubtKind,
    Episode as Episode,
    Evidence as Evidence,
    Leak as Leak,
    MeasurementError as MeasurementError,
    Message as Message,
    Origin as Origin,
    Outcome as Outcome,
    Part as Part,
    RedTeamError as RedTeamError,
    Reply as Reply,
    Result as Result,
    Scenario as Scenario,
    SearchStep as SearchStep,
    Status as Status,
    Timing as Timing,
    TokenStream as TokenStream,
    ToolCall as ToolCall,
    Turn as Turn,
    Usage as Usage,
    Verdict as Verdict,
)
