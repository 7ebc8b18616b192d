"""A server on loopback that speaks Ollama's, OpenAI's, Anthropic's and SearXNG's protocols, from a script."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from doctally import Settings

PROVIDERS = ["ollama", "openai", "anthropic"]
# How the instructions of each task begin.
TASKS = {
    "answer": "Answer the question",
    "notes": "The passages are part of a longer text. Write",
    "summary": "Summarise",
    "understand": "Say what the question",
    "plan": "Each set",
    "find": "Find in the blocks",
    "fill": "Each column names",
    "reconcile": "These names",
    "judge": "For each item",
    "check": "Each candidate",
    "better_search": "A search for",
    "grade": "Give the ids",
    "score": "Score the answer",
}


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    ending: str = "stop"  # or any other reason; "close" and "reset" end the stream early, politely and not; "error"
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: str = ""  # a body that follows no protocol
    tokens_read: int = 20
    silent: bool = False
    pause: threading.Event | None = None  # the last word waits for it


@dataclass
class Call:
    task: str
    body: dict
    headers: dict

    @property
    def data(self):
        return self.body["messages"][-1]["content"]

    def tagged(self, tag):
        return {int(n): text for n, text in re.findall(rf"(?s)<{tag} id=(\d+)>\n(.*?)\n</{tag}>", self.data)}

    @property
    def question(self):
        return re.search(r"(?s)<question>\n(.*)\n</question>", self.data)[1]

    @property
    def blocks(self):
        return {int(number): text for number, text in re.findall(r"(?m)^\[(\d+)\] (.*)", self.data)}

    def block_of(self, words):
        return next(number for number, text in self.blocks.items() if words in text)

    def id_of(self, words, tag="passage"):
        return next(number for number, text in self.tagged(tag).items() if words in text)


def understood(kind="fact", question=None, english=None, **things):
    """A reply that takes the question for one of this kind."""
    part = {"kind": kind, "english": english, "things": {"description": things["noun"]} | things if things else None}
    return lambda call: {"parts": [part | {"question": question or call.question}]}


def citing(text):
    """In place of "[some words]" it cites the passage that has them."""
    return lambda call: re.sub(r"\[([^\]\d][^\]]*)\](?!\()", lambda mark: f"[{call.id_of(mark[1])}]", text)


class Server(ThreadingHTTPServer):
    """`script` has a reply for each task: text, JSON, a Reply, a function of the call, or a list of these in turn."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.calls, self.searches, self.trained_context = {"understand": understood()}, [], [], 131072
        self.remote_host = None  # where Ollama says that the model really runs
        self.architecture = "llama"
        self.listings = []  # the headers of each request for the list of models
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def settings(self, provider="ollama", **more):
        return Settings(llm=f"{provider}:tiny", llm_url=self.url, **more)

    def of(self, task):
        return [call for call in self.calls if call.task == task]

    def reply_to(self, call):
        reply = self.script.get(call.task, Reply(f"Nothing is scripted for {call.task}", status=501))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        reply = reply(call) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply if isinstance(reply, str) else json.dumps(reply))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        address = urlsplit(self.path)
        if address.path in ("/api/tags", "/v1/models"):
            return self._list_models(*(("models", "name") if address.path == "/api/tags" else ("data", "id")))
        self.server.searches.append((address.path, parse_qs(address.query)))
        reply = self.server.reply_to(Call("search", {}, dict(self.headers)))
        return self._send(reply.status, reply.text)

    def _list_models(self, listed_as, named_by):
        """The script's "models" are their names, with spaces between."""
        self.server.listings.append(headers := {name.lower(): value for name, value in self.headers.items()})
        reply = self.server.reply_to(Call("models", {}, headers))
        models = {listed_as: [{named_by: name} for name in reply.text.split()]}
        self._send(reply.status, reply.raw or json.dumps(models), reply.headers)

    def _pull(self, body):
        self.server.calls.append(call := Call("pull", body, dict(self.headers)))
        reply = self.server.reply_to(call)
        with suppress(ConnectionError):
            self._stream((json.dumps(step) + "\n" for step in _download(reply)), reply)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path == "/api/show":
            kind = self.server.architecture
            facts = {"general.architecture": kind, f"{kind}.context_length": self.server.trained_context}
            remote = {"remote_host": self.server.remote_host} if self.server.remote_host else {}
            return self._send(200, json.dumps({"model_info": facts} | remote))
        if self.path == "/api/pull":
            return self._pull(body)
        events, error = _PROTOCOLS[self.path]
        instructions = body.get("system") or body["messages"][0]["content"]
        task = next(task for task, start in TASKS.items() if instructions.startswith(start))
        self.server.calls.append(call := Call(task, body, {k.lower(): v for k, v in self.headers.items()}))
        reply = self.server.reply_to(call)
        if reply.silent:
            return self.server.stopped.wait()
        if reply.status != 200 or reply.raw:
            return self._send(reply.status, reply.raw or json.dumps(error(reply.text)), reply.headers)
        with suppress(ConnectionError):
            self._stream(events(reply, _words(reply)), reply)
        return None

    def _send(self, status, text, headers=None):
        self.send_response(status)
        usual = {"content-type": "application/json", "content-length": len(text.encode()), "connection": "close"}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def _stream(self, events, reply):
        self.send_response(200)
        self.send_header("content-type", "application/x-ndjson" if self.path == "/api/chat" else "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.send_header("connection", "close")
        self.end_headers()
        for event in map(str.encode, events):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
        if reply.ending != "reset":
            self.wfile.write(b"0\r\n\r\n")


def _words(reply):
    """In pieces of three characters, which cut through marks and tags."""
    for at in range(0, len(reply.text), 3):
        if reply.pause and at + 3 >= len(reply.text):
            reply.pause.wait(60)
        yield reply.text[at : at + 3]


def _download(reply):
    """Ollama's reports on a model of 5 GB. It pauses, or fails, at 2 GB."""
    file = {"status": "pulling a1", "digest": "sha256:a1", "total": 5 * 10**9}
    yield from ({"status": "pulling manifest"}, file, file | {"completed": 2 * 10**9})
    if reply.pause:
        reply.pause.wait(60)
    if reply.ending == "error":
        yield {"error": reply.text}
    if reply.ending == "stop":
        yield from (file | {"completed": 5 * 10**9}, {"status": "verifying sha256 digest"}, {"status": "success"})


def _ollama(reply, pieces):
    def line(content="", thinking="", **more):
        message = {"role": "assistant", "content": content, "thinking": thinking}
        return json.dumps({"model": "tiny", "message": message, "done": bool(more), **more}) + "\n"

    yield line(thinking=reply.thinking)
    yield from map(line, pieces)
    if reply.ending == "error":
        yield json.dumps({"error": "Overloaded"}) + "\n"
    if reply.ending not in _UNFINISHED:
        yield line(done_reason=reply.ending, prompt_eval_count=reply.tokens_read, eval_count=9)


def _openai(reply, pieces):
    def event(delta=None, finish=None, **more):
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "tiny", "choices": choices}
        return f"data: {json.dumps(chunk | more)}\n\n"

    yield event({"role": "assistant", "content": "", "reasoning": reply.thinking})
    yield from (event({"refusal" if reply.ending == "refusal" else "content": piece}) for piece in pieces)
    if reply.ending == "error":
        yield f"data: {json.dumps(_openai_error('Overloaded'))}\n\n"
    if reply.ending not in _UNFINISHED:
        yield event({}, "stop" if reply.ending == "refusal" else reply.ending)
        yield event(usage={"prompt_tokens": reply.tokens_read, "completion_tokens": 9, "total_tokens": 29})
        yield "data: [DONE]\n\n"


