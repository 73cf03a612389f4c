import io
import zipfile

SKILL = "---\nname: invoices\ndescription: Checks invoices.\n---\nRun scripts/total.py, and compare with rates.bin.\n"
SCRIPT = "import pathlib\nprint('rate', (pathlib.Path(__file__).parents[1] / 'rates.bin').read_bytes()[1])\n"
FILES = {"invoices/SKILL.md": SKILL, "invoices/scripts/total.py": SCRIPT, "invoices/rates.bin": b"\0\x13"}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return buffer.getvalue()


async def add(account, files=FILES, project=None):
    upload = await account.upload(zipped(files))
    await account.command("skill.add", project_id=project or account.project, upload_id=upload)
