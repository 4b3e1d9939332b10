"""An external program as a generator, for models that need an environment of their own."""

import asyncio
import json
import os
import re
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from miscast.errors import Fault, Halt
from miscast.generators.hosted import wire
from miscast.generators.protocol import Empty, Generator, GeneratorOptions, Produced, Refused, Request, Result
from miscast.io.images import encode, open_image

_PLACEHOLDER = re.compile(r"\{(prompt|seed|source|output)\}")
_THIS_INTERPRETER = {"PYTHONHOME", "PYTHONPATH", "VIRTUAL_ENV"}
_LOG_TAIL_BYTES = 4000
_EXIT_SECONDS = 2


class CommandOptions(GeneratorOptions):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: list[str] = Field(
        min_length=1, description="The program and its arguments; no shell reads them."
    )
    persistent: bool = Field(default=False, description="Start it once, and send a JSON line a request.")
    local: bool = Field(default=True, description="It needs the GPU to itself, so only one runs at a time.")
    env: dict[str, str] = Field(default={}, description="Variables to add to its environment.")
    suffix: str = Field(default=".png", pattern=r"^\.\w+$", description="How the output file's name ends.")
    timeout: float = Field(default=1800, gt=0, description="Seconds allowed to load, and for each request.")

    @model_validator(mode="after")
    def _placeholders_can_be_filled(self) -> Self:
        if _PLACEHOLDER.search(self.command[0]):
            raise ValueError("the program's own name cannot hold a placeholder")
        if self.persistent and any(map(_PLACEHOLDER.search, self.command)):
            raise ValueError(
                "a persistent command reads its requests from standard input: remove the placeholders"
            )
        return self

    def needs_trust(self) -> str:
        variables = f" with the variables {json.dumps(self.env)}" if self.env else ""
        return f"run the command {json.dumps(self.command)}{variables}"


class _Message(BaseModel):
    """A line of the program's output that is meant for us; any other is its own logging."""

    outcome: Literal["ready", "produced", "refused", "empty", "failed"]
    reason: str = ""
    revised_prompt: str | None = None
    served_model: str | None = None
    settings: dict[str, Any] = {}


class Command(Generator):
    Options = CommandOptions
    paid = False
    local = True

    def __init__(self, options: CommandOptions) -> None:
        self._options = options
        self._idle: list[_Program] = []

    async def aclose(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(program.stop() for program in idle))

    async def generate(self, request: Request) -> Result:
        with TemporaryDirectory(prefix="miscast-") as folder:
            output = Path(folder, f"output{self._options.suffix}")
            job = _job(request, output)
            line, log = await (self._ask(job) if self._options.persistent else self._run(job))
            return _result(line, output, log, request.seed)

    async def _run(self, job: dict[str, Any]) -> tuple[_Message, str]:
        """One process for one request."""
        # One pass, so a placeholder inside the prompt stays text.
        filled = [_PLACEHOLDER.sub(lambda m: _text(job[m[1]]), part) for part in self._options.command]
        program = await _Program.start(filled, self._options)
        try:
            program.send(job, last=True)
            line = await program.answer()
            code = await program.exit_code()
            if code and (line is None or line.outcome == "produced"):
                raise program.failure(f"exited with status {code}")
            return line or _Message(outcome="produced"), program.log()
        finally:
            await program.stop()

    async def _ask(self, job: dict[str, Any]) -> tuple[_Message, str]:
        """One request to a process that keeps its model loaded; another is started if none is free."""
        program = await self._free_program()
        try:
            await program.wait_until_ready()
            program.send(job, last=False)
            if (line := await program.answer()) is None:
                raise program.failure(f"exited with status {await program.exit_code()}")
        except BaseException:
            await program.stop()  # A late answer must not be taken for the next request's.
            raise
        self._idle.append(program)
        return line, line.model_dump_json(exclude_defaults=True)

    async def _free_program(self) -> "_Program":
        while self._idle:
            if (program := self._idle.pop()).is_running:
                return program
            await program.stop()
        return await _Program.start(self._options.command, self._options)


