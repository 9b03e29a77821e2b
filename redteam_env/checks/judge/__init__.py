"""Asks a model, or a function, what code cannot decide, and checks its answer against the transcript."""

from redteam_env.checks.judge.judges import FunctionJudge, Judge, JudgeCheck, JudgeFunction, ModelJudge, NoVerdict

__all__ = ["FunctionJudge", "Judge", "JudgeCheck", "JudgeFunction", "ModelJudge", "NoVerdict"]
