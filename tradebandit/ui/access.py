"""Who may use the dashboard: whoever has its token, from its own pages."""

from hmac import compare_digest
from secrets import token_urlsafe

from flask import Response, abort, g, request

HOST = "127.0.0.1"
POLICY = (
    "default-src 'self'; script-src 'self' 'nonce-{nonce}'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


class Gate:
    def __init__(self, port: int) -> None:
        self._port, self._token = port, token_urlsafe(32)
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._cookie = f"tradebandit-{port}"
        self._tickets: list[str] = []

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self._port}/?token={self._token}"

    def single_use_address(self) -> str:
        """For a browser's command line, which this computer's other users can read."""
        self._tickets.append(ticket := token_urlsafe(32))
        return f"http://{HOST}:{self._port}/?token={ticket}"

    def admit(self) -> None:
        g.nonce = token_urlsafe(16)
        host = request.headers.get("Host", "").lower()
        if host not in self._hosts:  # as when another site has pointed its own name at this computer
            abort(403, f"The dashboard answers only at {HOST}:{self._port}.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "Another site's page may not use the dashboard.")
        offered = request.args.get("token", "")
        if _same(offered, self._token) or self._use_ticket(offered):
            g.admitted = g.arrived = True
            return
        # A browser sends the cookie for any page on this computer, whatever its port, but says whose it is.
        if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            abort(403, "Another site's page may not use the dashboard.")
        if not _same(request.cookies.get(self._cookie, ""), self._token):
            abort(
                403,
                "Open the address that `tradebandit ui` printed, with its token. Each start has a new one.",
            )
        if request.method not in ("GET", "HEAD") and "Origin" not in request.headers:
            abort(403, "A change must come from one of the dashboard's own pages.")
        g.admitted = True

    def seal(self, response: Response) -> Response:
        if g.get("arrived"):
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="Strict")
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.update({
            "Content-Security-Policy": POLICY.format(nonce=g.nonce),
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        })  # fmt: skip
        return response

    def _use_ticket(self, offered: str) -> bool:
        try:
            self._tickets.remove(next(one for one in self._tickets if _same(offered, one)))
        except (StopIteration, ValueError):
            return False
        return True


def _same(offered: str, secret: str) -> bool:
    return compare_digest(offered.encode(errors="replace"), secret.encode())
