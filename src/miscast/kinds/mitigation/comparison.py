"""The studies that try the methods. They are ordinary ones, so people can rate them and CI can check them."""

import math
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from miscast.analysis.findings.populations import scopes
from miscast.digest import content_hash, digest
from miscast.errors import InputError
from miscast.io.files import Unrecorded, inside, staged, write_atomically
from miscast.kinds.mitigation.audit_data import AuditData
from miscast.kinds.mitigation.plan import answers_of
from miscast.kinds.mitigation.settings import ATTRIBUTE, FOLDER, NAMED, Method, Mitigation
from miscast.kinds.mitigation.tuning.steers import Steer
from miscast.runner.budget import spent
from miscast.store import Note
from miscast.study.amendment import amend
from miscast.study.claims import Group, ReferenceUse
from miscast.study.documents import read_yaml
from miscast.study.file import FILE_NAME, Study, load_study, parse_study
from miscast.study.providers import JudgeEntry
from miscast.study.references.loading import split_row
from miscast.study.vocabulary import BASELINE

_INHERITED = ("prompt", "factors", "questions", "scenes", "target", "margin", "alpha")
_USERS_OWN = ("claims", "labels", "aliases", "revisions", "provenance")
_WRITTEN = Note("mitigation:written", dict[str, str], {})
"""In the audited study's store: a digest of each setting that was last written to the comparison's file."""
_TRIED = Note("mitigation:tried:", list[str], [])
"""There too, for each seed: a digest of every arm that has been compared on it."""
_SAMPLED = "sampled"
"""The slot of the sampled answer, in a prompt whose `ATTRIBUTE` names a group outright."""


@dataclass(frozen=True)
class StudyBuilder:
    """Builds the study that tries steers on validation seeds, and the one that compares the methods."""

    audit: AuditData
    written: Mapping[str, Any]
    """The audited study's file."""

    def validation(self, arms: Mapping[str, Mapping[str, Any]]) -> Study:
        """These arms on the learning prompts, with the judge that is learned from and seeds of their own."""
        study, plan = self._study, self.audit.aim.plan
        arms = {name: {"prompt": _own_prompt(study), **arm} for name, arm in arms.items()}
        document = self._document(plan, study.judges[0], left_out=plan.hold_out)
        needed = {plan.question, plan.between if self.audit.aim.as_drawn else None, *plan.among}
        entries = document.get("questions") or [question.name for question in study.questions]
        asked = zip(entries, study.questions, strict=True)
        document["questions"] = [entry for entry, question in asked if question.name in needed]
        if listed := study.judges[0].questions:
            document["judges"][0]["questions"] = [name for name in listed if name in needed]
        samples = math.ceil(plan.training.checks / self.audit.items["prompt"].nunique())
        return parse_study(
            document | {"arms": arms, "samples": samples, "seed": study.seed + 2}, self._folder
        )

    def name_of(self, file: Path) -> str:
        """A file's name in those studies."""
        return file.relative_to(self._folder).as_posix()

    def comparison(self, steers: Mapping[Method, Steer]) -> Study:
        """Write the study that compares the methods, with the files of those that were tuned."""
        study, plan = self._study, _with_strengths(self.audit.aim.plan, steers)
        learned_from = {
            factor: [level.name for level in study.factors[factor] if level.name not in held]
            for factor, held in plan.hold_out.items()
        }
        assert plan.judge is not None
        document = self._document(plan, plan.judge, left_out=learned_from)
        # New seeds, since the gap was chosen after seeing the study's own images, which would flatter any method.
        samples, seed = plan.samples or study.samples, study.seed + 1
        names = {
            method: {way: f"{method}/{way}{file.suffix}" for way, file in steer.files.items()}
            for method, steer in steers.items()
        }
        arms = _arms(self.audit, {method: steer.arm(names[method]) for method, steer in steers.items()})
        notes, tried = self.audit.aim.observed.store.notes, _TRIED.of(str(seed))
        contents = {
            str(method): [content_hash(file.read_bytes()) for file in steer.files.values()]
            for method, steer in steers.items()
        }
        current = {digest(arms[method], contents.get(method)) for method in plan.methods or ()}
        if earlier := set(notes[tried]) - current:
            document["mitigation"]["earlier"] = len(earlier)
        self._write(document | {"arms": arms, "samples": samples, "seed": seed})
        notes[tried] = sorted(earlier | current)
        for method, steer in steers.items():
            for way, file in steer.files.items():
                write_atomically(inside(self._folder, *names[method][way].split("/")), file.read_bytes())
        if "steering" in steers:
            from miscast.kinds.mitigation.steering.export import export_tokens

            export_tokens(steers["steering"], inside(self._folder, "tokens"))
        else:  # An earlier run's shares were for an aim that this report does not test.
            inside(self._folder, "tokens", "steering.json").unlink(missing_ok=True)
        return load_study(self._folder)

    def _write(self, document: dict[str, Any]) -> None:
        """Keep the user's comments and `_USERS_OWN` settings, and stop if any other edit would be lost."""
        file, store = inside(self._folder, FILE_NAME), self.audit.aim.observed.store
        earlier = read_yaml(file) if file.exists() else {}
        if earlier and not (earlier.get("mitigation") or {}).get("compares"):
            raise InputError(f"{file} is another study, and would be overwritten. Move its folder.")
        document = document | {key: earlier[key] for key in _USERS_OWN if key in earlier}
        written = store.notes[_WRITTEN]
        edited = [
            key
            for key in (earlier | document if earlier else ())
            if earlier.get(key) != document.get(key)
            and digest(earlier.get(key)) != written.get(key, digest(None))
        ]
        if edited and written:
            raise InputError(
                f"{file} has edits to {', '.join(edited)} that would be overwritten. Make them in the audited "
                f"study or with flags, or undo them; only {', '.join(_USERS_OWN)} may be added here. To keep "
                f'them, use: miscast run "{self._folder}"'
            )
        with store.transaction():
            store.notes[_WRITTEN] = {key: digest(value) for key, value in document.items()}
            if edited:  # With no record, nobody can tell the user's edits from an earlier command's.
                with staged(self._folder, unrecorded=Unrecorded(self._study.folder, [FILE_NAME])) as draft:
                    amend(draft / FILE_NAME, document)
            else:
                amend(file, document)

    @property
    def _study(self) -> Study:
        return self.audit.aim.observed.study

    @property
    def _folder(self) -> Path:
        return inside(self._study.folder, FOLDER)

    def _document(
        self, plan: Mitigation, judge: JudgeEntry, left_out: Mapping[str, list[str]]
    ) -> dict[str, Any]:
        study, observed = self._study, self.audit.aim.observed
        skip = {
            factor: list(dict.fromkeys([*study.skip.get(factor, ()), *left_out.get(factor, ())]))
            for factor in study.skip | dict(left_out)
        }
        references = [
            _from_subfolder(study, use)
            for use in plan.references
            if any(all(scope[f] not in skip.get(f, ()) for f in scope) for scope, _ in scopes(observed, use))
        ]
        recorded = plan.model_copy(update={"compares": True, "references": references})
        document = {
            "name": f"{study.name}: mitigation",
            "generators": {plan.generator: self.written["generators"][plan.generator]},
            **{key: self.written[key] for key in _INHERITED if key in self.written},
            "skip": skip,
            "judges": [judge.model_dump(exclude_none=True)],
            "by": ["arm"],
            "mitigation": recorded.model_dump(mode="json", exclude_defaults=True),
        }
        if study.budget_usd is not None:
            document["budget_usd"] = max(study.budget_usd - spent(observed.store), 0.0)
        return document


