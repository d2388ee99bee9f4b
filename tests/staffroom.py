"""A class with written answers, and `grade serve` over it."""

import base64
import html
import io
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

from classroom import CUBES, MEDIAN
from support import notebook_of
from toy import RIGHT

from grader.gradebook import Gradebook
from grader.gradebook.marks import current_marks
from grader.web.answers import key_of

QUESTIONS = {
    "exercises/toy/exercise.toml+": """
        [questions.why]
        points = 2
        [questions.curve]
        points = 1
        kind = "plot"
    """,
    "exercises/toy/README.md+": """
        ## Why centre? `why`
        Why does centring help gradient descent on $f(w) = \\|Xw - y\\|^2$?

        ## `curve`
        Plot the loss.
    """,
    "solutions/toy/answers.md": "## `why`\nIt makes $X^T X$ **better conditioned**.",
}
WHY, CURVE = (f"/e/toy/questions/{key_of(name)}" for name in ("why", "curve"))
HOSTILE = "<img src=x onerror=alert(1)></script><script>alert(2)</script>"
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def pdf_of(text):
    from matplotlib.figure import Figure

    figure, content = Figure(), io.BytesIO()
    figure.text(0.1, 0.8, text)
    figure.savefig(content, format="pdf")
    return content.getvalue()


def work(student, answer, code=RIGHT):
    return {f"{student}/toy.py": code, f"{student}/answers.md": f"## why\n{answer}\n"}


def small_class():
    return {
        **work("ada", "The problem is better conditioned, so larger steps are safe."),
        **work("bob", "the problem is beter conditioned so larger steps are safe", CUBES),
        **work("cyd", f"No idea. {HOSTILE}", CUBES + "# mine"),
        "dan/toy.py": MEDIAN,
        "eve/toy.ipynb": notebook_of(RIGHT),
        "fay/toy.py": RIGHT,
        "fay/Fay_report.pdf": pdf_of("My answers"),
        "fay/page.html": HOSTILE,
        "ada/curve.png": PIXEL,
    }


ROSTER = f"id,name\nada,Ada Alpha\nbob,Bob Beta\ncyd,{HOSTILE}\n"
ROSTER += "dan,Dan Delta\neve,Eve\nfay,Fay\ngus,Gus\n"


def without_nonce(reply):
    """The body, less the random text that differs in each reply and may spell a short word."""
    return re.sub(rb'nonce="[^"]*"', b"", reply.data)


class Visitor:
    """Somebody's browser, without the script."""

    def __init__(self, app, link=None):
        self.client, self.token = app.test_client(), ""
        if link:
            self.client.get(link)
            page = self.client.get("/", follow_redirects=True).text
            self.token = re.search(r'csrf-token" content="(\w+)', page)[1]

    def get(self, path, expect=200, **options):
        reply = self.client.get(path, follow_redirects=True, **options)
        assert reply.status_code == expect, reply.text
        return reply

    def text(self, path):
        main = self.get(path).text.partition("<main")[2].partition("</main>")[0]
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())

    def post(self, path, expect=200, **fields):
        reply = self.client.post(path, data=fields, headers={"X-CSRF-Token": self.token})
        assert reply.status_code == expect, reply.text
        return reply.json

    def form(self, path):
        """The first hidden field of each name."""
        fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.get(path).text)
        return {name: html.unescape(value) for name, value in reversed(fields)}

    def mark(self, path, expect=200, **fields):
        return self.post(path, expect, **self.form(path) | fields)

    def undo(self, reply, expect=200):
        return self.post(reply["undo"]["url"], expect, number=reply["undo"]["numbers"])


@contextmanager
def serving(folder, *options, port=0):
    """The real command. Yields its process and the link that it prints."""
    command = [sys.executable, "-P", "-m", "grader", "serve", folder, "--port", port, "--by", "Ida"]
    arguments = [str(part) for part in (*command, *options)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(line.strip() for line in process.stdout if "/sign-in/" in line)
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(60)


def marks_in(folder, exercise="toy"):
    """As a command would read them, apart from all that the server holds in memory."""
    with Gradebook.open(folder) as book:
        return {mark.student: mark for mark in current_marks(book, exercise)}


def points_in(folder, question="why"):
    found = ((s, mark.questions.get(question)) for s, mark in marks_in(folder).items())
    return {student: one.points for student, one in found if one and one.points is not None}
