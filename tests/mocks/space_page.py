"""huggingface.co/spaces/owner/name on loopback: the page that frames a Space, and the proxy in front of it.

Gradio asks for the visitor's token only from a *.hf.space frame in https://huggingface.co. So this
serves both names over TLS, to a Chromium that resolves them to it and resolves nothing else.

As on the hub, the frame stands under a header, does not scroll, and is kept as tall as its content by iframe-resizer.
"""

import base64
import contextlib
import hashlib
import http.client
import json
import shutil
import ssl
import subprocess
import tarfile
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from engine.core.files import atomic_write
from tests.mocks.server import Server

ADDRESS = "https://huggingface.co/spaces/owner/name"
HOST = "owner-name.hf.space"
RESIZER_VERSION = "4.3.1"
"""That of the half which Gradio loads inside the frame."""
FLAGS = (
    # This replaces Playwright's list, which also turns off the storage that a browser gives to a frame.
    # The address bar's two pop-ups are web pages, which each window would otherwise load.
    "--disable-features=HttpsUpgrades,MediaRouter,PaintHolding,OptimizationHints,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    # With no GPU, Chromium emulates one, which costs far more than drawing without it.
    "--disable-gpu",
    "--disable-software-rasterizer",
)
PATIENCE = 120_000
"""The milliseconds after which a wait fails. No test expects to reach it."""
VISITOR = {"viewport": {"width": 1280, "height": 900}, "permissions": ["clipboard-read", "clipboard-write"]}
SANDBOX = "allow-downloads allow-forms allow-modals allow-popups allow-same-origin allow-scripts"
PAGE = f"""<!doctype html><title>Space</title><link rel="icon" href="data:,">
<meta name="viewport" content="width=device-width, initial-scale=1">
<body style="margin:0;min-height:100vh;display:flex;flex-direction:column">
<header style="height:50px;flex:none;background:#ddd"></header>
<iframe name="app" title="Space app" allow="clipboard-read; clipboard-write" sandbox="{SANDBOX}" style="border:0;flex:1 0 auto"></iframe>
<script src="/iframeResizer.js"></script>
<script>
const frame = document.querySelector("iframe"), origin = "https://{HOST}";
addEventListener("message", (event) => {{
  if (event.origin !== origin) return;
  if (event.data === "supports-zerogpu-headers") event.source.postMessage(event.data, origin);
  if (event.data === "zerogpu-headers") event.ports[0].postMessage(window.token ? {{"X-IP-Token": window.token}} : {{}});
}});
const show = () => {{ frame.src = origin + "/" + location.search + location.hash; }};
addEventListener("hashchange", show);
show();
iFrameResize({{ scrolling: false }}, frame);
</script>""".encode()


def resizer_script():
    """The half of iframe-resizer that runs in the outer page. It is fetched once."""
    file = platformdirs.user_cache_path("depicted-tests") / f"iframeResizer-{RESIZER_VERSION}.js"
    if not file.exists():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                ["npm", "pack", "--silent", f"iframe-resizer@{RESIZER_VERSION}"], cwd=folder, check=True
            )
            with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
                atomic_write(file, package.extractfile("package/js/iframeResizer.min.js").read())
    return file.read_bytes()


class AppInFrame:
    """A Playwright page whose locators and scripts reach into the app's frame, also after a reload.

    The keyboard, the viewport and all else are those of `page`, the outer page.
    """

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        if name == "locator" or name.startswith("get_by_"):
            return getattr(self.page.frame_locator("iframe[name=app]"), name)
        if name in ("evaluate", "evaluate_handle", "wait_for_function"):
            return getattr(self.page.frame("app"), name)
        return getattr(self.page, name)


class SpacePage(Server):
    """`browser_type` is Playwright's `chromium`. `proxy_token`, if set, goes with requests that have no token."""

    def __init__(self, browser_type, app_url):
        self.app_url = app_url
        self.proxy_token = None
        self.errors = []
        self.resizer = resizer_script()
        tls, key_digest = _self_signed()
        super().__init__(tls)
        here = f"127.0.0.1:{self.port}"
        rules = f"MAP huggingface.co {here}, MAP {HOST} {here}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        # Visitors are tabs of one profile, which keeps the page's scripts cached and compiled.
        # The page stores a visit in its tab alone, so they share nothing else.
        self.profile = browser_type.launch_persistent_context(
            "",
            executable_path=next(
                filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
            ),
            args=[
                f"--host-resolver-rules={rules}",
                "--no-proxy-server",
                # Chromium caches nothing from a site whose certificate errors are merely ignored.
                f"--ignore-certificate-errors-spki-list={key_digest}",
                *FLAGS,
            ],
            **VISITOR,
        )

    def visit(self, token=None, url=ADDRESS, viewport=None, color_scheme=None, **options):
        """Open the Space, or another address, as a new visitor. The outer page's `window.token` can be changed.

        With any of Playwright's other options, the visitor gets a profile of their own, with an empty cache.
        """
        profile = self.profile.browser.new_context(**VISITOR | options) if options else self.profile
        profile.set_default_timeout(PATIENCE)
        page = profile.new_page()
        if viewport:
            page.set_viewport_size(viewport)
        if color_scheme:
            page.emulate_media(color_scheme=color_scheme)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.add_init_script(f"if (window === top) window.token = {json.dumps(token)};")
        page.goto(url)
        return AppInFrame(page) if url.startswith(ADDRESS) else page

    def end_visits(self):
        for profile in self.profile.browser.contexts:
            if profile is not self.profile:
                profile.close()
        # The first tab is the blank one that the browser opened with, and it keeps the window open.
        for page in self.profile.pages[1:]:
            page.close()
        self.profile.set_offline(False)

    def close(self):
        self.profile.close()
        super().close()

    def answer(self, exchange):
        if exchange.headers["Host"] == HOST:
            self._forward(exchange)
        elif exchange.route == urlsplit(ADDRESS).path:
            exchange.reply(200, PAGE, {"Content-Type": "text/html"})
        elif exchange.route == "/iframeResizer.js":
            exchange.reply(200, self.resizer, {"Content-Type": "text/javascript"})
        else:
            exchange.reply(404)

    def _forward(self, exchange):
        headers = {name.lower(): value for name, value in exchange.headers.items()}
        headers |= {"x-forwarded-proto": "https", "x-forwarded-host": HOST}
        if self.proxy_token:
            headers.setdefault("x-ip-token", self.proxy_token)
        connection = http.client.HTTPConnection(urlsplit(self.app_url).netloc)
        # The app may be stopped while a stream is open.
        with contextlib.closing(connection), contextlib.suppress(http.client.IncompleteRead):
            connection.request(exchange.command, exchange.path, exchange.body or None, headers)
            reply = connection.getresponse()
            own = ("transfer-encoding", "connection", "date", "server")
            passed_on = {name: value for name, value in reply.getheaders() if name.lower() not in own}
            if exchange.route.startswith("/assets/"):
                # These are named by their contents. Without this, the age of the files decides how long they are cached.
                passed_on["cache-control"] = "max-age=86400"
            exchange.begin(reply.status, passed_on)
            while piece := reply.read1(65536):
                exchange.wfile.write(piece)


def _self_signed():
    """Give a server's TLS context, and the digest of its public key as Chromium takes it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=mock -keyout key -out certificate"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        context.load_cert_chain(Path(folder) / "certificate", Path(folder) / "key")
        command = "openssl pkey -in key -pubout -outform der"
        public_key = subprocess.check_output(command.split(), cwd=folder)
    return context, base64.b64encode(hashlib.sha256(public_key).digest()).decode()
