"""A loopback server with the parts of GitHub's API that crashguard uses, and their documented limits."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "ghs_secret0token"
REPOSITORY = "team/app"
BOT = "github-actions[bot]"
FORBIDDEN = (403, {"message": "Resource not accessible by integration"}, {})
TOO_LARGE = (422, {"message": "Validation Failed"}, {})


class FakeGitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.comments, self.check_runs, self.labels, self.calls = [], [], set(), []
        self.user, self.read_only, self.comment_limit = None, False, 65_536
        self.issues = {}
        self.faults = []  # (method, part of the path, answer): each is used once; "lost" acts and does not answer
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add_comment(self, body, login):
        number = len(self.comments) + 1
        url = f"{self.url}/repos/{REPOSITORY}/issues/comments/{number}"
        self.comments.append({"id": number, "url": url, "body": body, "user": {"login": login}})
        return self.comments[-1]

    def add_issue(self, number, title, created, closed, comments=(), body=None):
        times = {f"{name}_at": iso(at) for name, at in (("created", created), ("closed", closed), ("updated", closed))}
        self.issues[number] = {"number": number, "title": title, "comments": len(comments), "bodies": comments, **times}
        self.issues[number]["body"] = body

    def _search(self, query):
        (text,), size, page = query["q"], int(query["per_page"][0]), int(query.get("page", [1])[0])
        if f"repo:{REPOSITORY}" not in text.split() or page * size > 1000:
            return TOO_LARGE
        word, since = text.partition(" in:title")[0], text.partition("updated:>=")[2]
        found = [i for i in self.issues.values() if word in i["title"].lower().split()]
        found = sorted((i for i in found if i["updated_at"] >= since), key=lambda issue: issue["updated_at"])
        return 200, {"total_count": len(found), "items": found[(page - 1) * size : page * size]}, {}

    def answer(self, method, path, query, body):
        if path == "/search/issues":
            return self._search(query)
        if (found := re.fullmatch(rf"/repos/{REPOSITORY}/issues/(\d+)/comments", path)) and int(
            found[1]
        ) in self.issues:
            return 200, [{"id": 1, "body": body} for body in self.issues[int(found[1])]["bodies"]], {}
        if path == "/user":
            return (200, {"login": self.user}, {}) if self.user else FORBIDDEN
        if self.read_only and method != "GET":
            return FORBIDDEN
        call = f"{method} {path.removeprefix(f'/repos/{REPOSITORY}')}"
        if call == "GET /issues/7/comments":
            size, page = min(100, int(query.get("per_page", [30])[0])), int(query.get("page", [1])[0])
            more = {"Link": f'<{self.url}{path}?per_page={size}&page={page + 1}>; rel="next"'}
            return 200, self.comments[(page - 1) * size : page * size], more if len(self.comments) > page * size else {}
        if "comments" in call and len(body["body"]) > self.comment_limit:
            return TOO_LARGE
        if call == "POST /issues/7/comments":
            return 201, self.add_comment(body["body"], self.user or BOT), {}
        if found := re.fullmatch(r"PATCH /issues/comments/(\d+)", call):
            self.comments[int(found[1]) - 1]["body"] = body["body"]
            return 200, self.comments[int(found[1]) - 1], {}
        if "check-runs" in call:
            return self._check_run(method, body)
        if call == "POST /issues/7/labels":
            self.labels.update(body)
            return 200, [], {}
        if found := re.fullmatch(r"DELETE /issues/7/labels/(.+)", call):
            self.labels.discard(unquote(found[1]))
            return 200, [], {}
        return 404, {"message": "Not Found"}, {}

    def _check_run(self, method, body):
        output = body["output"]
        if len(output.get("annotations", [])) > 50 or len(output["title"]) > 255 or len(output["summary"]) > 65_535:
            return TOO_LARGE
        if method == "POST":
            self.check_runs.append(body | {"annotations": []})
        self.check_runs[-1]["annotations"] += output.get("annotations", [])
        number = len(self.check_runs)
        return 201, {"id": number, "url": f"{self.url}/repos/{REPOSITORY}/check-runs/{number}"}, {}


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        github, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        github.calls.append(f"{self.command} {url.path}")
        fault = next((f for f in github.faults if f[0] == self.command and f[1] in url.path), None)
        if fault:
            github.faults.remove(fault)
        if TOKEN not in self.headers.get("Authorization", ""):
            status, data, headers = 401, {"message": "Bad credentials"}, {}
        elif fault and fault[2] != "lost":
            status, data, headers = fault[2]
        else:
            status, data, headers = github.answer(self.command, url.path, parse_qs(url.query), body)
            if fault:
                threading.Event().wait(1)
                return
        content = json.dumps(data).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *args):
        pass


def iso(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def in_seconds(seconds):
    return int(time.time() + seconds)
