async def test_the_audit_log_is_narrowed_by_action_and_by_words(workspace, owner):
    editor, viewer = await workspace.account("Редактор"), await workspace.account("viewer")
    project = await owner.new_project(editor=editor, viewer=viewer)
    await viewer.command("member.set", project_id=project, user=viewer.name, role=None)

    async def subjects(query):
        page = await owner.call("GET", f"/api/audit?project={project}&{query}")
        return [entry["subject"] for entry in page["entries"]]

    assert await subjects("action=member.removed") == [viewer.name]
    assert await subjects("q=+редак%00") == [editor.name]
    assert await subjects("q=OWNER&action=member.set") == [viewer.name, editor.name]
    assert await subjects("q=%25") == []
