"""Actions: what a button or slider asks the server to do.

    @action
    def pin(view: View, request: Request) -> Changes: ...

An action returns changes to the URL, where None removes a key. `page` goes to another page, `job`
follows a job, and `_toast` shows a message. An `InputError` is shown to the user.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx

from dashboard.jobs.tasks import Changes
from dashboard.limits import DISK_IS_FULL
from dashboard.site import Site
from dashboard.view import Unconfirmed, View
from engine.files import disk_is_full
from engine.messages import Advice, InputError

log = logging.getLogger("condnet")


@dataclass(frozen=True)
class Request:
    """The button's `arguments`, the `value` typed or slid to, and the page's `fields` by id."""

    arguments: list[Any]
    value: Any
    fields: dict[str, Any]


Action = Callable[[View, Request], Changes]
ACTIONS: dict[str, Action] = {}


def action(function: Action) -> Action:
    if ACTIONS.setdefault(function.__name__, function) is not function:
        raise ValueError(f"Two actions are called {function.__name__}.")
    return function


def does(function: Action, *arguments: Any, **options: str) -> dict[str, Any]:
    """The effect of a button that runs an action.

    `confirm` is a question to agree to first. `prompt` asks for the request's `value`, starting
    from `initial`.
    """
    return {"action": function.__name__, "arguments": arguments} | options


def advised(function: Action) -> Callable[[Advice], dict[str, Any]]:
    """For `note_list`: follow advice by an action whose argument is the settings to change."""
    return lambda advice: does(function, {advice.setting: advice.value})


def register_actions(app: Dash, site: Site) -> None:
    @app.callback(
        Output("action-outcome", "data"),
        Input("action", "data"),
        State({"field": ALL}, "value"),
        State({"switch": ALL}, "checked"),
        prevent_initial_call=True,
    )
    def act(asked: dict[str, Any], *_: Any) -> Changes:
        states = (state for group in ctx.states_list for state in group)
        fields = {next(iter(state["id"].values())): state.get("value") for state in states}
        request = Request(asked["arguments"], asked.get("value"), fields)
        query = asked["query"] | {"_confirmed": ["yes"] * ("confirm" in asked)}
        try:
            return ACTIONS[asked["action"]](View(site, query), request)
        except Unconfirmed as question:
            return {"_confirm": asked | {"confirm": str(question)}}
        except InputError as error:
            return {"_problem": str(error)}
        except Exception as error:
            if disk_is_full(error):
                return {"_problem": DISK_IS_FULL}
            log.exception("The action %s failed", asked["action"])
            return {"_problem": "Something went wrong. The server's log has the details."}

    app.clientside_callback(
        ClientsideFunction("condnet", "acted"),
        Input("action-outcome", "data"),
        prevent_initial_call=True,
    )
