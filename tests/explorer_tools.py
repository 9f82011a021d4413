"""Using the explorer, and reading it back, in a real browser."""

import json
import re

import stategraph as sg

TRAP = {"S": ["X", "A"], "A": ["S", "G"], "X": ["Y"], "Y": ["X"]}


def trap():
    return sg.Problem.from_graph(TRAP, "S", "G")


def settle(page, milliseconds=350):
    """Waits on the page's own clock, so that its timers fire first however busy the machine is."""
    page.evaluate("time => new Promise((done) => setTimeout(done, time))", milliseconds)


def at_rest(page):
    """Waits until the map is painted. A change of size takes two frames to be noticed."""
    page.evaluate(
        """async () => {
          const frame = () => new Promise(requestAnimationFrame);
          await frame();
          do await frame();
          while (document.getElementById("map").getAttribute("aria-busy") === "true");
        }"""
    )


def map_of(page):
    """The map's pixels, once it has come to rest."""
    at_rest(page)
    return page.evaluate("document.getElementById('map').toDataURL()")


def find(page, text):
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def written_on_map(page):
    """Each text that the map has in view, with the height of its letters and its place."""
    page.evaluate(
        """() => {
          const pen = CanvasRenderingContext2D.prototype;
          window.fillText ??= pen.fillText;
          pen.fillText = function (text, x, y, ...rest) {
            window.written.set(`${text} ${x} ${y}`, [text, parseFloat(this.font), x, y]);
            fillText.call(this, text, x, y, ...rest);
          };
          window.written = new Map();
          document.getElementById("coloring").dispatchEvent(new Event("change"));
        }"""
    )
    at_rest(page)
    box = page.locator("#map").bounding_box()
    written = page.evaluate("[...written.values()]")
    return [t for t in written if 0 < t[2] < box["width"] and 0 < t[3] < box["height"]]


def in_view(page, selector):
    """Whether the element is whole on the screen, with nothing over its middle."""
    return page.evaluate(
        """(selector) => {
          const part = document.querySelector(selector);
          const { left, top, right, bottom } = part.getBoundingClientRect();
          const over = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
          const fits = Math.min(left, top, innerWidth - right, innerHeight - bottom) > -1;
          return fits && part.contains(over);
        }""",
        selector,
    )


def texts(page, selector):
    """As a locator would give them, in a fraction of its time."""
    every = "(selector) => Array.from(document.querySelectorAll(selector), (x) => x.innerText)"
    return page.evaluate(every, selector)


def board(page):
    return "".join(text or "." for text in texts(page, "#shown td"))


def actions(page):
    return texts(page, "#list .action")


def play(page, *names):
    """Presses the moves' buttons from within the page, which is far quicker than the mouse."""
    page.evaluate(
        """(names) => {
          for (const name of names) {
            const offered = [...document.querySelectorAll("#list .action")];
            const button = offered.find((action) => action.innerText === name).closest("button");
            button.focus();
            button.click();
          }
        }""",
        names,
    )


def data_of(thing, folder, **options):
    """What the script of a thing's explorer is told."""
    sg.draw(thing, file := folder / "x.html", **options)
    return json.loads(re.search(r'application/json">(.*?)</script>', file.read_text("utf-8"))[1])


def says(page, words, part="#advice"):
    """Waits for some words, as after a reply, and gives the whole text."""
    found = "([part, words]) => document.querySelector(part).innerText.includes(words)"
    page.wait_for_function(found, arg=[part, words], timeout=10_000)
    return page.inner_text(part)


def notes(page):
    return texts(page, "#list small")


def written_in_saved_picture(page):
    """Each text that is painted within the saved picture."""
    return page.evaluate(
        """() => {
          const pen = CanvasRenderingContext2D.prototype;
          const { fillText } = pen;
          const texts = [];
          pen.fillText = function (text, x, y) {
            const at = this.getTransform().transformPoint({ x, y });
            const { width, height } = this.canvas;
            if (at.x > 0 && at.y > 0 && at.x < width && at.y < height) texts.push(text);
          };
          HTMLAnchorElement.prototype.click = () => {};
          document.getElementById("save-picture").click();
          pen.fillText = fillText;
          return texts;
        }"""
    )
