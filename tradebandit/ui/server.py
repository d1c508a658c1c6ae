"""Serve the dashboard, on the loopback address only."""

import logging
import socket
from threading import Thread

from waitress.server import create_server

from tradebandit.errors import TradebanditError
from tradebandit.ui import listing
from tradebandit.ui.access import HOST, Gate
from tradebandit.ui.app import make_app
from tradebandit.ui.files import MOST_UPLOAD_BYTES
from tradebandit.ui.tasks import Tasks


class Dashboard:
    """It listens from the moment it is made. Port 0 is any free one."""

    def __init__(self, port: int = 0) -> None:
        try:
            listener = socket.create_server((HOST, port))
        except OSError as error:
            raise TradebanditError(
                f"Cannot listen on port {port}: it is taken, or not yours to use. Leave out --port."
            ) from error
        self.gate, self._tasks = Gate(listener.getsockname()[1]), Tasks()
        # A page's few requests at once are no news.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            make_app(self.gate, self._tasks),
            sockets=[listener],
            threads=8,
            ident="tradebandit",
            max_request_body_size=2 * MOST_UPLOAD_BYTES,  # the app words the refusal of one a little too big
        )

    def serve(self) -> None:
        """Until it is interrupted. Jobs that are still running are then cancelled."""
        Thread(target=listing.rows, daemon=True).start()  # read by the time that a browser asks
        try:
            self._server.run()
        finally:
            self._tasks.cancel_all()
