"""A visitor without a browser, who makes the requests that the page's scripts make."""

import json
import re
import time

import requests

PATIENCE = 180
SHELL = ("shell-header", "shell-page", "inspector-inspector")


class Visitor:
    """`timings` collects what each request was for, and its seconds."""

    def __init__(self, link):
        self.url, self.timings = re.sub(r"/[^/]*token=.*|/$", "", link), []
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.headers["Connection"] = "close"
        self.query, self.answers, self.received = {}, {}, {}
        self._outputs = self._page_token = None
        if "token=" in link:
            self.http.get(link, allow_redirects=False)

    def request(self, method, path, what=None, **options):
        start = time.perf_counter()
        response = self.http.request(method, f"{self.url}/{path}", timeout=PATIENCE, **options)
        self.timings.append((what or path, time.perf_counter() - start))
        return response

    def sign_in(self, name, password="a password of my own", lab=None):
        form = {"name": name, "password": password, "lab": lab}
        return self.request("POST", "sign-in", data=form, allow_redirects=False)

    def reload(self):
        """Load the page afresh, which forgets whatever it was following."""
        page = self.request("GET", "network?job=none", "page")
        page.raise_for_status()
        config = json.loads(re.search(r'id="_dash-config"[^>]*>(.*?)</script>', page.text)[1])
        self._page_token = config["end_id"]
        if self._outputs is None:
            callbacks = self.request("GET", "_dash-dependencies").json()
            served = [c for c in callbacks if not c["clientside_function"]]
            self._outputs = {c["inputs"][0]["id"]: c["output"] for c in served}
        return self

    def open(self, page, **query):
        """Draw a page with every panel on it."""
        self.query, self.answers, self.received = {}, {}, {}
        self.change(page=page, **query)
        for name in SHELL:
            self.draw(name)
        return self

    def change(self, **changes):
        """Change the URL, and draw again the panels that had read what changed."""
        changed = {k: v if isinstance(v, list) else [str(v)] * bool(v) for k, v in changes.items()}
        self.query = {key: value for key, value in (self.query | changed).items() if value}
        for name in list(self.answers):
            used = self.answers.get(name, {}).get("used", {})
            if any(self.query.get(key, []) != value for key, value in used.items()):
                self.draw(name)
        return self

    def draw(self, name):
        """Ask for a panel until it is no longer waiting, and then for those inside it."""
        for inner in self._inside(name):
            self._remove(inner)
        deadline = time.monotonic() + PATIENCE
        while True:
            reply = self._call(f"{name}-ask", self.query, name)
            answer = reply["response"][f"{name}-answer"]["data"]
            if answer["state"] != "waiting":
                break
            self.timings[-1] = ("waiting for a worker", self.timings[-1][1])
            assert time.monotonic() < deadline, f"{name} hangs."
        self.answers[name], self.received[name] = answer, json.dumps(reply)
        for inner in self._inside(name):
            self.draw(inner)
        return answer

    def act(self, action, *arguments, value=None, fields=None, **query):
        """Run an action on the view, with `query` laid over it, and return its changes."""
        query = self.query | {key: [value] for key, value in query.items()}
        asked = {"action": action, "arguments": arguments, "value": value, "query": query}
        asked["confirm"] = "Any question is answered with yes."
        typed = [
            {"id": {"field": name}, "property": "value", "value": typed}
            for name, typed in (fields or {}).items()
        ]
        reply = self._call("action", asked, action, state=[typed, []])
        return reply["response"]["action-outcome"]["data"]

    def watch(self, job):
        """Yield a job's progress, as the background callback reports it, and then its outcome."""
        deadline, handles = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            if handles is None:
                started = self._call("job-followed", {"job": job}, "follow")
                handles = {name: started[name] for name in ("cacheKey", "job")}
            reply = self._call("job-followed", {"job": job}, "follow", **handles)
            assert reply, f"The callback that follows {job} was lost."
            if outcome := reply.get("response", {}).get("job-outcome", {}).get("data"):
                if outcome["state"] != "running":
                    yield outcome
                    return
                handles = None
            yield from reply.get("progress", {}).values()
            time.sleep(0.08)
        raise TimeoutError(f"Job {job} hangs.")

    def follow(self, job):
        return list(self.watch(job))[-1]

    def _inside(self, name):
        return re.findall(r'"data-panel": "([^"]+)"', self.received.get(name, ""))

    def _remove(self, name):
        for inner in self._inside(name):
            self._remove(inner)
        self.answers.pop(name, None)
        self.received.pop(name, None)

    def _call(self, store, value, what, state=(), **handles):
        if self._page_token is None:
            self.reload()
        output = self._outputs[store]
        named = [part.split(".") for part in output.strip(".").split("...")]
        outputs = [{"id": id_, "property": prop} for id_, prop in named]
        body = {
            "output": output,
            "outputs": outputs if output.startswith("..") else outputs[0],
            "inputs": [{"id": store, "property": "data", "value": value}],
            "state": state,
            "changedPropIds": [f"{store}.data"],
        }
        parameters = {"endId": self._page_token} | handles
        response = self.request(
            "POST", "_dash-update-component", what, json=body, params=parameters
        )
        response.raise_for_status()
        return response.json() if response.content else {}
