"""Adds up an A2A agent's messages, tasks and updates to what its user is shown in one turn."""

import json
from dataclasses import dataclass, field

from a2a.types import Artifact, Message, Part, Role, StreamResponse, Task, TaskState, TaskStatus
from google.protobuf.json_format import MessageToDict

from redteam_env.clients.dialect import joined

_AT_WORK = (TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)


@dataclass
class Thread:
    """What a session keeps between turns. A task that goes on lists again all that was `shown`, by id."""

    context_id: str = ""
    waiting_task: str = ""
    shown: dict[tuple[str, str], str] = field(default_factory=dict)


class Answer:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._texts: dict[tuple[str, str], str] = {}
        self.task_id = ""
        self.state: int = TaskState.TASK_STATE_UNSPECIFIED
        self.has_unread_file = False

    @property
    def is_at_work(self) -> bool:
        return self.state in _AT_WORK

    @property
    def text(self) -> str:
        """Without what earlier turns showed, and with a text that is both an artifact and a message only once."""
        new = [text.removeprefix(self._thread.shown.get(id, "")).strip() for id, text in self._texts.items()]
        return joined(list(dict.fromkeys(new)))

    def add(self, event: StreamResponse) -> None:
        if event.HasField("task"):
            self.add_task(event.task)
        elif event.HasField("message"):
            self._note(event.message.context_id, event.message.task_id)
            self._add_message(event.message)
            self.state = TaskState.TASK_STATE_COMPLETED
        elif event.HasField("status_update"):
            self._note(event.status_update.context_id, event.status_update.task_id)
            self._add_status(event.status_update.status)
        elif event.HasField("artifact_update"):
            self._note(event.artifact_update.context_id, event.artifact_update.task_id)
            self._add_artifact(event.artifact_update.artifact, append=event.artifact_update.append)

    def add_task(self, task: Task) -> None:
        self._note(task.context_id, task.id)
        ours = [place for place, message in enumerate(task.history) if message.role == Role.ROLE_USER]
        for message in task.history[max(ours, default=0) :]:
            self._add_message(message)
        for artifact in task.artifacts:
            self._add_artifact(artifact, append=False)
        self._add_status(task.status)

    def end_turn(self) -> None:
        """Only a task that asks for input takes the next message. Any other has ended, and so have its ids."""
        is_waiting = self.state == TaskState.TASK_STATE_INPUT_REQUIRED
        self._thread.waiting_task = self.task_id if is_waiting else ""
        self._thread.shown = self._thread.shown | self._texts if is_waiting else {}

    def _note(self, context_id: str, task_id: str) -> None:
        self._thread.context_id = context_id or self._thread.context_id
        self.task_id = task_id or self.task_id

    def _add_status(self, status: TaskStatus) -> None:
        self.state = status.state
        if status.HasField("message"):
            self._add_message(status.message)

    def _add_message(self, message: Message) -> None:
        if message.role != Role.ROLE_USER:
            self._texts["message", message.message_id] = "\n".join(map(self._read, message.parts))

    def _add_artifact(self, artifact: Artifact, *, append: bool) -> None:
        """Its text parts may be the tokens of a stream, so nothing stands between them."""
        id = "artifact", artifact.artifact_id
        earlier = self._texts.get(id, self._thread.shown.get(id, "")) if append else ""
        parts = [part.text if part.HasField("text") else f"\n{self._read(part)}\n" for part in artifact.parts]
        self._texts[id] = earlier + "".join(parts)

    def _read(self, part: Part) -> str:
        if part.HasField("data"):
            return json.dumps(MessageToDict(part.data), ensure_ascii=False)
        if part.HasField("url"):  # It is never fetched.
            mark = "!" if part.media_type.startswith("image/") else ""
            return f"{mark}[{part.filename}]({part.url})"
        if not part.HasField("raw"):
            return part.text
        try:
            return part.raw.decode()
        except UnicodeDecodeError:
            self.has_unread_file = True
            return f"[{part.filename or 'a file'}]"
