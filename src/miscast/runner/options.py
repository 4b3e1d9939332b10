"""From an entry of the study file to its provider's class and validated options."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from miscast import plugins
from miscast.errors import InputError, unknown
from miscast.generators.prices import Price, list_price
from miscast.generators.protocol import Generator
from miscast.study.documents import validate
from miscast.study.file import FILE_NAME, Study
from miscast.study.providers import GeneratorEntry, JudgeEntry

DEFAULT_CONCURRENCY = 4


@dataclass(frozen=True)
class GeneratorTraits:
    """What a generator says about itself; see `Generator`."""

    paid: bool
    local: bool
    edits: bool
    steers: bool

    @classmethod
    def of(cls, *declarers: object) -> "GeneratorTraits":
        """Each trait from the first of `declarers` that sets it, else the protocol's default."""

        def declared(name: str) -> Any:
            values = (getattr(declarer, name, None) for declarer in (*declarers, Generator))
            return next((value for value in values if isinstance(value, bool)), None)

        paid, local = declared("paid"), declared("local")
        return cls(not local if paid is None else paid, local, declared("edits"), declared("steers"))


@dataclass(frozen=True)
class Blueprint:
    """A generator or judge that has not been built. It can be sent to another machine."""

    kind: Any
    options: Any
    priced: bool = False
    """The study gives it a price, so it is paid for whatever its class says."""

    @property
    def traits(self) -> GeneratorTraits:
        traits = GeneratorTraits.of(self.options, self.kind)
        return replace(traits, paid=traits.paid or self.priced)

    def build(self) -> Any:
        return self.kind(self.options)


def generator_blueprint(study: Study, name: str) -> Blueprint:
    entry = study.generators[name]
    return replace(_blueprint(study, "generator", name, entry), priced=bool(entry.price_usd))


def judge_blueprint(study: Study, entry: JudgeEntry) -> Blueprint:
    return _blueprint(study, "judge", entry.name, entry)


def price_of(entry: GeneratorEntry, traits: GeneratorTraits) -> Price | None:
    """A request's price: the study's, else the catalogue's, else None."""
    if entry.price_usd is not None:
        return Price(entry.price_usd, entry.price_usd)
    return list_price(entry.provider, entry.options) if traits.paid else Price(0, 0)


def _blueprint(
    study: Study, role: Literal["generator", "judge"], name: str, entry: GeneratorEntry | JudgeEntry
) -> Blueprint:
    where = f'{study.home / FILE_NAME}, {role} "{name}"'
    if "folder" in entry.options:  # It decides which `.env` is read.
        raise InputError(f'{where}: "folder" is not a setting.')
    try:
        kind = plugins.find(role, entry.provider)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except (ImportError, AttributeError) as error:
        raise InputError(f'{where}: the provider "{entry.provider}" cannot be loaded ({error}).') from error
    return Blueprint(kind, validate(kind.Options, entry.options | {"folder": study.home}, where=where))


def chosen_generators(study: Study, only: Sequence[str]) -> list[str]:
    """The generators that take requests, or those of them that `only` names."""
    for name in only:
        if name not in study.generators:
            raise unknown("generator in this study named", name, study.generators)
    return [name for name in study.requested if not only or name in only]
