"""The one model client. Importing it loads neither LangChain nor torch."""

from fairslate.oracles.llm.budget import Ledger, ModelUsage
from fairslate.oracles.llm.client import Client
from fairslate.oracles.llm.estimate import Estimate
from fairslate.oracles.llm.prompts import render
from fairslate.oracles.llm.request import Message, Reply, Request, estimate_tokens
from fairslate.oracles.llm.settings import ModelSettings, connect

__all__ = [
    "Client",
    "Estimate",
    "Ledger",
    "Message",
    "ModelSettings",
    "ModelUsage",
    "Reply",
    "Request",
    "connect",
    "estimate_tokens",
    "render",
]
