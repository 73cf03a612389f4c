"""The child process that fetches a Whisper model and converts it into a folder. It prints why it could not."""

import shutil
import sys
from pathlib import Path

from filelock import FileLock

from plait.embedded import hub
from plait.embedded.errors import SetupError
from plait.speech.conversion import SOURCE_FILES, convert

_ADVICE = (
    "PLAIT_SPEECH_MODEL must name a Whisper model on Hugging Face that has model.safetensors, or a folder."
)


def set_up(model: str, folder: Path) -> None:
    downloads, unfinished = (folder.with_name(f"{folder.name}.{stage}") for stage in ("parts", "new"))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "lock"):
        if (folder / "model.bin").exists():
            return
        if (given := Path(model).expanduser()).is_dir():
            files = {name: given / name for name in SOURCE_FILES}
            if missing := [name for name, path in files.items() if not path.exists()]:
                raise SetupError(f"Its folder has no model.bin, nor {', '.join(missing)} to make one from.")
        elif model.startswith(("/", ".", "~")):
            raise SetupError("The folder that PLAIT_SPEECH_MODEL names does not exist.")
        else:
            files = hub.download(model, SOURCE_FILES, downloads, lambda _done, _total: None)
        unfinished.mkdir(exist_ok=True)
        convert(files, unfinished)
        shutil.rmtree(folder, ignore_errors=True)
        unfinished.rename(folder)
        shutil.rmtree(downloads, ignore_errors=True)


def main() -> str:
    try:
        set_up(sys.argv[1], Path(sys.argv[2]))
    except SetupError as error:
        return str(error)
    except hub.RefusedError:
        return f"Hugging Face does not serve {sys.argv[1]}. {_ADVICE}"
    except OSError as error:
        return f"It could not be stored: {error.strerror}."
    except (KeyError, ValueError):
        return _ADVICE
    return ""


if __name__ == "__main__":
    print(problem := main())
    sys.exit(bool(problem))
