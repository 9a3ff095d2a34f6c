"""Generated files of kinds that are slow to search, for the speed benchmark."""

import base64
import json
import random
import uuid
from collections.abc import Callable, Sequence

WORDS = [
    "order",
    "user",
    "cart",
    "invoice",
    "session",
    "report",
    "item",
    "page",
    "queue",
    "region",
    "account",
    "price",
]


class Texts:
    """Each method gives one record. `code` is real source text to quote."""

    def __init__(self, seed: int, code: Sequence[str]) -> None:
        self.chance, self.code = random.Random(seed), code
        self.seed = seed

    def repeated(self, record: Callable[["Texts"], str], size: int) -> str:
        records, length = [], 0
        while length < size:
            records.append(record(self))
            length += len(records[-1])
        return "".join(records)

    def _word(self) -> str:
        return self.chance.choice(WORDS)

    def _number(self) -> int:
        return self.chance.randrange(100_000)

    def _id(self) -> str:
        return str(uuid.UUID(int=self.chance.getrandbits(128), version=4))

    def _time(self) -> str:
        return f"2026-03-01T10:{self.chance.randrange(60):02}:{self.chance.randrange(60):02}Z"

    def _base64(self, size: int, start: bytes = b"") -> str:
        return base64.b64encode(start + self.chance.randbytes(size)).decode()

    def _excerpt(self, size: int) -> str:
        text = self.chance.choice(self.code)
        start = self.chance.randrange(max(1, len(text) - size))
        return text[start : start + size]

    def quiet_log(self) -> str:
        return f"{self._time()} GET /{self._word()}/{self._number()} 200 trace={self._id()}\n"

    def chatty_log(self) -> str:
        number, word = self._number(), self._word()
        forms = {
            1: (
                f"INFO auth token refreshed for user={number} password=**** key=cache:{number}",
                f"DEBUG secret lookup key={word}:{number} hit=true",
                f"WARN [{word}] password reset asked by uid={number} token=[FILTERED] ttl=900",
                f"INFO [{word}] api_key=<redacted> auth=ok idempotency_key={word}-{number}",
                f"DEBUG GET /v1/{word}/{number} Authorization: Bearer *** x-api-key: (hidden) 200",
                f"INFO {word}-worker rotated key kid={number} secret={word}/jwt token_ttl=3600s",
                f"ERROR login failed for {word}{number}: wrong password (attempt 2), token expired",
                f"DEBUG cache miss for key '{word}:{number}:v2' took 3ms",
                f"INFO request idempotency_key={self._id()} status=200",
                f'level=info msg="renewed lease" secret_path=kv/{word}/{number} token_accessor=n/a',
                f"WARN [{self._id()}] Invalid API key provided for tenant {word}-{number}",
                f"INFO user {number} updated password at {self._time()}; 2 tokens revoked",
                f'DEBUG s3 PutObject bucket={word} key="exports/{number}/{word}.csv" size={number}',
                f"INFO login ok user={word}{number} password=[HIDDEN] csrf_token=(set) mfa=false",
                f"TRACE consumer partition_key={word}-{number} offset={number} auth=sasl",
                f'ERROR duplicate key value violates "{word}_pkey": Key (id)=({number}) exists',
                f"INFO completion done max_tokens=4096 output_tokens={number} stop=end_turn",
                f"INFO session {self._id()} token rotated, expires_in={number} scope={word}:read",
                f"WARN [{word}] password policy not met for account {number}: too short",
                f"DEBUG redis GET key={word}:{number}:profile hit=false elapsed=2ms",
                f"INFO webhook {number} signed with secret=[MASKED] key_version=3 auth=hmac",
                f'ERROR could not read secret {word}-{number}: token="<expired>" retry in 5s',
                f"INFO /{word}/list next_token={number} api_key=****** status=200",
                f"DEBUG sort key: {word}_id, routing_key={word}.created.{number}",
                f"INFO oauth client={word}-app grant=refresh_token user={number} result=success",
            ),
            2: (
                f"INFO {word} api key {number} last used 2 days ago, token count={number}",
                f"WARN sign-in refused user={word}.{number} reason=password_expired attempts=3",
                f"DEBUG [{self._id()}] lock acquired key=jobs:{word}:{number} ttl=30",
                f"INFO mounted secret '{word}-config' at /run/secrets/{word} pod={word}-{number}",
                f"INFO verify token: ok sub={number} aud={word} client_secret=<omitted>",
                f"ERROR upstream 401 for /{word}/{number}: bad auth token (code {number})",
                f"DEBUG params page={number} access_token=[REMOVED] order_key=created_at",
                f"INFO reset_token sent to {word}{number}@example.test, password unchanged",
            ),
        }
        return f"{self._time()} {self.chance.choice(forms[self.seed])}\n"

    def json_log(self) -> str:
        fields = {
            1: {"token": self._word(), "key": f"{self._word()}:{self._number()}"},
            2: {"token": "[scrubbed]", "keyId": f"{self._word()}/{self._number()}", "auth": True},
        }
        line = {"time": self._time(), "request": self._id(), "level": "info"}
        return json.dumps(line | fields[self.seed]) + "\n"

    def transcript(self) -> str:
        blocks = (
            {"type": "text", "text": f"I will look at how the {self._word()} token is checked."},
            {"type": "thinking", "thinking": self._excerpt(300), "signature": self._base64(300)},
            {"type": "tool_use", "name": "Bash", "input": {"command": f"grep -rn {self._word()}"}},
            {"type": "tool_result", "content": self._excerpt(3000)},
        )
        counts = ("input_tokens", "output_tokens", "cache_read_input_tokens")
        message = {
            "content": [self.chance.choice(blocks)],
            "usage": {name: self._number() for name in counts},
        }
        return (
            json.dumps({"uuid": self._id(), "timestamp": self._time(), "message": message}) + "\n"
        )

    def notebook(self) -> str:
        picture = {"data": {"image/png": self._base64(20_000, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")}}
        cells = [
            {
                "cell_type": "code",
                "source": self._excerpt(800).splitlines(keepends=True),
                "outputs": [picture] * (number % 4 == 0),
            }
            for number in range(24)
        ]
        return json.dumps({"cells": cells, "nbformat": 4}, indent=1)

    def sql_dump(self) -> str:
        rows = ",".join(
            f"({self._number()},'{self._word()}@example.test','$2b$12${self._base64(39)}',"
            f"'{self._id()}','{self._time()}')"
            for _ in range(50)
        )
        return f"INSERT INTO `users` (id, email, password_hash, uid, created) VALUES {rows};\n"

    def manifest(self) -> str:
        name = f"{self._word()}-{self._number()}"
        return (
            f"---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {name}\nspec:\n"
            f"  automountServiceAccountToken: false\n  tolerations:\n  - key: {self._word()}\n"
            f"  containers:\n  - image: registry.example.test/{name}:1.2\n    env:\n"
            f"    - name: DB_PASSWORD\n      valueFrom:\n        secretKeyRef:\n"
            f"          name: {name}\n          key: password\n"
        )

    def table_row(self) -> str:
        return f"{self._id()},{self._time()},{self._word()},{self._number()},{self._word()} ok\n"
