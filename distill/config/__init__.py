"""The settings of a workspace: one module for each table of distill.toml."""

from typing import Self

from pydantic import Field, model_validator

from distill.config.chat import ChatSettings
from distill.config.databases import DatabaseSettings
from distill.config.encoder import EncoderSettings
from distill.config.logs import LogSettings
from distill.config.operations import (
    PrivacySettings,
    Probe,
    PublishSettings,
    RetentionSettings,
    RunSettings,
)
from distill.config.personal import PersonalSettings
from distill.config.search import SearchSettings
from distill.config.section import Section
from distill.config.strategies import StrategySettings
from distill.config.studies import DiscoverySettings, Study
from distill.config.topics import TopicSettings


class Settings(Section):
    sources: tuple[str, ...] = ()
    """What `distill run` reads when it is given no path: files, folders, globs or URLs."""
    database: tuple[DatabaseSettings, ...] = ()
    logs: LogSettings = Field(default_factory=LogSettings)
    encoder: EncoderSettings = Field(default_factory=EncoderSettings)
    chat: ChatSettings | None = None
    personal: PersonalSettings = Field(default_factory=PersonalSettings)
    topics: TopicSettings = Field(default_factory=TopicSettings)
    strategies: StrategySettings = Field(default_factory=StrategySettings)
    discovery: DiscoverySettings = Field(default_factory=DiscoverySettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    privacy: PrivacySettings = Field(default_factory=PrivacySettings)
    run: RunSettings = Field(default_factory=RunSettings)
    publish: PublishSettings = Field(default_factory=PublishSettings)
    retention: RetentionSettings = Field(default_factory=RetentionSettings)
    study: tuple[Study, ...] = ()
    probe: tuple[Probe, ...] = ()

    @model_validator(mode="after")
    def _workers_spend_nothing(self) -> Self:
        if self.run.scheduler and self.encoder.backend == "openai":
            raise ValueError(
                '`scheduler` under [run] cannot be used with the "openai" encoder: workers would '
                "spend money that no cap sees"
            )
        return self