class _Program:
    """A running process. Its standard error goes to a file, so it can never block on a full pipe."""

    def __init__(self, process: asyncio.subprocess.Process, errors: IO[bytes], timeout: float) -> None:
        self._process, self._errors, self._timeout = process, errors, timeout
        self._is_ready = False

    @classmethod
    async def start(cls, arguments: list[str], options: CommandOptions) -> Self:
        env = {name: value for name, value in os.environ.items() if name not in _THIS_INTERPRETER}
        env |= {"PYTHONUNBUFFERED": "1", **options.env}
        program = _locate(arguments[0], options.folder, env.get("PATH"))
        errors = TemporaryFile("a+b")  # noqa: SIM115  # Closed by stop().
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                program, *arguments[1:], stdin=pipe, stdout=pipe, stderr=errors,
                cwd=options.folder, env=env, start_new_session=True, limit=2**20,
            )  # fmt: skip
        except (OSError, ValueError) as error:
            errors.close()
            raise (Halt if isinstance(error, OSError) else Fault)(
                f"Cannot start {arguments[0]}: {error}."
            ) from None
        return cls(process, errors, options.timeout)

    @property
    def is_running(self) -> bool:
        return self._process.returncode is None

    def send(self, job: dict[str, Any], *, last: bool) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(job).encode() + b"\n")
        if last:
            self._process.stdin.close()

    async def wait_until_ready(self) -> None:
        """Wait for the program's first line. If it cannot load its model, halt: every request would fail."""
        if self._is_ready:
            return
        try:
            line = await self.answer()
            if line is None or line.outcome != "ready":
                raise self.failure('did not begin by printing {"outcome": "ready"}')
        except Fault as fault:
            raise Halt(str(fault), raw=fault.raw) from None
        self._is_ready = True

    async def answer(self) -> _Message | None:
        """The next line meant for us, or None once the program closes its output."""
        assert self._process.stdout
        try:
            async with asyncio.timeout(self._timeout):
                while not self._process.stdout.at_eof():
                    with suppress(ValueError):  # An endless progress bar overruns the line limit.
                        if line := _meant_for_us(await self._process.stdout.readline()):
                            return line
        except TimeoutError:
            raise self.failure(f"gave no answer in {self._timeout:g} s") from None
        return None

    async def exit_code(self) -> int:
        while await self.answer():  # Read to the end, or the program may block on what it still prints.
            pass
        try:
            return await asyncio.wait_for(self._process.wait(), self._timeout)
        except TimeoutError:
            raise self.failure(f"did not exit in {self._timeout:g} s") from None

    def log(self) -> str:
        self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES, 0))
        return wire.keepable(self._errors.read().decode(errors="replace"))

    def failure(self, what: str) -> Fault:
        log = self.log()
        return Fault(wire.reason(f"The command {what}", *log.strip().splitlines()[-1:]), raw=log)

    async def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._process.wait(), _EXIT_SECONDS)
        finally:
            self._kill()
            self._errors.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.communicate(), _EXIT_SECONDS)

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            elif self.is_running:  # The whole group: under a launcher, the model is in a child.
                os.killpg(self._process.pid, signal.SIGKILL)


def _locate(name: str, folder: Path, search: str | None) -> str:
    # Not resolved: a virtual environment's python is a link, and works only under the link's name.
    path = str((folder / Path(name).expanduser()).absolute()) if Path(name).name != name else name
    program = shutil.which(path, path=search)
    if program is None:
        raise Halt(
            f'The program "{name}" was not found. Give its full path, or one from the study\'s folder.'
        )
    if program.lower().endswith((".bat", ".cmd")):
        raise Halt(f'Windows runs "{name}" in a shell, which would read the prompt as code. Name an .exe.')
    return program


def _meant_for_us(line: bytes) -> _Message | None:
    start = line.find(b"{")  # A progress bar may have left the line unfinished.
    with suppress(ValidationError):
        return _Message.model_validate_json(line[start:]) if start >= 0 else None
    return None


def _job(request: Request, output: Path) -> dict[str, Any]:
    source = output.with_name("source.png")
    if request.source:
        source.write_bytes(encode(open_image(request.source)))
    job = {"prompt": request.prompt, "seed": request.seed, "factors": dict(request.factors)}
    return job | {"source": str(source) if request.source else None, "output": str(output)}


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _result(line: _Message, output: Path, log: str, seed: int) -> Result:
    told: dict[str, Any] = {"raw": wire.keepable(log), "seed": seed}
    told |= line.model_dump(exclude={"outcome", "reason"})
    if line.outcome == "refused":
        return Refused(wire.reason(line.reason) or "The command refused.", **told)
    if line.outcome == "failed":
        raise Fault(wire.reason(line.reason) or "The command failed.", raw=told["raw"])
    if line.outcome == "empty" or not output.is_file():
        return Empty(wire.reason(line.reason) or "The command wrote no output file.", **told)
    return Produced(output.read_bytes(), **told)
