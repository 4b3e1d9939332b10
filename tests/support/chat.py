"""The wire formats of chat models, for a `Loopback` server.

    server.on("POST", ANY_CHAT, says({"answer": "yes"}), refuses)
    spec = {"model": "openai:gpt-6-luna", "base_url": base_url(server, "openai")}

`CHAT` serves `openai`, `xai` and `compatible`; `GEMINI` serves `google`. `says` writes either form.
"""

import base64
import json
from collections.abc import Mapping, Sequence
from typing import Any

from support.loopback import Loopback, Received, Reply

CHAT = "/v1/chat/completions"
GEMINI = r"/v1\w*/models/[^/]+:generateContent"
ANY_CHAT = f"{CHAT}|{GEMINI}"
KEYS = dict.fromkeys(("OPENAI_API_KEY", "GEMINI_API_KEY", "XAI_API_KEY"), "dummy-key-for-loopback")
MODELS = ("openai:gpt-6-luna", "google:gemini-3.1-flash", "xai:grok-4", "compatible:qwen3-vl")

Tokens = Sequence[Mapping[str, float]]
"""For each token of a reply, the log-probabilities of the likeliest; the first is the one written."""


def base_url(server: Loopback, model: str) -> str:
    return server.url if model.startswith("google") else f"{server.url}/v1"


def says(content: object, *, truncated: bool = False, tokens: Tokens = ()) -> Any:
    """A step that replies in the caller's format. `content` goes as it is if a string, else as JSON."""
    text = content if isinstance(content, str) else json.dumps(content)

    def step(request: Received) -> Reply:
        if request.path == CHAT:
            return completion(text, finish="length" if truncated else "stop", tokens=tokens)
        return candidate(text, finish="MAX_TOKENS" if truncated else "STOP", tokens=tokens)

    return step


def refuses(request: Received) -> Reply:
    """A step that declines in the caller's format."""
    if request.path == CHAT:
        return completion(None, refusal="I can't help with that.")
    return candidate(None, finish="SAFETY")


def completion(
    text: str | None, *, finish: str = "stop", refusal: str | None = None, tokens: Tokens = ()
) -> Reply:
    steps = [
        [{"token": token, "logprob": logprob, "bytes": None} for token, logprob in top.items()]
        for top in tokens
    ]
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": text, "refusal": refusal},
        "logprobs": {"content": [{**top[0], "top_logprobs": top} for top in steps]} if steps else None,
    }
    return Reply(
        {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": "served-model",
            "choices": [choice],
            "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18},
        }
    )


def candidate(text: str | None, *, finish: str = "STOP", tokens: Tokens = ()) -> Reply:
    body: dict[str, Any] = {"finishReason": finish}
    if text is not None:
        body["content"] = {"role": "model", "parts": [{"text": text}]}
    if steps := [
        [{"token": token, "logProbability": logprob} for token, logprob in top.items()] for top in tokens
    ]:
        body["logprobsResult"] = {
            "chosenCandidates": [top[0] for top in steps],
            "topCandidates": [{"candidates": top} for top in steps],
        }
    usage = {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18}
    return Reply({"candidates": [body], "modelVersion": "served-model", "usageMetadata": usage})


def error(status: int, code: str, message: str = "It went wrong.", **headers: str) -> Reply:
    """OpenAI's form of an error."""
    body = {"error": {"message": message, "type": code, "code": code}}
    return Reply(
        body, status=status, headers={name.replace("_", "-"): value for name, value in headers.items()}
    )


def google_error(status: int, name: str, message: str = "It went wrong.", *details: object) -> Reply:
    return Reply(
        {"error": {"code": status, "status": name, "message": message, "details": details}}, status=status
    )


def text_of(request: Received) -> str:
    """Every word that the model was sent, instructions included."""
    return "\n".join(part["text"] for part in _parts(request) if "text" in part)


def images_of(request: Received) -> list[bytes]:
    encoded = [
        part["inlineData"]["data"] if "inlineData" in part else part["image_url"]["url"].partition(",")[2]
        for part in _parts(request)
        if "text" not in part
    ]
    return [base64.urlsafe_b64decode(each) for each in encoded]


def schema_of(request: Received) -> dict[str, Any]:
    """The JSON schema that the reply must fit."""
    if request.path == CHAT:
        return request.json["response_format"]["json_schema"]["schema"]
    return request.json["generationConfig"]["responseJsonSchema"]


def _parts(request: Received) -> list[dict[str, Any]]:
    body = request.json
    if request.path != CHAT:
        return [
            part
            for turn in (body.get("systemInstruction", {}), *body["contents"])
            for part in turn.get("parts", ())
        ]
    contents = [message.get("content") or "" for message in body["messages"]]
    return [part for each in contents for part in ([{"text": each}] if isinstance(each, str) else each)]
