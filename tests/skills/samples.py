from tests.support.samples import zipped

SKILL = "---\nname: invoices\ndescription: Checks invoices.\n---\nRun scripts/total.py, and compare with rates.bin.\n"
SCRIPT = "import pathlib\nprint('rate', (pathlib.Path(__file__).parents[1] / 'rates.bin').read_bytes()[1])\n"
FILES = {"invoices/SKILL.md": SKILL, "invoices/scripts/total.py": SCRIPT, "invoices/rates.bin": b"\0\x13"}


async def add(account, files=FILES, project=None):
    upload = await account.upload(zipped(files))
    await account.command("skill.add", project_id=project or account.project, upload_id=upload)
