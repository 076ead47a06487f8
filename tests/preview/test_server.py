"""The command: whom it answers, what it serves, and how it starts and ends."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from render3d.preview import server
from tests.preview.tabs import request, serving
from tests.running import RENDER3D, fading, posix_only, save, started, wait_until


@pytest.fixture(scope="module")
def preview(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    save(folder / "scene.json", fading())
    with serving("scene.json", cwd=folder) as process:
        yield process


def get(preview, path, **headers):
    """A relative path follows the printed address."""
    connection = HTTPConnection(urlsplit(preview.address).netloc, timeout=30)
    path = path if path.startswith("/") else urlsplit(preview.address).path + path
    connection.request("GET", path, headers={name.replace("_", "-"): each for name, each in headers.items()})
    response = connection.getresponse()
    connection.close()
    return response


async def connect(preview, **headers):
    return await websocket_connect(HTTPRequest(f"ws{preview.address[4:]}socket", headers=headers))


async def loaded(preview):
    connection = await connect(preview)
    while not json.loads(await connection.read_message())["loaded"]:
        pass
    return connection


def test_it_listens_on_loopback_only(preview):
    listening = [each for each in psutil.Process(preview.pid).net_connections() if each.status == "LISTEN"]
    assert [f"{each.laddr.ip}:{each.laddr.port}" for each in listening] == [urlsplit(preview.address).netloc]
    assert preview.address.startswith("http://127.0.0.1:")


def test_the_page_may_load_only_its_own_files(preview):
    page = get(preview, "", Host="localhost:9000")  # as through a tunnel
    assert page.status == 200
    assert page.getheader("Content-Security-Policy").startswith("default-src 'self';")
    assert get(preview, "", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document").status == 200  # a link


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(preview, headers):
    assert get(preview, "", **headers).status == 403
    with pytest.raises(HTTPClientError, match="403"):
        asyncio.run(connect(preview, **headers))


@pytest.mark.parametrize("path", ["scene.json", "../server.py", "%2e%2e/server.py", "clip/x", "page/"])
def test_nothing_else_is_served(preview, path):
    assert get(preview, path).status == 404


@pytest.mark.parametrize(
    "message",
    ["{", "[]", json.dumps(request(time=-1)), json.dumps(request(type="clip") | {"format": "../x"})],
)
def test_a_strange_message_ends_only_its_connection(preview, message):
    async def talk():
        connection = await loaded(preview)
        await connection.write_message(message)
        while (answer := await connection.read_message()) is not None:
            assert json.loads(answer)["type"] == "files"  # a tab that opens as they load hears of them twice
        return connection.close_code

    assert asyncio.run(talk()) == 1003
    assert get(preview, "").status == 200


def test_a_busy_port_is_refused_if_it_was_named_and_else_passed_over(run, monkeypatch):
    save("scene.json", fading())
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        status, _, error = run("preview", "scene.json", "--port", port, "--no-open")
        assert (status, f"port {port}: another program uses it" in error) == (2, True)
        monkeypatch.setattr(server, "USUAL_PORTS", [port])
        (free,) = server.listen(None)
        with free:
            assert free.getsockname()[1] != port


@pytest.mark.parametrize("path", ["/", "/main.js", "/socket", "/0123/", "/0123/socket", "/%ff/", "//socket"])
def test_nothing_is_served_without_the_token(preview, path):
    assert get(preview, path).status == 403


def test_the_last_slash_may_be_left_out(preview):
    path = urlsplit(preview.address).path
    assert get(preview, path[:-1]).getheader("Location") == path


def test_a_missing_file_is_refused(run):
    assert run("preview", "gone.yaml", "--no-open") == (2, "", "gone.yaml: no such file\n")
    assert run("preview", ".", "--no-open") == (2, "", ".: is a folder; name a file in it\n")


@posix_only
def test_it_opens_the_browser_and_prints_the_problems_of_a_broken_scene(run):
    save("scene.yaml", "objects: [{type: bx}]")
    save("browser", '#!/bin/sh\necho "$1" > opened\n')
    Path("browser").chmod(0o755)
    command, variables = (*RENDER3D, "preview", "scene.yaml", "--port", "0"), {"BROWSER": "./browser"}
    with started(*command, stdout=subprocess.PIPE, env=os.environ | variables) as process:
        process.address = process.stdout.readline().strip()
        wait_until(lambda: Path("opened").exists() and Path("opened").read_text())
        once = urlsplit(Path("opened").read_text().strip()).path
        assert get(process, once).getheader("Location") == urlsplit(process.address).path
        assert get(process, once).status == 403
        assert "Ctrl-C" in process.stderr.readline()
        assert process.stderr.readline().startswith("scene.yaml:1:")


@posix_only
def test_a_closed_tab_and_ctrl_c_stop_their_clips_and_leave_nothing(run):
    save("scene.json", fading(100_000))
    (temporary := Path("temporary").absolute()).mkdir()

    async def rendering():
        connection = await loaded(preview)
        await connection.write_message(json.dumps(request(type="clip") | {"format": "mp4"}))
        while not json.loads(await connection.read_message()).get("done"):
            pass
        assert any(temporary.glob("render3d-preview-*"))
        return connection

    async def talk():
        (await rendering()).close()
        await asyncio.to_thread(wait_until, lambda: not any(temporary.glob("render3d-preview-*")))
        await rendering()
        preview.send_signal(signal.SIGINT)
        assert await asyncio.to_thread(preview.wait, 30) == 130

    with serving("scene.json", env=os.environ | {"TMPDIR": str(temporary)}) as preview:
        asyncio.run(talk())
        assert preview.stderr.read() == "previewing scene.json; press Ctrl-C to stop\n\ninterrupted\n"
    assert not any(temporary.glob("render3d-preview-*"))


def test_help_does_not_import_the_server():
    code = "import sys; from render3d.cli.main import main; main(['-h']); assert 'tornado' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
