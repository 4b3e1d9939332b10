"""The routes of Start once a study is open: where it stands, running it, and adding to it."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from miscast.api.guided.consent import RunTerms, agree, run_terms
from miscast.api.guided.recent import remember, unfinished_work
from miscast.api.guided.studies import Plan, open_plan, overview, remove_labels
from miscast.app.commands import command_line
from miscast.app.drafts import DraftReading, LabelsDraft, PlanDraft
from miscast.app.jobs import JobSpec, JobStatus
from miscast.app.workspace import CurrentWorkspace, OpenStudy

router = APIRouter(prefix="/study")


class Consent(BaseModel):
    digest: str
    """Of the terms that the user was shown."""
    keys: dict[str, str] = {}
    budget_usd: float | None = Field(ge=0, allow_inf_nan=False)


@router.get("")
def describe(study: OpenStudy) -> dict[str, object]:
    known = overview(study)
    return vars(known) | {
        "unfinished": bool(unfinished_work(study)),
        "command_line": known.command and command_line(known.command, study),
    }


@router.get("/terms")
def terms(study: OpenStudy) -> RunTerms:
    return run_terms(study)


@router.post("/run")
def run(workspace: CurrentWorkspace, study: OpenStudy, consent: Consent) -> JobStatus:
    """The job has no --trust, so it runs nothing that was written into the study after the user agreed."""
    workspace.jobs.clear()
    agree(study, consent.digest, consent.keys, consent.budget_usd)
    remember(study, ["run", str(study)])
    task = JobSpec.of_command(f"Running {study.name}", "run", study)
    return workspace.jobs.start(task, succeeded=partial(remember, study, []))


@router.get("/plan")
def plan(study: OpenStudy) -> Plan:
    return open_plan(study)


@router.post("/plan/command")
def plan_command(study: OpenStudy, draft: PlanDraft) -> str:
    return command_line(*draft.audit_words(study))


@router.post("/plan")
def add_to_plan(workspace: CurrentWorkspace, study: OpenStudy, draft: PlanDraft) -> JobStatus:
    open_plan(study)
    return workspace.jobs.start(JobSpec.of_command("Adding to the plan", *draft.audit_words(study)))


@router.post("/reading")
def reading(workspace: CurrentWorkspace, study: OpenStudy, draft: LabelsDraft) -> DraftReading:
    return workspace.drafts.read_import(study, draft)


@router.post("/import/command")
def import_command(study: OpenStudy, draft: LabelsDraft) -> str:
    return command_line(*draft.import_words(study))


@router.post("/import")
def import_labels(workspace: CurrentWorkspace, study: OpenStudy, draft: LabelsDraft) -> JobStatus:
    return workspace.jobs.start(JobSpec.of_command("Adding the labels", *draft.import_words(study)))


@router.post("/labels/remove")
def drop_labels(
    workspace: CurrentWorkspace, study: OpenStudy, path: Annotated[str, Body(embed=True)]
) -> None:
    workspace.jobs.clear()
    remove_labels(study, path)
