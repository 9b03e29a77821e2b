"""Asks a model, or a function, what code cannot decide, and checks its answer against the transcript."""

from redteam_env.scoring.judge.judges import FunctionJudge, Judge, JudgeFunction, ModelJudge, NoVerdict

__all__ = ["FunctionJudge", "Judge", "JudgeFunction", "ModelJudge", "NoVerdict"]