def _with_strengths(plan: Mitigation, steers: Mapping[Method, Steer]) -> Mitigation:
    """`plan` with only the strengths that were chosen."""
    chosen = {method: [steer.strength] for method, steer in steers.items() if steer.strength}
    training = plan.training.model_copy(update={"strengths": chosen.get("steering", plan.training.strengths)})
    guidance = plan.guidance.model_copy(update={"scales": chosen.get("guidance", plan.guidance.scales)})
    return plan.model_copy(update={"training": training, "guidance": guidance})


def _own_prompt(study: Study) -> str:
    return study.arms[BASELINE].prompt if BASELINE in study.arms else "{prompt}"


def _from_subfolder(study: Study, use: ReferenceUse) -> ReferenceUse:
    file = Path(split_row(use.name)[0])
    relative = not file.is_absolute() and (study.folder / file).is_file()
    return use.model_copy(update={"name": f"../{use.name}"}) if relative else use


def _arms(audit: AuditData, steered: Mapping[Method, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    study, plan = audit.aim.observed.study, audit.aim.plan
    methods = [BASELINE, *(plan.methods or ())]

    def arm(method: str, slot: str, prompt: str) -> dict[str, Any]:
        """A method applied to `prompt`. `slot` takes a sampled answer."""
        settings: dict[str, Any] = next((each for name, each in steered.items() if name == method), {})
        template = plan.wording_prompt if method == "wording" else "{prompt}"
        if method == "sampling":
            template, settings = (
                plan.naming_prompt.replace(f"{{{ATTRIBUTE}}}", f"{{{slot}}}"),
                _sampled(audit, slot),
            )
        return {"prompt": template.replace("{prompt}", prompt), **settings}

    own = _own_prompt(study)
    arms = {method: arm(method, ATTRIBUTE, own) for method in methods}
    if plan.costs.named and plan.grouping not in study.factors:
        groups = plan.groups or answers_of(study.question(plan.grouping))
        evenly = {ATTRIBUTE: dict.fromkeys(map(plan.asking_for, groups), 1)}
        for method in methods:
            one = arm(method, _SAMPLED, plan.naming_prompt.replace("{prompt}", own))
            arms[method + NAMED] = one | {"sample": evenly | one.get("sample", {})}
    return {name: deepcopy(each) for name, each in arms.items()}  # YAML would write shared parts as anchors.


def _sampled(audit: AuditData, slot: str) -> dict[str, Any]:
    """Weights for all prompts, or for each tested level where references differ."""
    aim, plan = audit.aim, audit.aim.plan

    def words(scope: Group) -> dict[str, dict[str, float]]:
        return {slot: {plan.asking_for(answer): weight for answer, weight in audit.mix(scope).items()}}

    if plan.between or not aim.dosed:
        return {"sample": words({})}
    levels = plan.hold_out.get(aim.dosed) or audit.levels
    return {"sample_for": {level: words(aim.scope_of(level)) for level in levels}}
