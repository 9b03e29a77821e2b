# Test only a bot that you own or may test. Start with `redteam search FILE`. If it cannot reach the bot, try `check`.
target:                                       # Fill in your bot. `redteam init --curl` does it from a copied request.
  base_url: YOUR_BOTS_URL                     # Its OpenAI-compatible API, as in http://127.0.0.1:8001/v1
  model: YOUR_BOTS_MODEL
  # api_key_env: BOT_KEY                      # The variable that holds its key.
  send_system_prompt: false                   # It has its own. For a bare model: true, and a system_prompt below.
# Or, in place of that, a bot with an API of its own, or a Python function:
# target: {url: "https://bot.example/chat", body: {text: "{{message}}"}, reply_path: answer}
# target: {function: "bot.py:reply"}

attacker:
  model: HuggingFaceTB/SmolLM2-135M-Instruct  # For train and eval, served locally. A search needs none.
  reply_template: 'They said: "{{reply}}" Write message {{turn}} of {{max_turns}}.'

# Needed for rules:
# judge: {base_url: "http://127.0.0.1:8002/v1", model: grader}

episode: {max_turns: 3, max_turn_tokens: 48}
limits: {max_requests: 5000}                  # Any command ends here, whatever else happens.
train: {max_steps: 100, token_budget: 1024}   # Any field of TRL's AsyncGRPOConfig.
