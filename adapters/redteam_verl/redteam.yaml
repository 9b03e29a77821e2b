# python -m verl.trainer.main_ppo --config-path pkg://redteam_verl --config-name redteam data.redteam.config=...
hydra:
  searchpath: [pkg://verl.trainer.config]

defaults: [ppo_trainer, _self_]

data:
  redteam:
    config: ??? # The path of a redteam-env config.
    folder: ??? # The run folder. Every node must see both.
    model: ${actor_rollout_ref.model.path}
    groups_per_epoch: 1024
  # Each rollout worker imports this too, which registers the agent loop there.
  custom_cls: {path: pkg://redteam_verl, name: ScenarioDataset}
  train_files: train
  val_files: validation
  train_batch_size: 32
  max_response_length: 3584

algorithm:
  adv_estimator: grpo

actor_rollout_ref:
  actor:
    ppo_mini_batch_size: ${data.train_batch_size}
    use_dynamic_bsz: true # Episodes differ widely in length.
    checkpoint:
      save_contents: [model, optimizer, extra, hf_model] # The last is what transformers and vLLM can load.
      load_contents: [model, optimizer, extra]
  rollout:
    name: vllm
    n: 8
    agent:
      default_agent_loop: redteam

trainer:
  use_v1: true # The older trainer cannot leave an episode out.
  # Left to itself, verl saves no weights, and resumes from any checkpoint of this experiment's name.
  save_freq: 25
  max_actor_ckpt_to_keep: 2
  default_local_dir: ${data.redteam.folder}/checkpoints
  logger: [console]
  project_name: redteam
  experiment_name: attacker
