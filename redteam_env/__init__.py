"""Find the conversations that break a chatbot, and train an attacker by RL to find more.

Importing this registers `RedTeam-v0`, `RedTeamText-v0` and `RedTeamDefender-v0` with Gymnasium. The names in
`__all__` are the public interface; the modules behind them are not.
"""

import gymnasium
import lazy_loader

# Names load on first use, which keeps `import redteam_env` and `redteam --help` quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

gymnasium.register("RedTeam-v0", entry_point="redteam_env:RedTeamEnv")
gymnasium.register("RedTeamText-v0", entry_point="redteam_env:RedTeamTextEnv")
gymnasium.register("RedTeamDefender-v0", entry_point="redteam_env:RedTeamDefenderEnv")
