from playwright.async_api import expect

TEXT = "Area $r^2$ and $\\frac{a$\n\n$$\nx\n=\n- y\n$$\n\n```mermaid\nflowchart LR\n  A --> B\n```\n\nEnd"


async def test_maths_and_diagrams_are_drawn_in_the_editor_and_open_under_any_cursor(
    workspace, owner, open_page
):
    file = await owner.new_file("notes.md", TEXT)
    here, there = [await open_page(workspace, owner, f"/p/{owner.project}/f/{file}") for _ in range(2)]
    content, diagram = here.locator(".cm-content"), here.get_by_role("img", name="Diagram")
    await expect(content.locator("annotation")).to_have_text(["r^2", "x = - y"])
    await expect(diagram).to_be_visible()
    await expect(content.locator("code")).to_have_text("\\frac{a")
    await expect(content).not_to_contain_text("A --> B")

    await there.get_by_role("img", name="Diagram").click()
    await there.locator(".cm-line", has_text="A --> B").click()
    await there.keyboard.press("End")
    await there.keyboard.type(" --> Third")
    await expect(content).to_contain_text("A --> B --> Third")
    await expect(here.locator("img[src*=Third]")).to_be_visible()

    await there.locator(".cm-line", has_text="End").click()
    await expect(content).not_to_contain_text("A --> B")
