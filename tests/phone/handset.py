"""What a test does on a phone, whichever engine it has. Parts of the screen are named by selector and text."""

from pathlib import Path

from tests.support.waiting import until

FIND = """(selector, text) => [...document.querySelectorAll(selector)].findLast(
  (one) => one.checkVisibility({ visibilityProperty: true }) && (one.textContent + (one.value ?? '')).includes(text))"""
# A point counts once it has stopped moving and nothing lies over it.
AIM = f"""async (named) => {{
  const target = ({FIND})(...named)
  if (!target || target.disabled) return null
  target.scrollIntoView({{ block: 'nearest' }})
  const middle = () => {{
    const {{ x, y, width, height }} = target.getBoundingClientRect()
    return [x + width / 2, y + height / 2]
  }}
  const point = middle()
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame)
  return `${{point}}` === `${{middle()}}` && target.contains(document.elementFromPoint(...point)) ? point : null
}}"""
STILL = """() => document.getAnimations().every(
  ({ playState, effect }) => playState !== 'running' || effect.getTiming().iterations === Infinity)"""
INSPECT = (Path(__file__).parent / "inspect.js").read_text().replace("export default ", "")
WITHOUT_NEWER_FEATURES = (Path(__file__).parent / "oldest.js").read_text()

COMPOSER = "textarea[aria-label=Message]"
ANSWER = "article[aria-label=Answer]"
QUESTION = "article[aria-label='Your message']"
SIDEBAR = "nav[aria-label='Chats and files']"
CANVAS = ".cm-content"
ITEM = "[role^=menuitem]"


def labelled(name):
    return f"[aria-label='{name}']"


class Handset:
    async def until(self, function, argument=None):
        try:
            return await until(lambda: self.run(function, argument))
        except AssertionError as error:
            screen = await self.run("() => document.body.innerText")
            raise AssertionError(f"Waited for {argument or function}. On the screen:\n{screen}") from error

    async def sees(self, selector, text=""):
        await self.until(f"(named) => !!({FIND})(...named)", [selector, text])

    async def sees_no(self, selector, text=""):
        await self.until(f"(named) => !({FIND})(...named)", [selector, text])

    async def aim(self, selector, text=""):
        return await self.until(AIM, [selector, text])

    async def tap(self, selector, text=""):
        await self.tap_at(*await self.aim(selector, text))

    async def write(self, selector, text):
        await self.tap(selector)
        await self.until("(selector) => document.activeElement.matches(selector)", selector)
        await self.type(text)

    async def say(self, text):
        await self.write(COMPOSER, text)
        await self.tap(labelled("Send"))

    async def go(self, path):
        """Without loading the app again."""
        await self.run("(path) => history.pushState(null, '', path)", path)

    async def back(self):
        await self.run("() => history.back()")

    async def flaws(self):
        # In one call, or something could begin to fade in between the two.
        look = f"() => {{ const inspect = {INSPECT}; return ({STILL})() && {{ flaws: inspect() }} }}"
        return (await self.until(look))["flaws"]


class Chromium(Handset):
    """A touch screen, without what the oldest supported Safari lacks."""

    touch = True

    def __init__(self, page):
        self.page = page

    async def open(self, path):
        await self.page.goto(path)

    async def leave(self):
        await self.page.goto("about:blank")

    async def run(self, function, argument=None):
        return await self.page.evaluate(function, argument)

    async def resize(self, width, height):
        await self.page.set_viewport_size({"width": width, "height": height})

    async def tap_at(self, x, y):
        await self.page.touchscreen.tap(x, y)

    async def type(self, text):
        await self.page.keyboard.type(text)

    async def press(self, chord):
        await self.page.keyboard.press(chord)
