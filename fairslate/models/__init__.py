"""The one model client. Importing it loads neither LangChain nor torch."""

from fairslate.models.budget import Ledger, ModelUsage
from fairslate.models.client import Client
from fairslate.models.estimate import CostEstimate
from fairslate.models.prompts import render
from fairslate.models.request import Message, Reply, Request, estimate_tokens
from fairslate.models.settings import ModelSettings, connect

__all__ = [
    "Client",
    "CostEstimate",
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
