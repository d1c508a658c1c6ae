"""Messages, through apprise. They wait in the journal's outbox until the server has taken them."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tradebandit import workspace
from tradebandit.errors import TradebanditError, import_extra
from tradebandit.jobs.paper import journal as journals
from tradebandit.jobs.paper.journal import Message
from tradebandit.report.figures import count

FILE = "notify-url"
"""The URL holds a password or a token. It is kept in this file alone, which only its owner may read."""


def notify(name: str, url: str | None = None, *, off: bool = False, test: bool = False) -> dict[str, Any]:
    """Send the account's messages to an apprise `url` from now on, stop them, or send a test.

    Returns the `service` that gets them, and how many are `waiting`.
    """
    if off and (url or test):
        raise TradebanditError("--off stops the messages, so it takes neither a URL nor --test.")
    folder = journals.existing_folder(name)
    if url is not None:
        keep_url(folder, checked(url))
    if off and wanted(name):
        with journals.writing(name) as journal:
            journal.clear_outbox()
        (folder / FILE).unlink()
    if test and not wanted(name):
        raise TradebanditError(f"{name} has nowhere to send to. Run `tradebandit paper notify {name} URL`.")
    if test and not send(name, Message(f"{name}: a test", "This account's messages will arrive here.")):
        raise TradebanditError(f"{_service_name(name)} did not take the test. Check the URL and the server.")
    if url or test:
        deliver(name)
    return {"name": name, "service": _service_name(name) if wanted(name) else None, "waiting": _waiting(name)}


def checked(url: str) -> str:
    _service(url := str(url).strip())
    return url


def keep_url(folder: Path, url: str) -> None:
    with workspace.atomic_file(folder / FILE) as scratch:
        descriptor = os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(url)


def wanted(name: str) -> bool:
    return (journals.folder_of(name) / FILE).is_file()


def deliver(name: str) -> int:
    """Send what waits, oldest first, until the server fails. Returns how many messages still wait."""
    if not wanted(name) or not _waiting(name):
        return 0
    while True:
        # The lock is held while one is sent, so that two runs at once do not both send it.
        with journals.writing(name) as journal:
            waiting = journal.outbox()
            if not waiting or not send(name, waiting[0]):
                return len(waiting)
            journal.remove_oldest_message()


def send(name: str, message: Message) -> bool:
    apprise = import_extra("apprise", "notify")
    with _unlogged():
        # As text, so that a service that shows HTML escapes the names of bots and symbols.
        return bool(
            apprise.Apprise(_service(_url(name))).notify(message.body, message.title, body_format="text")
        )


def _waiting(name: str) -> int:
    with journals.reading(name) as journal:
        return len(journal.outbox())


def _url(name: str) -> str:
    return (journals.folder_of(name) / FILE).read_text("utf-8-sig").strip()


def _service_name(name: str) -> str:
    return str(_service(_url(name)).service_name)


def _service(url: str) -> Any:
    apprise = import_extra("apprise", "notify")
    with _unlogged():
        service = apprise.Apprise.instantiate(url)
    if service is None:
        raise TradebanditError(
            "apprise cannot use that URL. It takes one such as ntfys://ntfy.sh/TOPIC, tgram://TOKEN/CHAT or "
            "mailtos://USER:PASSWORD@HOST."
        )
    return service


@contextmanager
def _unlogged() -> Iterator[None]:
    """apprise and the libraries below it write parts of the URL to the log."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(level)


def delivered(name: str) -> list[str]:
    """Send what waits. Returns a warning if some of it still does, which the next run tries again."""
    try:
        waiting = deliver(name)
    except (TradebanditError, OSError) as error:
        return [f"No message was sent. {error}"]
    return (
        [f"The server did not take a message. {count(waiting, 'message')} will be sent by the next run."]
        if waiting
        else []
    )


def report_failure(name: str, message: Message) -> None:
    """Straight to the server where the journal cannot take it, as when it is damaged or the disk is full."""
    try:
        with journals.writing(name) as journal:
            journal.post(message)
    except TradebanditError:
        with suppress(TradebanditError, OSError):
            send(name, message)
