"""The user's own workflow, through a ComfyUI server's queue."""

from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode
from uuid import uuid4

import httpx
from pydantic import BaseModel, Field, RootModel, ValidationError

from miscast.errors import Fault, Halt, Transient
from miscast.generators.hosted import wire
from miscast.generators.hosted.client import Hosted, JobOptions, poll
from miscast.generators.protocol import Empty, Produced, Request, Result
from miscast.study.workflows import Workflow, WorkflowSettings

_DEFAULT_URL = "http://127.0.0.1:8188"
_EXPORT_AGAIN = "Open the workflow in this ComfyUI, mend it there and export it again."
_ADVICE = {
    "value_not_in_list": "If that is a model's file, put it in this ComfyUI's models folder.",
    "missing_node_type": "Install the custom node on this ComfyUI, or update it.",
}


class ComfyOptions(JobOptions, WorkflowSettings):
    key_names = ()

    model: str = Field(default="", description="What to call it; by default the weights that it loads.")
    poll_interval: float = Field(default=1, gt=0, description="The longest pause between polls, in seconds.")

    def needs_trust(self) -> str:
        """Always asks, since a workflow's nodes can read and write files, and some run code."""
        version = Workflow.read(self, self.folder).version
        key = f", with the key in {self.api_key_env}" if self.api_key_env else ""
        return f"run {self.workflow} (version {version}) on ComfyUI at {self.base_url or _DEFAULT_URL}{key}"


class _Problem(BaseModel):
    type: str = ""
    message: str = ""
    details: str = ""


class _NodeErrors(BaseModel):
    errors: list[_Problem] = []


class _Receipt(BaseModel):
    prompt_id: str | None = None
    error: _Problem | None = None
    node_errors: dict[str, _NodeErrors] | tuple[()] = {}


class _Queue(BaseModel):
    queue_running: list[list[Any]]
    queue_pending: list[list[Any]]


class _File(BaseModel):
    filename: str
    subfolder: str = ""
    type: str = "output"


class _Saved(BaseModel):
    images: list[_File] = []
    gifs: list[_File] = []


class _Status(BaseModel):
    status_str: str
    messages: list[tuple[str, dict[str, Any]]] = []


class _Job(BaseModel):
    outputs: dict[str, Any] = {}
    status: _Status


class ComfyUI(Hosted):
    Options = ComfyOptions
    paid = False
    edits = False

    def __init__(self, options: ComfyOptions) -> None:
        self._options, self._workflow = options, Workflow.read(options, options.folder)
        self._headers = {"authorization": f"Bearer {options.key()}"} if options.api_key_env else {}
        super().__init__(options, _DEFAULT_URL)

    async def generate(self, request: Request) -> Result:
        if not (id := request.job_id):
            request.save_job(id := await self._submit(request))
        await poll(lambda: self._has_left_queue(id), self._options)
        # ComfyUI moves a job from its queue to its history in one step, so one that is in neither is lost.
        history = self._checked(await self.call(f"history/{quote(id, safe='')}", self._headers))
        job = wire.parse(RootModel[dict[str, _Job]], history.text).root.get(id)
        try:
            if job is None:
                raise Transient("ComfyUI no longer has the job: it was restarted, or its queue was cleared.")
            if job.status.status_str != "success":
                raise self._failure(job.status)
        except Fault:
            request.save_job("")
            raise
        return await self._collect(job, request)

    async def _submit(self, request: Request) -> str:
        nodes = self._workflow.filled(request.prompt, request.seed)
        saving = nodes[self._workflow.output]["inputs"]
        if isinstance(saving.get("filename_prefix"), str):
            # ComfyUI skips a node whose inputs it has seen, and the file that it saved then may be gone.
            saving["filename_prefix"] += f"_{uuid4().hex[:8]}"
        try:
            response = await self.call("prompt", self._headers, {"prompt": nodes})
        except Transient as fault:
            raise Halt(f"{fault} Start ComfyUI at {self.base_url}, or set base_url.") from None
        # A workflow is accepted, node errors and all, as long as any one of its outputs can run.
        receipt = _Receipt()
        with suppress(ValidationError):
            receipt = _Receipt.model_validate_json(response.text)
        if receipt.error or receipt.node_errors:
            raise Halt(self._explain(receipt), raw=wire.keepable(response.text))
        self._checked(response)
        if not receipt.prompt_id:
            raise Halt(f"What answers at {self.base_url} is not ComfyUI.", raw=wire.keepable(response.text))
        return receipt.prompt_id

    def _explain(self, receipt: _Receipt) -> str:
        """Each fault with its node, and what to do."""
        problems = [
            (self._workflow.describe(id), problem)
            for id, node in dict(receipt.node_errors).items()
            for problem in node.errors
        ] or [("", receipt.error or _Problem())]
        faults = (wire.reason(where, each.message, each.details).rstrip(".") for where, each in problems)
        advice = dict.fromkeys(_ADVICE.get(problem.type, _EXPORT_AGAIN) for _, problem in problems)
        return f"ComfyUI cannot run {self._options.workflow}: {'; '.join(faults)}. {' '.join(advice)}"

    async def _has_left_queue(self, id: str) -> bool | None:
        queue = wire.parse(_Queue, self._checked(await self.call("queue", self._headers)).text)
        return (
            None if any(id in entry[:2] for entry in (*queue.queue_running, *queue.queue_pending)) else True
        )

    def _failure(self, status: _Status) -> Fault:
        events = dict(status.messages)
        if "execution_interrupted" in events:
            return Halt("The job was cancelled in ComfyUI. Run again to go on.")
        error = events.get("execution_error", {})
        where = self._workflow.describe(str(error["node_id"])) if "node_id" in error else "the workflow"
        said = error.get("exception_type"), error.get("exception_message")
        return Fault(wire.reason(f"ComfyUI failed in {where}", *said))

    async def _collect(self, job: _Job, request: Request) -> Result:
        workflow = self._workflow
        saved, where = (
            _Saved.model_validate(job.outputs.get(workflow.output, {})),
            workflow.describe(workflow.output),
        )
        told: dict[str, Any] = {
            "raw": saved.model_dump_json(),
            "served_model": self._options.model or workflow.model,
            "seed": request.seed if workflow.seeds else None,
            "settings": {"workflow": workflow.version},
        }
        if not (files := saved.images or saved.gifs):
            return Empty(f"The workflow ran, and {where} saved no image or clip.", **told)
        if files[1:]:
            raise Halt(f"{len(files)} images came from {where}. Set batch_size to 1: a trial is one image.")
        response = await self.call(f"view?{urlencode(files[0].model_dump())}", self._headers)
        if response.status_code == httpx.codes.NOT_FOUND:
            request.save_job("")
            raise Transient(f"ComfyUI no longer has the file {files[0].filename}.")
        return Produced(self._checked(response).content, **told)

    def _checked(self, response: httpx.Response) -> httpx.Response:
        if response.status_code in {httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED}:
            raise wire.halt(response, "", f"What answers at {self.base_url} is not ComfyUI. Check base_url.")
        if not response.is_success:
            raise wire.status_fault(response)
        return response