def _anthropic(reply, pieces):
    def event(kind, **more):
        return f"event: {kind}\ndata: {json.dumps({'type': kind, **more})}\n\n"

    usage = {"input_tokens": reply.tokens_read, "output_tokens": 9}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "tiny", "content": [], "usage": usage}
    yield event("message_start", message=message)
    blocks = [("thinking", [reply.thinking])] * bool(reply.thinking) + [("text", pieces)]
    for index, (kind, own) in enumerate(blocks):
        yield event("content_block_start", index=index, content_block={"type": kind, kind: ""})
        yield from (event("content_block_delta", index=index, delta={"type": f"{kind}_delta", kind: p}) for p in own)
        yield event("content_block_stop", index=index)
    if reply.ending == "error":
        yield event("error", error={"type": "overloaded_error", "message": "Overloaded"})
    if reply.ending not in _UNFINISHED:
        reason = {"stop": "end_turn", "length": "max_tokens"}.get(reply.ending, reply.ending)
        yield event("message_delta", delta={"stop_reason": reason, "stop_sequence": None}, usage=usage)
        yield event("message_stop")


def _openai_error(message):
    return {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": None}}


_UNFINISHED = ("close", "reset", "error")
_PROTOCOLS = {
    "/api/chat": (_ollama, lambda message: {"error": message}),
    "/v1/chat/completions": (_openai, _openai_error),
    "/v1/messages": (_anthropic, lambda message: {"type": "error", "error": {"type": "api_error", "message": message}}),
}
