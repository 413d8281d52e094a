"""Databases that conversations are read from."""

from typing import Self

from pydantic import model_validator

from distill.config.section import Section


class DatabaseSettings(Section):
    """A database to read with `sources`. With no table or query, it must be a known store."""

    url: str | None = None
    """Its SQLAlchemy URL, without the password: "postgresql://reader@host/app"."""
    url_env: str | None = None
    """Or the environment variable that holds the whole URL, password and all."""
    password_env: str | None = None
    """The environment variable that holds the password."""
    table: str | None = None
    """The table or view to read, as "name" or "schema.name"."""
    query: str | None = None
    """Or a SELECT, whose columns are named as those of a CSV file would be."""
    new: str | None = None
    """The column that says what is new, such as "id" or "updated_at". Unset: all is read."""

    @model_validator(mode="after")
    def _say_each_once(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("give either `url` or `url_env`")
        if self.table and self.query:
            raise ValueError("give `table` or `query`, not both")
        if self.new and not (self.table or self.query):
            raise ValueError("`new` needs a `table` or a `query`")
        return self
