"""A simulated LMS on loopback. It checks signatures and scopes, and has the habits that Moodle 5.0 showed."""

import logging
import secrets
import threading
import time
from datetime import datetime
from functools import cache
from html import escape
from urllib.parse import parse_qsl, urlsplit

import jwt
import requests
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, abort, request
from serving import Visitor
from werkzeug.serving import make_server

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = f"{ROLE}membership#Learner", f"{ROLE}membership#Instructor"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
COLUMNS, SCORES = (f"https://purl.imsglobal.org/spec/lti-ags/scope/{each}" for each in ("lineitem", "score"))
CLIENT, PAGE_SIZE = "tool-1", 2


@cache
def key(name):
    return rsa.generate_private_key(65537, 2048)


class StandInLms:
    """Its host is localhost and the tool's is 127.0.0.1, so a browser treats them as different sites."""

    def __init__(self):
        self.users, self.columns, self.tokens, self.calls = {}, {}, {}, []
        self.key_id, self.scopes, self.page_size = "first", {MEMBERS, COLUMNS, SCORES}, PAGE_SIZE
        self.tool_url = self.tool_keys = None
        self.before = self.after = lambda: None  # either may abort a request
        self.locked, self._assertions = set(), set()  # `locked` has the users whose grades are locked
        app = Flask(__name__)
        app.before_request(lambda: self.calls.append(request.endpoint) or self.before())
        app.after_request(lambda response: self.after() or response)
        for rule, view in {
            "/course": self.course_page,
            "/auth": self.auth,
            "/keys": self.keys,
            "/token": self.token,
            "/7/members": self.members,
            "/7/lineitems": self.lineitems,
            "/7/lineitems/<id>/scores": self.scores,
        }.items():
            app.add_url_rule(rule, view_func=view, methods=["GET", "POST"])
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://localhost:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def settings(self):
        urls = {
            "platform_id": "",
            "keyset_url": "/keys",
            "token_url": "/token",
            "authentication_url": "/auth",
        }
        lines = [f'{name} = "{self.url}{path}"' for name, path in urls.items()]
        return "\n".join(["", "[lti]", f'client_id = "{CLIENT}"', *lines, ""])

    def enrol(self, id, login="", name="", roles=(LEARNER,), **fields):
        first, _, last = name.rpartition(" ")
        user = {"user_id": id, "roles": list(roles), "given_name": first, "family_name": last}
        self.users[id] = user | {"ext_user_username": login, "lis_person_sourcedid": ""} | fields

    def grades(self, title):
        """What its gradebook shows, by user."""
        cells = next((each["cells"] for each in self.columns.values() if each["label"] == title), {})
        return {user: score for user, (score, _) in cells.items() if score is not None}

    def id_token(self, user, nonce, context="7", signer=None, **changes):
        known, now = self.users[user], int(time.time())
        claims = {
            **{"iss": self.url, "aud": CLIENT, "sub": user, "nonce": nonce, "iat": now, "exp": now + 60},
            **{name: known.get(name) for name in ("given_name", "family_name", "email")},
            f"{CLAIM}version": "1.3.0",
            f"{CLAIM}message_type": "LtiResourceLinkRequest",
            f"{CLAIM}deployment_id": "1",
            f"{CLAIM}resource_link": {"id": "3", "title": "Problem sets", "description": None},
            f"{CLAIM}context": {"id": context, "title": f"Course {context}"},
            f"{CLAIM}roles": known["roles"],
            f"{CLAIM}lis": {"person_sourcedid": known["lis_person_sourcedid"]},
            f"{CLAIM}ext": {"user_username": known["ext_user_username"]},
            f"{CLAIM}custom": known.get("custom", {}),
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": {
                "context_memberships_url": f"{self.url}/{context}/members"
            },
            "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": {
                "lineitems": f"{self.url}/{context}/lineitems?type_id=1"
            },
        }
        claims |= {
            (name if name in claims or name in ("azp", "nbf") else CLAIM + name): value
            for name, value in changes.items()
        }
        claims = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(claims, key(signer or self.key_id), "RS256", {"kid": self.key_id})

    def begin(self, user):
        """Start a login. Returns the visitor, with its cookie, and what the tool asked of the LMS."""
        visitor = Visitor(self.tool_url)
        fields = {"iss": self.url, "client_id": CLIENT, "login_hint": user}
        response = visitor.post("/lti/login", data=fields, allow_redirects=False)
        assert response.status_code == 303, response.text
        for cookie in visitor.cookies:  # browsers count loopback as secure
            cookie.secure = False
        return visitor, dict(parse_qsl(urlsplit(response.headers["Location"]).query))

    def launch(self, user, **changes):
        """Returns the visitor, and the page at which they arrived."""
        visitor, asked = self.begin(user)
        token = self.id_token(user, **{"nonce": asked["nonce"]} | changes)
        return visitor, visitor.post("/lti/launch", data={"state": asked["state"], "id_token": token})

    def course_page(self):
        fields = {"iss": self.url, "client_id": CLIENT, "login_hint": request.args["user"]}
        target = "tool" if "framed" in request.args else "_self"
        return '<iframe name="tool" width="900" height="400"></iframe>' + _posting(
            f"{self.tool_url}/lti/login", fields, target
        )

    def auth(self):
        wanted = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        wanted |= {"prompt": "none", "client_id": CLIENT, "redirect_uri": f"{self.tool_url}/lti/launch"}
        if not wanted.items() <= request.args.to_dict().items():
            abort(400)
        token = self.id_token(request.args["login_hint"], request.args["nonce"])
        return _posting(wanted["redirect_uri"], {"state": request.args["state"], "id_token": token})

    def keys(self):
        public = jwt.algorithms.RSAAlgorithm.to_jwk(key(self.key_id).public_key(), as_dict=True)
        return {"keys": [public | {"kid": self.key_id, "alg": "RS256"}]}

    def token(self):
        assertion = request.form["client_assertion"]
        with requests.Session() as session:
            session.trust_env = False
            keyset = self.tool_keys or session.get(f"{self.tool_url}/lti/keys", timeout=30).json()
        try:
            public = jwt.PyJWKSet.from_dict(keyset)[jwt.get_unverified_header(assertion)["kid"]]
            checks = {"audience": f"{self.url}/token", "issuer": CLIENT, "subject": CLIENT}
            claims = jwt.decode(assertion, public, ["RS256"], {"require": ["exp", "iat", "jti"]}, **checks)
        except (jwt.PyJWTError, KeyError):
            return {"error": "invalid_client"}, 400
        scopes = self.scopes & set(request.form["scope"].split())
        if claims["jti"] in self._assertions or request.form["grant_type"] != "client_credentials":
            return {"error": "invalid_request"}, 400
        if not scopes:
            return {"error": "invalid_scope"}, 400
        self._assertions.add(claims["jti"])
        self.tokens[token := secrets.token_hex()] = scopes
        return {"access_token": token, "expires_in": 3600, "scope": " ".join(scopes)}

    def members(self):
        self._require(MEMBERS, "Accept", "lti-nrps.v2.membershipcontainer")
        members, headers = self._page(list(self.users.values()))
        members = list(map(_listed, members))
        return {"context": {"id": "7"}, "members": members}, headers

    def lineitems(self):
        if request.method == "GET":
            self._require(COLUMNS, "Accept", "lis.v2.lineitemcontainer")
            return self._page([{"id": each["id"], "tag": each["tag"]} for each in self.columns.values()])
        self._require(COLUMNS, "Content-Type", "lis.v2.lineitem")
        id = secrets.token_hex(4)
        column = request.json | {"id": f"{self.url}/7/lineitems/{id}?type_id=1"}
        self.columns[id] = column | {"cells": {}}
        return column, 201

    def scores(self, id):
        self._require(SCORES, "Content-Type", "lis.v1.score")
        score, column = request.json, self.columns.get(id) or abort(404)
        if score["userId"] not in self.users or request.args["type_id"] != "1":
            return {"status": 400, "reason": "Incorrect score received"}, 400
        if score["userId"] in self.locked:
            return [], 500
        second = int(datetime.fromisoformat(score["timestamp"]).timestamp())
        if second <= column["cells"].get(score["userId"], (None, 0))[1]:
            return {"status": 409, "reason": "Refusing score with an earlier timestamp"}, 409
        given = None
        if "scoreGiven" in score and score["gradingProgress"] == "FullyGraded":
            given = score["scoreGiven"] * column["scoreMaximum"] / score["scoreMaximum"]
        column["cells"][score["userId"]] = given, int(time.time()) if given is None else second
        return ""

    def _require(self, scope, header, media_type):
        if scope not in self.tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer "), ()):
            abort(401)
        if request.headers[header] != f"application/vnd.ims.{media_type}+json":
            abort(400)

    def _page(self, items):
        start = request.args.get("from", 0, int)
        end, query = start + self.page_size, "&rlid=3" if "rlid" in request.args else ""
        link = {"Link": f'<{request.base_url}?from={end}{query}>; rel="next"'} if end < len(items) else {}
        return items[start:end], link


def _listed(user):
    """Moodle's list has short roles, which need not be those of a launch, and names that are escaped."""
    roles = [role.removeprefix(f"{ROLE}membership#") for role in user.get("listed", user["roles"])]
    names = {name: user[name].replace("&", "&amp;") for name in ("given_name", "family_name")}
    message = [{f"{CLAIM}custom": user.get("custom")}] if request.args.get("rlid") == "3" else []
    return user | names | {"roles": roles, "message": message}


def _posting(url, fields, target="_self"):
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in fields.items()
    )
    form = f'<form method="post" action="{url}" target="{target}">{inputs}</form>'
    return f"{form}<script>document.forms[0].submit()</script>"
