"""Times a page from a person's input to the frame that answers it."""

# Resolves once a visible element with a text has been painted, with the time since the last press or the navigation.
_WATCH = """
window.pressed = 0
for (const type of ['pointerdown', 'keydown']) addEventListener(type, (event) => (pressed = event.timeStamp), true)
window.watch = async (selector, text) => {
  const shows = (one) => one.textContent.includes(text) && one.checkVisibility({ visibilityProperty: true })
  const deadline = performance.now() + 60000
  while (![...document.querySelectorAll(selector)].some(shows)) {
    if (performance.now() > deadline) throw new Error(`The page never showed: ${selector} ${text}`)
    await new Promise(requestAnimationFrame)
  }
  await scheduler.postTask(() => {}, { priority: 'user-blocking' })
  return (performance.now() - pressed) / 1000
}"""
_QUIET = (
    "() => new Promise((resolve) => setTimeout(() => requestIdleCallback(resolve, { timeout: 500 }), 100))"
)


class Stopwatch:
    @classmethod
    async def on(cls, page):
        self = cls()
        self.page, self._session = page, await page.context.new_cdp_session(page)
        await page.add_init_script(_WATCH)
        await self._session.send("Performance.enable", {"timeDomain": "threadTicks"})
        return self

    async def until(self, selector, text, action):
        """Seconds from the last press in `action` to the frame with `text` in `selector`."""
        await self.quiet()
        await self.page.evaluate("(sought) => void (window.shown = watch(...sought))", [selector, text])
        await action
        return await self.page.evaluate("shown")

    async def loading(self, path, selector, text):
        await self.page.add_init_script(f"window.shown = watch({selector!r}, {text!r})")
        await self.page.goto(path, wait_until="commit")
        return await self.page.evaluate("shown")

    async def cpu(self, work):
        """Seconds of CPU that the page's main thread uses during `work`, and until it is idle again."""
        before = await self._used()
        await work
        return await self._used() - before

    async def quiet(self):
        await self.page.evaluate(_QUIET)

    async def _used(self):
        await self.quiet()
        metrics = (await self._session.send("Performance.getMetrics"))["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")
