"""The guide's nginx configuration, as it is printed, in front of the real server."""

import re
import shutil
import socket
import subprocess
import textwrap

import pytest
from kit import ROOT
from served_class import ServedClass
from serving import Visitor, eventually, hand_in, serving, words

from autograder.grading.limits import UPLOAD_BYTES

pytestmark = pytest.mark.slow

TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def nginx_config(folder, port, server_port):
    printed = re.search(r"(?s)```nginx\n(.*?)```", (ROOT / "docs/server.md").read_text())[1]
    site = textwrap.dedent(printed).replace("/etc/ssl/uat", str(folder))
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8000", f":{server_port}")
    folders = "".join(f"{kind}_temp_path {folder / kind};" for kind in TEMPORARY)
    return (
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log {folder}/access.log; {folders} {site} }}"
    )


@pytest.mark.parametrize("path", ["", "/uat"])
def test_a_student_hands_in_through_the_proxy(released_class, tmp_path, path):
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("This test needs nginx.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    course, url = (
        ServedClass(released_class.copy(tmp_path / "course").root),
        f"https://127.0.0.1:{port}{path}",
    )
    course.edit("course.toml", "[late]", f'[server]\nurl = "{url}"\n[late]')
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=uat -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*certify.split(), "-keyout", "key.pem", "-out", "fullchain.pem"], cwd=tmp_path, check=True
    )
    id = course.new_student()
    with serving(course) as served:
        (tmp_path / "nginx.conf").write_text(nginx_config(tmp_path, port, served.server.port))
        with subprocess.Popen([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as proxy:
            try:
                eventually(lambda: is_listening(port) or proxy.poll() is not None)
                link = course.uat("link", id).strip()
                student = Visitor(url, link, verify=str(tmp_path / "fullchain.pem"))
                receipt = hand_in(student, course.notebook(id))
                assert receipt.url.startswith(f"{url}/assignments/") and "is handed in" in words(receipt)
                assert hand_in(student, b" " * UPLOAD_BYTES).ok
                assert [cookie.secure for cookie in student.cookies] == [True]
            finally:
                proxy.terminate()
    log = (tmp_path / "access.log").read_text()
    assert "/assignments/" in log and link.rpartition("/")[2] not in log
