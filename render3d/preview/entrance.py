"""The secret in the preview's address."""

import secrets

ADDRESS = "127.0.0.1"

_TOKEN_BYTES = 16


class Entrance:
    """The addresses that lead to the page. Each has a token, which keeps out the machine's other users."""

    def __init__(self, port: int) -> None:
        self._token = secrets.token_hex(_TOKEN_BYTES)
        self._origin, self._single_use = f"http://{ADDRESS}:{port}", list[str]()
        self.path = f"/{self._token}/"
        self.address = self._origin + self.path

    def single_use_address(self) -> str:
        """For a browser's command line, which other users can read."""
        self._single_use.append(token := secrets.token_hex(_TOKEN_BYTES))
        return f"{self._origin}/{token}/"

    def admits(self, token: str) -> bool:
        return _same(token, self._token)

    def redeems(self, token: str) -> bool:
        """Whether it is that of a single-use address, which is then used up."""
        before, self._single_use = (
            self._single_use,
            [each for each in self._single_use if not _same(each, token)],
        )
        return before != self._single_use


def _same(one: str, other: str) -> bool:
    return secrets.compare_digest(one.encode(), other.encode())
