"""Models small enough to make in a test."""

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 512,
    "initializer_range": 0.2,
    "bos_token_id": 1,
    "eos_token_id": 2,
}


def tiny_llama(vocab_size=200):
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    return LlamaForCausalLM(LlamaConfig(vocab_size=vocab_size, **TINY)).eval()


def save_adapter(model, folder, seed, **settings):
    """Wrap `model` in a LoRA adapter that changes its answers, save that, and return the wrapped model."""
    import torch
    from peft import LoraConfig, get_peft_model

    torch.manual_seed(seed)
    config = LoraConfig(**{"r": 4, "target_modules": "all-linear", "init_lora_weights": False} | settings)
    wrapped = get_peft_model(model, config).eval()
    wrapped.save_pretrained(folder)
    return wrapped


def plain_logprobs(model, prompt, output, temperature=1.0):
    """Log-probs of every id at each position of `output`, from one ordinary forward pass."""
    import torch

    with torch.no_grad():
        logits = model(torch.tensor([prompt + output])).logits[0, len(prompt) - 1 : -1]
    return (logits.float() / temperature).log_softmax(dim=-1)
