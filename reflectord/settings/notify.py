"""The `[notify]` table."""

from pydantic import field_validator

from reflectord.settings.base import Section, setting


class NotifySettings(Section):
    """Where the weekly summary, and anything that needs you, is announced."""

    urls: tuple[str, ...] = setting((), 'Apprise URLs, such as ["ntfy://my-topic", "dbus://", "macosx://"].')

    @field_validator("urls", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("urls")
    @classmethod
    def _with_scheme(cls, urls: tuple[str, ...]) -> tuple[str, ...]:
        urls = tuple(url.strip() for url in urls if url.strip())
        for number, url in enumerate(urls, 1):
            if "://" not in url:  # It may hold a token, so the message does not repeat it.
                raise ValueError(f"number {number} is not an Apprise URL; write it like ntfy://my-topic")
        return urls
