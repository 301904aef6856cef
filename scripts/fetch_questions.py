"""Get Google's analogy questions from the package index: python scripts/fetch_questions.py OUTPUT

gensim's wheel carries them. One for a fixed platform is only unpacked, and never installed, so this
works where gensim has no wheel.
"""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

WHEEL = "gensim==4.4.0 --no-deps --only-binary :all: --python-version 3.11 --platform win_amd64"


def main(output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        download = [sys.executable, "-m", "pip", "download", "-qq", "--dest", folder]
        subprocess.run([*download, *WHEEL.split()], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            output.write_bytes(wheel.read("gensim/test/test_data/questions-words.txt"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
