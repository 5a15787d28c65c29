"""Where, and with what code, a run was made."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Version:
    """A state of some code. `committed` and `depth` order commits, and are 0 if unknown."""

    label: str
    commit: str
    digest: str
    committed: int
    depth: int

    @property
    def name(self) -> str:
        """The label, or the commit and the digest of the source, both shortened."""
        commit = self.commit[:7] + "-dirty" * self.commit.endswith("-dirty")
        return self.label or "/".join(filter(None, [commit, self.digest[:6]]))


@dataclass(frozen=True)
class Provenance:
    """One provenance record. `code` is the user's if `is_users`, and else ours."""

    machine: str
    machine_id: str
    arithmetic_id: str
    threads: str
    blas: str
    versions: str
    commit: str
    source_digest: str
    code: Version
    is_users: bool
    command: str
    cached: bool

    @property
    def clock(self) -> str:
        """Times are comparable where this is equal."""
        return f"machine {self.machine_id}, threads {self.threads}"

    @property
    def arithmetic(self) -> str | None:
        """The same code gives the same bits where this is equal; None if unknown."""
        return f"{self.arithmetic_id}/{self.threads}" if self.arithmetic_id else None


def parse_provenance(text: str) -> Provenance:
    """Parse the JSON of the column `objective_provenance`."""
    try:
        record = json.loads(text)
        machine = record["machine"]
        parts = [
            machine["cpu"],
            f"{machine['cores']} cores",
            f"{machine['memory_gib']} GiB",
            machine["system"],
            machine.get("gpu"),
        ]
        users = record.get("version")
        return Provenance(
            machine=", ".join(filter(None, parts)),
            machine_id=str(record["machine_id"]),
            arithmetic_id=str(record.get("arithmetic_id", "")),
            threads=_plain(record["threads"]),
            blas=_plain(record["blas"]),
            versions=_plain(record["versions"]),
            commit=str(record["commit"] or "unknown"),
            source_digest=str(record["source_digest"]),
            code=_version(users or record | {"digest": record["source_digest"]}),
            is_users=bool(users),
            command=str(record["command"]),
            cached=bool(record["cached"]),
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"unreadable provenance record: {error!r}") from None


def _version(record: dict[str, Any]) -> Version:
    label, commit, digest = (
        str(record.get(k) or "") for k in ("label", "commit", "digest")
    )
    committed, depth = (int(record.get(key, 0)) for key in ("committed", "depth"))
    return Version(label, commit, digest, committed, depth)


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {item}" for name, item in value.items())
    return str(value)
