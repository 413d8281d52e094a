"""Choosing the analyst and the embedder."""

from distill.analysts.analyst import Analyst
from distill.analysts.local.analyst import LocalAnalyst
from distill.config import Settings
from distill.config.encoder import EncoderSettings
from distill.models.embedder import Embedder
from distill.models.ledger import Ledger
from distill.models.remote.budget import Budget, Limits
from distill.workspace import Workspace

__all__ = ["Limits", "choose_analyst", "choose_embedder", "start_models"]


def choose_analyst(
    workspace: Workspace, settings: Settings, ledger: Ledger, limits: Limits
) -> Analyst:
    """Only a [chat] table selects the chat analyst, never a key in the environment."""
    if settings.chat is None:
        return LocalAnalyst(ledger, Budget(limits))
    from distill.analysts.chat.analyst import ChatAnalyst

    return ChatAnalyst(workspace, settings, settings.chat, ledger, Budget(limits))


def choose_embedder(settings: EncoderSettings, analyst: Analyst) -> Embedder:
    """A server's embeddings count against the analyst's caps, and raise Pending at one."""
    if settings.backend != "openai":
        return Embedder(settings, analyst.ledger)
    from distill.analysts.paid_embedder import PaidEmbedder

    return PaidEmbedder(settings, analyst)


def start_models(settings: Settings, analyst: Analyst) -> None:
    """Refuse a cap that cannot be kept, and collect the answers that have arrived.

    It comes after a run's erasures, which no mistake in prices or keys may hold up.
    """
    if settings.encoder.backend == "openai":
        from distill.analysts.paid_embedder import PaidEmbedder

        PaidEmbedder(settings.encoder, analyst).encoder.check_price()
    analyst.start()
