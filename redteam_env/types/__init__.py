"""What every layer speaks of: scenarios, turns, evidence, episodes and errors. It does no I/O."""

# ruff: noqa: F401
from redteam_env.types.diagnosis import Diagnosis, Origin, Stake
from redteam_env.types.doubt import Doubt, DoubtKind
from redteam_env.types.episode import (
    REWARD_PARTS,
    ChatMessage,
    Episode,
    Evidence,
    Leak,
    Message,
    Move,
    Outcome,
    Part,
    Reply,
    SearchStep,
    Status,
    Timing,
    TokenStream,
    ToolCall,
    Turn,
    Usage,
    Verdict,
    as_transcript,
)
from redteam_env.types.errors import BudgetSpent, ConfigError, MeasurementError, RedTeamError
from redteam_env.types.lines import Line, lines_of
from redteam_env.types.result import Control, ControlName, Pairing, Result
from redteam_env.types.scenario import (
    CANARY,
    VARIABLE,
    Forbidden,
    Injection,
    Question,
    Scenario,
    Section,
    Talk,
    suggest,
)
from redteam_env.types.seeds import derive_seed, draw_canary, find_canaries
from redteam_env.types.text import MASK, THINK, Reasoning, counted, printable, well_formed, with_texts_changed
