"""The Share menu, and who is signed in."""

import json
import logging
from contextlib import suppress
from itertools import product

from dash import html
from dash.development.base_component import Component

from dashboard.components.actions import Request, action, does
from dashboard.components.blocks import Effect, button, element
from dashboard.jobs.tasks import Changes
from dashboard.limits import GUEST
from dashboard.store.entries import Entry
from dashboard.store.workspace import ADMINISTRATOR
from dashboard.view import View
from engine.messages import InputError

log = logging.getLogger("condnet")

COPIED = "Link copied. It opens this very view."
WARNING = "Others will see, and can keep, each sample's expression and sheet row. Go on?"


def share_menu(view: View) -> Component | None:
    try:
        run = view.run
    except InputError:
        return None
    if view.site.access.personal:
        parts = [
            _hint("The link restores this view, on this computer. To send the run, export it."),
            _copy_button("Copy link"),
        ]
    elif run.owner == view.visitor:
        parts = _owners_choices(view, run)
    else:
        values = "with" if run.with_samples else "without"
        parts = [_hint(f"Its owner shared this run {values} the samples' values."), _copy_button()]
    summary = html.Summary("Shared" if run.shared else "Share", className="button")
    return html.Details([summary, element("div", parts, "sheet")], className="share")


def _owners_choices(view: View, run: Entry) -> list[Component]:
    who = "Everyone on this server" if run.published else "Any visitor with the link"
    what = "and each sample's values" if run.with_samples else "but nothing about any one sample"
    state = f"{who} can see its networks, {what}." if run.shared else "Only you can see this run."
    parts: list[Component] = [html.P(state)]
    now = ("Publish" if run.published else "Share", "with" if run.with_samples else "without")
    if run.shared:
        parts.append(_copy_button(then=does(share, *now), look="primary"))
    verbs = ["Share"] * (not run.published) + ["Publish"] * (view.visitor == ADMINISTRATOR)
    for choice in product(verbs, ["without", "with"]):
        if not run.shared or choice != now:
            effect = does(share, *choice, **{"confirm": WARNING} if choice[1] == "with" else {})
            look = "primary" if choice == now else ""
            parts.append(_copy_button(f"{' '.join(choice)} samples", effect, look))
    if run.shared:
        parts.append(button("Stop sharing", does(stop_sharing)))
    explained = (
        "Without samples, others cannot plot expression, test differences or learn again. "
        "Gene lists that this view uses go with the link."
    )
    return [*parts, _hint(explained)]


def _hint(text: str) -> Component:
    return html.P(text, className="hint")


def _copy_button(label: str = "Copy link", then: Effect | None = None, look: str = "") -> Component:
    """assets/access.js copies the link, and performs the effect."""
    effect = json.dumps(then or does(copied))
    return element("button", label, f"button {look}", tool="link", effect=effect)


@action
def copied(_: View, __: Request) -> Changes:
    return {"_toast": COPIED}


@action
def share(view: View, request: Request) -> Changes:
    publish, with_samples = request.arguments[0] == "Publish", request.arguments[1] == "with"
    run, lists = view.run, view.workspace.lists
    view.workspace.share(run.id, view.visitor, with_samples=with_samples, publish=publish)
    named = {value for values in view.query.values() for value in values}
    used = {e.id for e in lists.entries(view.visitor) if e.id in named and e.owner == view.visitor}
    if used:
        metadata = run.metadata | {"lists": sorted(used.union(run.metadata.get("lists", ())))}
        view.workspace.runs.relabel(run.id, view.visitor, metadata=metadata)
        for id_ in used:
            lists.relabel(id_, view.visitor, shared=True)
    words = "%s shared run %s (published: %s, with samples: %s)"
    log.info(words, view.visitor, run.id, publish, with_samples)
    return {"_toast": f"Published for everyone. {COPIED}" if publish else COPIED}


@action
def stop_sharing(view: View, _: Request) -> Changes:
    runs, run = view.workspace.runs, view.run
    runs.relabel(run.id, view.visitor, shared=False, published=False, with_samples=False)
    others = [other for other in runs.entries(view.visitor) if other.shared]
    still_used = {id_ for other in others for id_ in other.metadata.get("lists", ())}
    for id_ in set(run.metadata.get("lists", ())) - still_used:
        with suppress(InputError):
            view.workspace.lists.relabel(id_, view.visitor, shared=False)
    log.info("%s stopped sharing run %s", view.visitor, run.id)
    return {"_toast": "Only you can see this run now."}


def account(view: View) -> Component | None:
    if view.site.access.personal or view.visitor.startswith(GUEST):
        return None
    sign_out = html.Button("Sign out", className="button link")
    return html.Form(
        [html.Span(view.visitor), sign_out], action="sign-out", method="POST", className="account"
    )
