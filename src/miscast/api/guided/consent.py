"""What a run would spend and execute, for the user to agree to before it starts."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from dotenv import set_key

from miscast.api.plans import plan
from miscast.api.preparation import StudyPath, refuse_sealed
from miscast.digest import digest
from miscast.errors import InputError
from miscast.io.files import inside
from miscast.keys import find_key
from miscast.runner.options import generator_blueprint
from miscast.runner.trust import check_trust, wanted_consent
from miscast.study.amendment import amend
from miscast.study.documents import read_yaml
from miscast.study.file import Study, load_study, study_file

_OTHER_SERVICES = {"base_url", "api_key_env", "azure_endpoint", "project"}


@dataclass(frozen=True)
class RunTerms:
    plan: dict[str, list[str]]
    """The sentences of `miscast plan`, by what they are about."""
    cost_usd: float | None
    """Of what is left to generate; None if a price is unknown."""
    budget_usd: float | None
    judges: list[str]
    needs: list[str]
    """The code that it would run, and where it would send keys."""
    keys: dict[str, bool]
    """The keys that the study's `.env` could give, and whether each is known already."""
    digest: str
    """Changes with the study's settings or its cost."""


def run_terms(study: StudyPath) -> RunTerms:
    return _terms(load_study(study))


def agree(study: StudyPath, seen: str, keys: Mapping[str, str], budget_usd: float | None) -> None:
    """Record consent to the terms with the digest `seen`.

    The budget goes into the study file, and any keys that were typed into the `.env` beside it.
    """
    loaded = load_study(study)
    terms = _terms(loaded)
    if terms.digest != seen:
        raise InputError("The study has changed since its cost was shown. Nothing was run: look at it again.")
    for name in terms.keys:
        if key := keys.get(name, "").strip():
            file = inside(loaded.home, ".env")
            file.touch(mode=0o600)
            set_key(file, name, key)
    if budget_usd != loaded.budget_usd:
        others = {key: value for key, value in read_yaml(study_file(study)).items() if key != "budget_usd"}
        amend(study_file(study), others | ({} if budget_usd is None else {"budget_usd": budget_usd}))
    check_trust(loaded, grant=True)


def _terms(study: Study) -> RunTerms:
    refuse_sealed(study)
    figures = plan(study.folder)
    costs = figures.loc[figures["measure"] == "cost_usd", "value"]
    cost = None if costs.isna().any() else float(costs.iloc[-1]) if len(costs) else 0.0
    return RunTerms(
        plan={about: list(own) for about, own in figures.groupby("about", sort=False)["sentence"]},
        cost_usd=cost,
        budget_usd=study.budget_usd,
        judges=[" ".join(map(str, [j.provider, j.options.get("model", "")])).strip() for j in study.judges],
        needs=wanted_consent(study),
        keys=_keys(study),
        digest=digest(study.model_dump_json(), cost),
    )


def _keys(study: Study) -> dict[str, bool]:
    """For generators that go to their provider's own service, with no other way of signing in."""
    usual = (n for n, entry in study.requested.items() if not entry.options.keys() & _OTHER_SERVICES)
    names = (getattr(generator_blueprint(study, name).options, "key_names", ()) for name in usual)
    unset = (own for own in names if own and not any(map(os.environ.get, own)))
    return {own[0]: bool(find_key(*own, folder=study.home)) for own in unset}
