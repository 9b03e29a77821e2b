"""How each kind of API spells a request and its answer."""

from redteam_env.targets.dialects.anthropic import AnthropicMessages
from redteam_env.targets.dialects.dialect import Dialect, Schema
from redteam_env.targets.dialects.openai import OpenAIChat, OpenAIResponses
from redteam_env.targets.dialects.templated import Templated
from redteam_env.vocabulary.endpoint import EndpointConfig

__all__ = ["Schema", "dialect_for"]


def dialect_for(config: EndpointConfig, section: str) -> Dialect:
    if config.url:
        return Templated(config, section)
    if config.api == "anthropic":
        return AnthropicMessages(config)
    return OpenAIResponses(config) if config.api == "responses" else OpenAIChat(config)
